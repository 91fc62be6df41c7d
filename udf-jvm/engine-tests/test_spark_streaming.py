"""Streaming aggregates restart from their checkpoints.

udfkit 0.1.0 wrote the folders in `checkpoints` on Spark 4.3, in New York's zone, each by one of its
two routes, with `CALLS`. They must never be written again.
"""

import shutil
from pathlib import Path

import pytest
from engines import HERE, QueryError, Spark
from streaming import CALLS, run_one_batch

pytestmark = pytest.mark.spark

# Each group's mean of value * 10, weighted by value + 1, over the values 0 to 7.
MEANS = [{"k": 0, "mean": 42.5}, {"k": 1, "mean": 50.0}]


def mean_by(function: str) -> dict[str, str]:
    return {"mean": CALLS["mean"].replace("{rs}weighted_mean", function)}


@pytest.mark.parametrize("route", ["class", "catalog"])
def test_a_released_checkpoint_restarts_whole(
    engine: Spark, rs: str, route: str, tmp_path: Path
) -> None:
    checkpoint = shutil.copytree(HERE / "checkpoints" / route, tmp_path / route)
    calls = {name: call.format(rs=rs) for name, call in CALLS.items()}
    with engine.setting("spark.sql.session.timeZone", "America/New_York"):
        even, odd = run_one_batch(engine, checkpoint, calls)
    assert (even["mean"], even["tally"]) == (42.5, '{"w0": 2, "w1": 1, "w2": 1} of 4')
    assert (odd["mean"], odd["tally"]) == (50.0, '{"w0": 1, "w1": 2, "w2": 1} of 4')
    assert sorted(odd["decimals"]) == [1.25, 3.25, 5.25, 7.25]
    assert sorted((row["n"], row["s"]) for row in odd["structs"]) == [
        (n, str(n)) for n in (1, 3, 5, 7)
    ]
    times = ["01:30:00.000-04:00", "05:30:00.000-05:00", "09:30:00.000-05:00", "13:30:00.000-05:00"]
    assert sorted(odd["times"]) == [f"2024-11-03T{time}" for time in times]


@pytest.mark.core
def test_reordered_and_optional_fields_are_read_by_name(engine: Spark, tmp_path: Path) -> None:
    run_one_batch(engine, tmp_path, mean_by("rs_weighted_mean"))
    assert run_one_batch(engine, tmp_path, mean_by("rs_reordered_mean")) == MEANS


def test_another_change_is_refused_and_loses_nothing(engine: Spark, tmp_path: Path) -> None:
    run_one_batch(engine, tmp_path, mean_by("rs_weighted_mean"))
    with pytest.raises(QueryError, match="unweighted_mean.*`weight` was removed or renamed"):
        run_one_batch(engine, tmp_path, mean_by("rs_unweighted_mean"))
    assert run_one_batch(engine, tmp_path, mean_by("rs_weighted_mean")) == MEANS


def test_each_micro_batch_has_a_start_of_its_own(engine: Spark, tmp_path: Path) -> None:
    calls = {"start": "max(rs_query_start(value))"}
    first, second = (run_one_batch(engine, tmp_path, calls)[0]["start"] for _ in range(2))
    assert first < second
