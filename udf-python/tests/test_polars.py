"""Polars expressions."""

import logging
from datetime import date, datetime

import engine_functions as rs
import my_udfs
import polars as pl
import pytest
from conftest import run_bare

udfs, expressions = my_udfs.polars, rs.polars
NUMBERS = pl.LazyFrame({"n": range(250_000)}).with_columns(k=pl.col("n") % 3)


@pytest.fixture(params=["in-memory", "streaming"])
def collect(request):
    return lambda query: query.collect(engine=request.param)


def test_scalars_are_typed_as_the_query_is_planned(collect):
    query = NUMBERS.select(udfs.shout("n"), half=expressions.rs_round(pl.col("n") / 2, 1))
    assert query.collect_schema() == {"n": pl.String, "half": pl.Float64}
    assert collect(query).row(-1) == ("249999!", 124999.5)
    with pytest.raises(pl.exceptions.ComputeError, match="No matching method for shout"):
        NUMBERS.select(udfs.shout("n", "k")).collect_schema()


def test_aggregates_run_whole_by_group_and_over_windows(collect):
    mean = udfs.weighted_mean("n", 1)
    assert collect(NUMBERS.select(mean)).item() == 124999.5
    groups = collect(NUMBERS.group_by("k").agg(ours=mean, theirs=pl.mean("n")))
    assert len(groups) == 3 and groups["ours"].equals(groups["theirs"])
    assert collect(NUMBERS.select((mean.over("k") == pl.mean("n").over("k")).all())).item()
    largest = NUMBERS.group_by("k").agg(expressions.rs_largest("n", 2)).sort("k")
    assert collect(largest)["n"][0].to_list() == [249999, 249996]
    assert collect(NUMBERS.filter(False).select(expressions.rs_count_nulls("n"))).item() == 0
    rows = NUMBERS.group_by("k").agg(expressions.rs_count(1)).sort("k")
    assert collect(rows)["rs_count"].to_list() == [83334, 83333, 83333]


def test_constants_in_each_spelling(collect):
    for three in (3, pl.lit(3), pl.lit(3, pl.Int8), pl.lit(3).cast(pl.Int16)):
        assert collect(NUMBERS.select(expressions.rs_times("n", three))).row(5) == (15,)
    whole = NUMBERS.select(
        expressions.rs_greatest("n", pl.col("k").max()),
        days=expressions.rs_datediff(date(2020, 1, 3), datetime(2020, 1, 1)),
        text=expressions.rs_concat(pl.lit("n"), "n"),
        size=expressions.rs_size([1, 2]),
    )
    assert collect(whole).row(0) == (2, 2, "n0", 2)


def test_a_plain_function_takes_an_expression_too(collect):
    assert collect(NUMBERS.select(rs.rs_concat("n", pl.col("n")))).row(1) == ("n1",)


def test_table_functions_give_lists(collect):
    frame = pl.LazyFrame({"text": ["a b", None], "n": [1, 0]})
    lists = collect(frame.select(udfs.words("text"), expressions.rs_series("n")))
    assert lists.rows() == [(["a", "b"], [{"i": 0, "label": "#0"}]), ([], [])]
    assert collect(NUMBERS.select(expressions.rs_count_rows("n")))["n"][-1].to_list() == [250_000]


def test_a_function_with_state_sees_every_row_in_order(collect):
    totals = NUMBERS.with_columns(total=expressions.rs_running_total("n")).filter(pl.col("k") == 0)
    assert collect(totals)["total"][-1] == sum(range(250_000))
    assert collect(NUMBERS.select(expressions.rs_running_total(1)))[-1].item() == 250_000


def test_when_computes_every_row_even_for_a_guarded_call(collect):
    guarded = pl.when(pl.col("n") != 7).then(expressions.rs_fail_at("n", 7))
    with pytest.raises(pl.exceptions.ComputeError, match="fail_at: reached the bad number"):
        collect(NUMBERS.select(guarded))


def test_settings_resources_and_logs(collect, caplog):
    rs.settings["my.greeting"] = "Hi"
    with caplog.at_level(logging.INFO, "engine_functions"):
        calls = [expressions.rs_greet("n"), expressions.rs_bundled_word("k")]
        query = NUMBERS.head(1).select(*calls, said=expressions.rs_say("n"))
        rs.settings["my.greeting"] = "Ho"
        assert collect(query).row(0) == ("Hi 0", "one", True)
    assert "said 0" in caplog.messages


def test_a_plan_runs_in_another_process(tmp_path):
    pl.LazyFrame({"n": [2]}).select(expressions.rs_times("n", 4)).serialize(tmp_path / "plan")
    code = "import engine_functions, polars; print(polars.LazyFrame.deserialize('plan').collect().item())"
    assert run_bare(code, ["only-polars"], tmp_path) == "8\n"
