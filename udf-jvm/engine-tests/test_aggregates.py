"""Aggregates in each plan that the engines make, and table functions."""

from collections.abc import Iterator

import pytest
from engines import Engine, QueryError


@pytest.fixture(params=["with map side", "without map side"])
def plan(engine: Engine, request: pytest.FixtureRequest) -> Iterator[None]:
    """Spark always aggregates before its shuffle; its other plan sorts instead of hashing."""
    key = (
        "spark.sql.execution.useObjectHashAggregateExec"
        if engine.name == "spark"
        else "hive.map.aggr"
    )
    engine.run(f"SET {key}={str(request.param == 'with map side').lower()}")
    yield
    engine.run(f"SET {key}=true")


@pytest.mark.core
@pytest.mark.usefixtures("plan")
def test_groups_across_a_shuffle(engine: Engine, rs: str) -> None:
    calls = f"{rs}sum(gap), {rs}count_nulls(gap), {rs}count_values(n % 7)"
    rows = engine.rows(f"SELECT n % 400, {calls} FROM numbers GROUP BY n % 400")
    expected = []
    for key in range(400):
        group = [n for n in range(1, 3001) if n % 400 == key]
        total, nulls = (str(sum(group)), 0) if key % 10 else (None, len(group))
        expected.append([str(key), total, str(nulls), str(len({n % 7 for n in group}))])
    assert sorted(rows, key=lambda row: int(str(row[0]))) == expected


@pytest.mark.usefixtures("plan")
def test_constants_reach_the_merge_stage(engine: Engine) -> None:
    rows = engine.rows("SELECT rs_largest(n, 2), rs_largest(n, 3) FROM numbers GROUP BY n % 2")
    assert sorted(rows) == [
        ["[2999,2997]", "[2999,2997,2995]"],
        ["[3000,2998]", "[3000,2998,2996]"],
    ]


@pytest.mark.usefixtures("plan")
def test_empty_input_has_no_rows_to_count(engine: Engine, rs: str) -> None:
    calls = f"{rs}sum(n), {rs}sum(1), {rs}count_nulls(gap), {rs}count_values(n)"
    assert engine.row(f"SELECT {calls} FROM numbers WHERE n < 0") == [None, None, "0", "0"]


def test_a_first_row_of_nulls_is_counted(engine: Engine, rs: str) -> None:
    assert engine.row(f"SELECT {rs}count_nulls(gap) FROM numbers WHERE n % 1000 = 0") == ["3"]


@pytest.mark.core
def test_distinct_beside_a_plain_aggregate(engine: Engine, rs: str) -> None:
    assert engine.row(f"SELECT {rs}sum(DISTINCT n % 5), {rs}sum(n) FROM numbers") == [
        "10",
        "4501500",
    ]


@pytest.mark.core
def test_windows(engine: Engine, rs: str) -> None:
    running = f"{rs}sum(n) OVER (ORDER BY n)"
    sliding = "rs_largest(n, 2) OVER (ORDER BY n ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)"
    whole = f"{rs}count_values(n) OVER ()"
    rows = engine.rows(f"SELECT n, {running}, {sliding}, {whole} FROM numbers WHERE n < 4")
    assert sorted(rows) == [
        ["1", "1", "[1]", "3"],
        ["2", "3", "[2,1]", "3"],
        ["3", "6", "[3,2]", "3"],
    ]


@pytest.mark.parametrize(
    "window", ["PARTITION BY n", "ORDER BY n ROWS BETWEEN 1 PRECEDING AND CURRENT ROW"]
)
def test_finished_states_leave_native_memory(engine: Engine, window: str) -> None:
    """A thousand states of 256 kB come and go, and each reports all that Rust has allocated."""
    source = f"SELECT rs_hoard(n) OVER ({window}) AS held FROM numbers WHERE n <= 1000"
    count, growth = engine.row(f"SELECT count(*), max(held) - min(held) FROM ({source}) t")
    assert count == "1000" and int(str(growth)) < 16 << 20


@pytest.mark.parametrize(
    ("key", "value", "pairs"),
    [
        ("CAST(n AS decimal(10,0))", "CAST(n + 1.75 AS decimal(5,2))", "{1:2.75}"),
        ("CAST(n AS string)", "CAST(n AS int)", '{"1":1}'),
    ],
)
def test_each_value_in_a_state_keeps_its_type(
    engine: Engine, key: str, value: str, pairs: str
) -> None:
    assert engine.row(f"SELECT rs_pairs({key}, {value}) FROM numbers WHERE n = 1") == [pairs]


def test_a_panic_in_dropping_states_leaves_the_engine_running(engine: Engine) -> None:
    with pytest.raises(QueryError) as failure:
        engine.run("SELECT rs_brittle(n) FROM numbers GROUP BY n % 20")
    # Hive's MapReduce keeps a task's error to the log.
    assert "dropped and broken" in str(failure.value) + engine.log.read_text()
    assert engine.row("SELECT rs_sum(n) FROM numbers") == ["4501500"]


@pytest.mark.hive
def test_distinct_in_a_window(engine: Engine) -> None:
    """Hive 4's optimizer would drop the DISTINCT, so it must be made to stand aside."""
    every, distinct = (
        f"rs_sum({x}) OVER (PARTITION BY n > 0)" for x in ("n % 2", "DISTINCT n % 2")
    )
    for items, row in [(distinct, ["1"]), (f"{every}, {distinct}", ["2", "1"]), (every, ["2"])]:
        assert engine.rows(f"SELECT {items} FROM numbers WHERE n < 4") == [row] * 3


@pytest.mark.spark
def test_a_single_stage_plan_gives_the_same_answer(engine: Engine, rs: str) -> None:
    source = "(SELECT n, n % 2 k FROM numbers DISTRIBUTE BY k) t"
    rows = engine.rows(f"SELECT k, {rs}avg(n), {rs}count_values(n) FROM {source} GROUP BY k")
    assert sorted(rows) == [["0", "1501.0", "1500"], ["1", "1500.0", "1500"]]


def rows_of(call: str) -> str:
    return f"inline({call})" if call.startswith("rs.") else call


def test_a_table_function_may_give_many_rows_for_one(engine: Engine, rs: str) -> None:
    view = f"LATERAL VIEW {rows_of(f'{rs}series(n * 50000)')} s AS i, label"
    sql = f"SELECT n, count(*), sum(i), max(label) FROM (SELECT n FROM numbers WHERE n < 3) t {view} GROUP BY n"
    assert sorted(engine.rows(sql)) == [
        ["1", "50000", "1249975000", "#9999"],
        ["2", "100000", "4999950000", "#99999"],
    ]


@pytest.mark.core
def test_an_outer_view_keeps_a_row_that_gives_none(engine: Engine, rs: str) -> None:
    view = f"LATERAL VIEW OUTER {rows_of(f'{rs}series(gap)')} s AS i, label"
    assert engine.row(f"SELECT n, i FROM numbers {view} WHERE n = 10") == ["10", None]


def test_rows_from_close_appear(engine: Engine) -> None:
    assert engine.row("SELECT sum(c) FROM (SELECT rs_count_rows(n) AS c FROM numbers) t") == [
        "3000"
    ]
