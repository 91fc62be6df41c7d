"""In Spark a call behaves as one of its built-ins would, by a plain name and through the catalog."""

from collections.abc import Iterator

import pytest
from engines import QueryError, Spark

pytestmark = [pytest.mark.spark, pytest.mark.core]

NEW_YORK = ("spark.sql.session.timeZone", "America/New_York")
# The same time on New York's clocks, an hour apart.
REPEATED_HOUR = "(SELECT timestamp_seconds(1730611800 + id * 3600) AS t FROM range(2))"


@pytest.fixture(params=["generated", "interpreted"])
def rows_alone(engine: Spark, request: pytest.FixtureRequest) -> Iterator[None]:
    """Turns batches off, and runs with and without generated code."""
    mode = "CODEGEN_ONLY" if request.param == "generated" else "NO_CODEGEN"
    with (
        engine.setting("spark.udfkit.batch.enabled", "false"),
        engine.setting("spark.sql.codegen.factoryMode", mode),
        engine.setting("spark.sql.codegen.wholeStage", str(mode == "CODEGEN_ONLY")),
        engine.setting("spark.sql.codegen.fallback", "false"),
    ):
        yield


def table(rs: str, call: str) -> str:
    return f"inline({rs}{call})" if rs.startswith("rs.") else rs + call


def assert_unchanged(engine: Spark, rs: str, values: list[str]) -> None:
    """Compares types, and texts made in Spark, for each value as a constant and as a column."""
    values = values + [f"if(id = 0, {value}, NULL)" for value in values]

    def described(expressions: list[str]) -> list[str | None]:
        items = (f"concat(typeof({e}), ' ', cast({e} as string))" for e in expressions)
        return engine.row(f"SELECT {', '.join(items)} FROM range(1)")

    assert described([f"{rs}same({value})" for value in values]) == described(values)


def test_a_call_is_ours_from_the_analysis_on(engine: Spark, rs: str) -> None:
    sql = f"SELECT {rs}sum({rs}or_zero(i)) FROM range(2) LATERAL VIEW {table(rs, 'series(id)')} s"
    tree = engine.python(f"result = spark.sql({sql!r})._jdf.queryExecution().analyzed().toString()")
    assert "rs_sum(rs_or_zero(i#" in tree
    assert "Generate rs_series(id#" in tree
    assert "Hive" not in tree


@pytest.mark.usefixtures("rows_alone")
def test_each_kind_of_value_crosses_row_by_row(engine: Spark, rs: str) -> None:
    numbers = ["true", "-3Y", "300S", "7", "8L", "1.5F", "2.5D", "1.50BD", "cast(NULL as int)"]
    others = ["'é'", "x'41'", "date '2020-02-29'", "timestamp '2020-02-29 01:02:03'", "array(1)"]
    assert_unchanged(engine, rs, numbers + others)


def test_values_keep_what_hives_classes_would_lose(engine: Spark, rs: str) -> None:
    values = [
        "cast(2.75 as decimal(5,2))",
        "123456789012345678901234567890BD",
        "timestamp_ntz '2024-03-10 02:30:00'",
        "named_struct('userId', array(timestamp_ntz '2024-03-10 02:30:00'), 'at', timestamp_seconds(1))",
        "date '1582-10-10'",
        "make_date(-44, 3, 15)",
        "make_timestamp(1582, 10, 10, 1, 2, 3)",
        "map('z', 1, 'a', 2, 'm', 3)",
    ]
    if engine.name != "spark3.5":
        values += ["collate('Ab', 'UTF8_LCASE')", "array(collate('Ab', 'UNICODE_CI'))"]
    with engine.setting("spark.sql.session.timeZone", "America/Los_Angeles"):
        assert_unchanged(engine, rs, values)


def test_the_repeated_hour_passes_through_unchanged(engine: Spark, rs: str) -> None:
    both = "[1730611800,1730615400]"
    seconds = f"sort_array(transform({rs}{{}}, t -> unix_seconds(t)))"
    calls = [
        f"sort_array(collect_list(unix_seconds({rs}same(t))))",
        seconds.format("collect_list(t)"),
        seconds.format("collect_set(t)"),
        f"{rs}count(DISTINCT t)",
        f"unix_seconds({rs}max(t))",
    ]
    with engine.setting(*NEW_YORK):
        row = engine.row(f"SELECT {', '.join(calls)} FROM {REPEATED_HOUR}")
    assert row == [both, both, both, "2", "1730615400"]


def test_a_function_of_instants_tells_the_repeated_hours_apart(engine: Spark, rs: str) -> None:
    with engine.setting(*NEW_YORK):
        rows = engine.rows(f"SELECT unix_seconds({rs}hour_later(t)) FROM {REPEATED_HOUR}")
    assert sorted(rows) == [["1730615400"], ["1730619000"]]


def test_a_rollups_total_row_reaches_a_function_that_sees_null(engine: Spark, rs: str) -> None:
    rows = engine.rows(f"SELECT {rs}or_zero(id) FROM range(1, 3) GROUP BY ROLLUP(id)")
    assert sorted(rows) == [["0"], ["1"], ["2"]]


def test_a_constant_that_a_rollup_makes_a_column_is_read_from_the_row(
    engine: Spark, rs: str
) -> None:
    rows = engine.rows(f"SELECT {rs}or_zero(2L + 3) FROM range(1) GROUP BY ROLLUP(2L + 3)")
    assert sorted(rows) == [["0"], ["5"]]


def test_calls_with_different_constants_have_different_instances(engine: Spark, rs: str) -> None:
    sql = f"SELECT {rs}times(id, 1), {rs}times(id, 1 + 1) FROM range(7, 8)"
    assert engine.row(sql) == ["7", "14"]
    union = "(SELECT id, 1 AS k FROM range(7, 8) UNION ALL SELECT id, 2 FROM range(7, 8))"
    assert sorted(engine.rows(f"SELECT {rs}checked_div(id, k) FROM {union}")) == [["3"], ["7"]]


def test_the_clock_is_a_constant_with_its_final_value(engine: Spark, rs: str) -> None:
    call = f"{rs}times(id, unix_micros(now()))"
    assert engine.row(f"SELECT {call} = unix_micros(now()) FROM range(1, 2) GROUP BY {call}") == [
        "true"
    ]


def test_an_aggregate_gets_its_constants(engine: Spark, rs: str) -> None:
    assert engine.row(f"SELECT {rs}largest(n, 2) FROM numbers") == ["[3000,2999]"]


def test_an_aggregate_keeps_its_constants_in_a_pivot(engine: Spark, rs: str) -> None:
    source = "(SELECT id % 2 AS k, id FROM range(6))"
    sql = f"SELECT * FROM {source} PIVOT ({rs}largest(id, 2) FOR k IN (0, 1))"
    assert engine.row(sql) == ["[4,2]", "[5,3]"]


def test_an_aggregate_of_no_rows_has_its_own_result_in_any_plan(engine: Spark, rs: str) -> None:
    count = f"{rs}count_values(b.id)"
    matches = f"(SELECT {count} FROM range(1) b WHERE b.id = a.id)"
    assert sorted(engine.rows(f"SELECT id, {matches} FROM range(2) a")) == [["0", "1"], ["1", "0"]]
    calls = f"{count}, count(DISTINCT id), count(DISTINCT -id)"
    assert engine.row(f"SELECT {calls} FROM range(3) b WHERE id * id < 0") == ["0", "0", "0"]


def test_a_failing_constant_that_no_row_reaches_fails_nothing(engine: Spark, rs: str) -> None:
    bad = f"{rs}checked_div(1, 0)"
    calls = f"if(n > 0, 1, {bad}), if(n > 0, 2, {rs}or_zero({bad})), {rs}or_else(n, {bad})"
    assert engine.row(f"SELECT {calls} FROM one_row") == ["1", "2", "1"]
    with pytest.raises(QueryError, match="checked_div.*division by zero"):
        engine.run(f"SELECT if(n < 0, 1, {bad}) FROM one_row")


def test_a_lazy_argument_that_two_calls_share_is_still_lazy(engine: Spark, rs: str) -> None:
    bad = f"{rs}fail_at(n, 1)"
    assert engine.row(f"SELECT {rs}or_else(n, {bad}), {rs}or_else(-n, {bad}) FROM one_row") == [
        "1",
        "-1",
    ]


def test_settings_reach_a_call_inside_a_view(engine: Spark, rs: str) -> None:
    with engine.setting("my.greeting", "hello"):
        engine.run(f"CREATE OR REPLACE TEMP VIEW greeted AS SELECT {rs}greet(n) FROM one_row")
        engine.run("SET my.greeting=hola")
        assert engine.row("SELECT * FROM greeted") == ["hola 1"]


def test_a_cached_table_serves_only_the_settings_that_it_was_made_with(
    engine: Spark, rs: str
) -> None:
    sql = f"SELECT {rs}greet(id) AS text FROM range(1)"
    with engine.setting("my.greeting", "hello"):
        engine.run(f"CACHE TABLE cached AS {sql}")
        with engine.setting("my.other.setting", "1"):
            assert "InMemory" in str(engine.rows(f"EXPLAIN {sql}"))
        engine.run("SET my.greeting=hola")
        assert engine.row(sql) == ["hola 0"]
        engine.run("CLEAR CACHE")
        engine.run("DROP VIEW cached")


def test_the_query_start_is_one_for_each_query(engine: Spark, rs: str) -> None:
    """A view that is made of a DataFrame keeps its analysed plan."""
    engine.run(f"CREATE OR REPLACE TEMP VIEW texts AS SELECT {rs}query_start(n) a FROM one_row")
    frame = f"spark.sql('SELECT {rs}query_start(id) AS b FROM range(1)')"
    engine.python(f"{frame}.createOrReplaceTempView('plans')")
    starts = [
        "a",
        "b",
        f"{rs}query_start(1)",
        f"(SELECT max({rs}query_start(n)) FROM numbers)",
        f"{rs}same(unix_millis({rs}current_timestamp()))",
        "unix_millis(current_timestamp())",
    ]
    first, second = (engine.row(f"SELECT {', '.join(starts)} FROM texts, plans") for _ in range(2))
    assert len(set(first)) == len(set(second)) == 1
    assert int(str(first[0])) < int(str(second[0]))


@pytest.mark.parametrize("batches", ["true", "false"])
def test_an_endless_table_function_stops_at_a_limit(engine: Spark, rs: str, batches: str) -> None:
    with engine.setting("spark.udfkit.batch.enabled", batches):
        sql = f"SELECT i FROM one_row LATERAL VIEW {table(rs, 'forever(n)')} s WHERE i > 99999 LIMIT 2"
        assert engine.rows(sql) == [["100000"], ["100001"]]


def test_a_table_function_with_state_closes(engine: Spark, rs: str) -> None:
    assert engine.row(
        f"SELECT sum(rows) FROM (SELECT {table(rs, 'count_rows(n)')} FROM numbers)"
    ) == ["3000"]


def test_the_catalog_gives_a_table_functions_rows_as_an_array(engine: Spark) -> None:
    assert engine.row("SELECT rs.rs_series(n + 1).label FROM one_row") == ['["#0","#1"]']
    with pytest.raises(QueryError, match="directly inside inline"):
        engine.run("SELECT rs.rs_count_rows(n) FROM one_row")


def test_a_table_function_is_a_relation(engine: Spark) -> None:
    assert engine.rows("SELECT label FROM rs_series(length => 2)") == [["#0"], ["#1"]]
    lateral = "SELECT id, s.i FROM range(3), LATERAL rs_series(id) s"
    assert sorted(engine.rows(lateral)) == [["1", "0"], ["2", "0"], ["2", "1"]]


def test_arguments_may_be_named(engine: Spark, rs: str) -> None:
    calls = f"{rs}checked_div(divisor => 2, dividend => n * 8), {rs}checked_div(9, divisor => 3)"
    assert engine.row(f"SELECT {calls} FROM one_row") == ["4", "3"]
    for arguments in ("1, by => 2", "divisor => 1, 2", "1, dividend => 2"):
        with pytest.raises(QueryError, match=r"(?s)fit no overload.*divisor bigint"):
            engine.run(f"SELECT {rs}checked_div({arguments})")


def test_columns_are_named_after_their_calls(engine: Spark, rs: str) -> None:
    calls = f"{rs}sum(id), {rs}count(DISTINCT id), {rs}query_start(1), {rs}or_else(1, 2)"
    assert engine.python(f"result = spark.sql('SELECT {calls} FROM range(1)').columns") == [
        "rs_sum(id)",
        "rs_count(DISTINCT id)",
        "rs_query_start(1)",
        "rs_or_else(1, 2)",
    ]


def test_explain_shows_the_functions_own_text(engine: Spark, rs: str) -> None:
    assert "L OR ELSE n#" in str(engine.rows(f"EXPLAIN SELECT {rs}or_else(gap, n) FROM numbers"))


def test_a_wrong_call_starts_with_our_message(engine: Spark, rs: str) -> None:
    with pytest.raises(QueryError, match=r"^No matching method for byte_length with \(array"):
        engine.run(f"SELECT {rs}byte_length(array(1))")


def test_a_string_that_looks_like_java_stays_text(engine: Spark, rs: str) -> None:
    text = '*/ "; throw new Error(); /* $x'
    with engine.setting("spark.udfkit.batch.enabled", "false"):
        assert engine.row(f"SELECT {rs}concat('{text}', n) FROM one_row") == [f"{text}1"]
