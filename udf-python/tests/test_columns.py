"""Columns of pyarrow, NumPy, pandas and Polars, which come back as the same kind."""

from datetime import UTC, date, datetime
from decimal import Decimal

import engine_functions as rs
import my_udfs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import run_bare
from polars.testing import assert_series_equal

ARRAYS = [
    pa.array([True, None, False]),
    pa.array([2**62 + 1, None, 0]),
    pa.array([1.5, None, -0.0], pa.float32()),
    pa.array(["a", None, "more than twelve bytes"]),
    pa.array([b"\xff", None, b""]),
    pa.array([Decimal("1.50"), None, Decimal(0)], pa.decimal128(9, 2)),
    pa.array([date(2024, 2, 29), None, date(1, 1, 1)]),
    pa.array([1, None, -1], pa.timestamp("ns")),
    pa.array([1698543000_000000, None, 0], pa.timestamp("us", "Europe/Paris")),
    pa.array([[1, None], None, []]),
    pa.array([{"A": "x", "b": [1]}, None, {"A": None, "b": None}]),
    pa.array([[("k", 1), ("a", None)], None, []], pa.map_(pa.string(), pa.int32())),
    pa.nulls(3),
]


@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: str(array.type))
def test_a_column_that_passes_through_is_unchanged(array):
    assert rs.rs_same(array).equals(array)
    assert rs.rs_same(array[1:]).equals(array[1:])
    assert rs.rs_same(array[0]).equals(array[0])
    chunked = pa.chunked_array([array[:1], array[:0], array[1:]])
    assert rs.rs_same(chunked).equals(chunked)
    backed = pd.Series(pd.arrays.ArrowExtensionArray(array), index=[7, 8, 9], name="x")
    pd.testing.assert_series_equal(rs.rs_same(backed), backed)
    series = pl.Series("x", array)
    assert_series_equal(rs.rs_same(series), series)
    assert_series_equal(series.to_frame().select(rs.polars.rs_same("x"))["x"], series)


def test_long_columns_with_chunks_that_do_not_line_up():
    numbers = np.arange(300_000)
    left = pa.chunked_array(np.split(numbers, [5, 70_000]))
    right = pa.chunked_array(np.split(numbers + 1, [100_000]))
    assert rs.rs_greatest(left, right).to_pylist() == list(range(1, 300_001))
    shouted = my_udfs.shout(pa.array(numbers))
    assert isinstance(shouted, pa.StringArray) and shouted.to_pylist() == [f"{n}!" for n in numbers]
    assert my_udfs.weighted_mean(left, 2) == pa.scalar(numbers.mean())
    assert my_udfs.shout(pa.chunked_array([], pa.string())).type == pa.string()


def test_other_layouts():
    for array in (
        pa.array(["a", None], pa.string_view()),
        pa.array(["a", None]).dictionary_encode(),
    ):
        assert my_udfs.shout(array).to_pylist() == ["A!", None]
    assert my_udfs.shout(pl.Series(["a", None], dtype=pl.Categorical)).to_list() == ["A!", None]
    with pytest.raises(my_udfs.Error, match="shout: Hive has no type for Arrow's Duration"):
        my_udfs.shout(pa.array([1], pa.duration("s")))


def test_numpy():
    assert rs.rs_abs(np.array([-1, 5, -2])[::2]).tolist() == [1, 2]
    assert rs.rs_nullif(np.array([1, 2]), np.int32(2)).tolist() == [1, None]
    assert rs.rs_or_zero(np.ma.masked_array([4, 5], [True, False])).tolist() == [0, 5]
    assert my_udfs.shout(np.array(["a"])).tolist() == ["A!"]
    assert rs.rs_year(np.array(["2020-01-01", "NaT"], "M8[D]")).tolist() == [2020, None]
    assert rs.rs_same(np.datetime64("2020-01-01T01:00", "ns")) == datetime(2020, 1, 1, 1)


PANDAS = """
import engine_functions as rs, my_udfs, pandas as pd, pytest
from pandas.testing import assert_series_equal

times = pd.to_datetime(["2023-10-29 01:30:00.000000001", None])
for values in (
    ["a", None], [1, 2], [1.5, None], [True, False], [[1], None], times,
    times.tz_localize("UTC").tz_convert("Europe/Paris"),
    pd.array([2**62 + 1, None]), pd.array([True, None]),
):
    series = pd.Series(values, index=["p", "q"], name="x")
    assert_series_equal(rs.rs_same(series), series)

for dtype in (object, "category", "string"):
    series = pd.Series(["a", float("nan")], dtype=dtype)
    assert_series_equal(my_udfs.shout(series), pd.Series(["A!", None]))
    assert series.isna().tolist() == [False, True]
assert my_udfs.shout(pd.Index(["a"])).tolist() == ["A!"]
assert rs.rs_or_zero(pd.Series([7, None])).tolist() == [7, 0]
with pytest.raises(TypeError, match="No matching method"):
    rs.rs_or_zero(pd.Series([7.5, None]))

frame = pd.DataFrame({"k": [1, 1, 2], "x": [1, 3, None]})
assert frame.groupby("k")["x"].agg(rs.rs_count).tolist() == [2, 0]
assert my_udfs.words(pd.Series(["a b"])).explode().tolist() == ["a", "b"]
with pytest.raises(TypeError, match="different indexes"):
    my_udfs.weighted_mean(frame.x, frame.k[::-1])
"""


@pytest.mark.parametrize("beside", [[], ["only-pyarrow"]])
def test_pandas_with_and_without_pyarrow(beside, tmp_path):
    # Only pytest is taken from the last folder.
    run_bare(PANDAS, ["only-pandas", *beside, "python/lib/python3.11/site-packages"], tmp_path)


def test_an_instant_is_in_the_settings_zone():
    instants = pa.array([datetime(2024, 1, 1, 23, tzinfo=UTC)])
    assert rs.rs_hour(instants).to_pylist() == [23]
    rs.settings["hive.local.time.zone"] = "Asia/Tokyo"
    assert rs.rs_hour(instants).to_pylist() == [8]
