"""Scalar functions: every type, and each thing that a function can ask of its host."""

import pytest
from engines import Engine, QueryError, Spark

VALUES = [
    "true",
    "-127Y",
    "32767S",
    "-2147483647",
    "9223372036854775807L",
    "cast(1.5 as float)",
    "-2.5E-300D",
    "cast('NaN' as double)",
    "cast(-12.5 as decimal(5,2))",
    "-9999999999999999.99BD",
    "-99999999999999999999999999999999999999BD",
    "0.00000000000000000000000000000000000001BD",
    "cast(9223372036854775808 as decimal(25,0))",
    "''",
    "'é 日本 🚀'",
    "repeat('long', 50000)",
    "unhex('00ff80')",
    "date '2020-02-29'",
    "date '1969-12-31'",
    "date '1500-03-01'",
    "timestamp '2021-03-14 02:30:00.123456'",
    "timestamp '1969-12-31 23:59:59.5'",
    "timestamp '9999-12-31 23:59:59'",
    "cast(NULL as int)",
    "cast(NULL as string)",
    "array(1, cast(NULL as int), 3)",
    "array(array('a'), array('b', 'c'))",
    "map('a', 1.5D, 'b', cast(NULL as double))",
    "named_struct('day', date '2001-02-03', 'tags', map(1, array(2.5BD)), 'none', cast(NULL as int))",
    "array(named_struct('at', timestamp '2001-02-03 04:05:06'))",
]
HIVE_VALUES = [
    "cast('ab' as char(4))",
    "cast('ab ' as varchar(4))",
    "timestamp '2021-01-02 03:04:05.123456789'",
]


@pytest.mark.parametrize("shape", ["{}", "if(n = 1, {}, NULL)"], ids=["constant", "column"])
@pytest.mark.core
@pytest.mark.usefixtures("without_hives_optimizer")
def test_every_type_comes_back_unchanged(engine: Engine, rs: str, shape: str) -> None:
    values = VALUES if isinstance(engine, Spark) else VALUES + HIVE_VALUES
    values = [shape.format(value) for value in values]
    given = engine.run(f"SELECT {', '.join(values)} FROM one_row")
    returned = engine.run(f"SELECT {', '.join(f'{rs}same({v})' for v in values)} FROM one_row")
    assert not [
        pair for pair in zip(returned.rows[0], given.rows[0], strict=True) if len(set(pair)) > 1
    ]
    assert returned.types == given.types


@pytest.mark.hive
@pytest.mark.usefixtures("without_hives_optimizer")
def test_a_union_comes_back_unchanged(engine: Engine) -> None:
    union = "create_union(cast(n - 1 as int), n, 'x')"
    assert engine.rows(f"SELECT rs_same({union}) FROM numbers WHERE n < 3") == [
        ["{0:1}"],
        ['{1:"x"}'],
    ]


def test_rust_sees_what_the_query_spelt(engine: Engine, rs: str) -> None:
    """A fault that the way back undoes would pass the test of `same`."""
    values = ["date '1500-03-01'", "timestamp '1969-12-31 23:59:59.5'", "-12345678901234567890.5BD"]
    calls = ", ".join(f"{rs}spelt(if(n = 1, {value}, NULL))" for value in values)
    assert engine.row(f"SELECT {calls} FROM one_row") == [
        "1500-03-01",
        "1969-12-31 23:59:59.500",
        "-12345678901234567890.5",
    ]


def test_an_emoji_is_four_bytes(engine: Engine, rs: str) -> None:
    sql = f"SELECT {rs}byte_length('🚀'), {rs}byte_length(concat('🚀', n)) FROM one_row"
    assert engine.row(sql) == ["4", "5"]


def test_strings_of_each_length_come_back_whole(engine: Engine, rs: str) -> None:
    """Each range of lengths is copied in its own way."""
    text = "substr(repeat(concat(n, 'é-', n * 7), 99), 1, cast(n % 300 as int))"
    pair = f"array({rs}same({text}), {rs}same(upper({text})))"
    rows = engine.rows(f"SELECT {pair}, array({text}, upper({text})) FROM numbers")
    assert len(rows) == 3000
    assert not [row for row in rows if row[0] != row[1]]


def test_invalid_utf8_is_replaced_before_a_function_sees_it(engine: Engine, rs: str) -> None:
    folder = engine.folder / f"broken-{rs}"
    folder.mkdir()
    (folder / "part").write_bytes(b"a\xfeb\n")
    table = f"broken_{len(rs)}"
    engine.run(f"CREATE EXTERNAL TABLE {table} (s STRING) STORED AS TEXTFILE LOCATION '{folder}'")
    assert engine.row(f"SELECT hex({rs}same(s)) FROM {table}") == ["61EFBFBD62"]


def test_a_function_can_see_null(engine: Engine, rs: str) -> None:
    sql = f"SELECT {rs}or_zero(gap), {rs}fail_at(gap, 0) FROM numbers WHERE n = 10"
    assert engine.row(sql) == ["0", None]


@pytest.mark.core
def test_a_lazy_argument_is_evaluated_only_when_asked_for(engine: Engine, rs: str) -> None:
    sql = f"SELECT {rs}or_else(gap, {rs}fail_at(-n, -1)) FROM numbers WHERE n < 11 AND n % 9 = 1"
    assert engine.rows(sql) == [["1"], ["-10"]]


def test_a_lazy_argument_gives_its_value_or_its_failure(engine: Engine, rs: str) -> None:
    assert engine.row(f"SELECT {rs}or_else(gap, -n) FROM numbers WHERE n = 10") == ["-10"]
    with pytest.raises(QueryError, match="reached the bad number"):
        engine.run(f"SELECT {rs}or_else(gap, {rs}fail_at(n, 10)) FROM numbers WHERE n < 11")


@pytest.mark.parametrize(
    ("function", "message"), [("fail_at", "reached the bad number"), ("panic_at", "lost my head")]
)
@pytest.mark.core
def test_a_failure_fails_the_query_alone(
    engine: Engine, rs: str, function: str, message: str
) -> None:
    with pytest.raises(QueryError, match=f"{function}.*{message}") as failure:
        engine.run(f"SELECT {rs}{function}(n + 7654320, 7654322 - n) FROM numbers")
    assert "7654321" not in str(failure.value)
    assert engine.row(f"SELECT {rs}{function}(n, 0) FROM one_row") == ["1"]


def test_a_function_without_a_result_is_still_called(engine: Engine, rs: str) -> None:
    with pytest.raises(QueryError, match="assert_true"):
        engine.run(f"SELECT {rs}assert_true(n > 1) FROM one_row")


@pytest.mark.hive
def test_a_vectorised_query_gives_values_and_failures(engine: Engine) -> None:
    engine.run("CREATE TABLE columnar STORED AS ORC AS SELECT n, gap FROM numbers")
    engine.run("SET hive.vectorized.execution.enabled=true")
    sql = "SELECT sum(rs_or_zero(gap)), max(rs_same(cast(n as string))) FROM columnar"
    assert "vectorized" in str(engine.rows(f"EXPLAIN {sql}"))
    assert engine.row(sql) == ["4050000", "999"]
    with pytest.raises(QueryError):
        engine.run("SELECT sum(rs_fail_at(n, 7)) FROM columnar")
    assert "reached the bad number" in engine.log.read_text()


@pytest.mark.usefixtures("without_hives_optimizer")
def test_a_wrong_call_names_the_choices(engine: Engine, rs: str) -> None:
    with pytest.raises(QueryError, match=r"(?s)array<int>.*byte_length\(text string\)"):
        engine.run(f"SELECT {rs}byte_length(array(1))")


@pytest.mark.core
def test_a_call_with_state_is_not_folded(engine: Engine, rs: str) -> None:
    rows = engine.rows(f"SELECT {rs}running_total(2) FROM numbers WHERE n % 3 = 1 AND n < 8")
    assert rows == [["2"], ["4"], ["6"]]


def test_a_function_reads_the_sessions_settings(engine: Engine, rs: str) -> None:
    for greeting in ("hello", "bonjour"):
        engine.run(f"SET my.greeting={greeting}")
        assert engine.row(f"SELECT min(x) FROM (SELECT {rs}greet(n) x FROM numbers) t") == [
            f"{greeting} 1"
        ]


@pytest.mark.spark
def test_timestamps_are_wall_clock_time_in_the_sessions_zone(engine: Engine, rs: str) -> None:
    engine.run("SET spark.sql.session.timeZone=+02:00")
    epoch = "timestamp_seconds(n - 1)"
    try:
        calls = f"{rs}spelt({epoch}), unix_seconds({rs}same({epoch})), {rs}from_unixtime(n - 1)"
        row = engine.row(f"SELECT {calls} FROM one_row")
    finally:
        engine.run("SET spark.sql.session.timeZone=UTC")
    assert row == ["1970-01-01 02:00:00.000", "0", "1970-01-01 02:00:00"]


@pytest.mark.core
def test_files_come_from_the_jar_and_from_add_file(engine: Engine, rs: str) -> None:
    added = engine.folder / "added.txt"
    added.write_text("from the session")
    engine.run(f"ADD FILE {added}")
    calls = f"max({rs}bundled_word(n)), max({rs}added_text(n))"
    assert engine.row(f"SELECT {calls} FROM numbers") == ["two", "from the session"]


def test_log_records_reach_the_hosts_log(engine: Engine, rs: str) -> None:
    engine.run(f"SELECT {rs}say('route {rs}!') FROM one_row")
    logs = [engine.log, *engine.folder.glob("spark-home/work/*/*/stderr")]
    text = "".join(log.read_text() for log in logs)
    assert f"INFO engine_functions.scalars: said route {rs}!" in text
    assert f"WARN engine_functions.scalars: another thread said route {rs}!" in text
    assert "whispered" not in text


@pytest.mark.hive
def test_explain_shows_the_functions_own_text(engine: Engine) -> None:
    assert "gap OR ELSE n" in str(engine.rows("EXPLAIN SELECT rs_or_else(gap, n) FROM numbers"))


@pytest.mark.spark
def test_a_catalog_call_matches_its_group_by(engine: Engine) -> None:
    sql = "SELECT rs.rs_byte_length(string(n)), count(*) FROM numbers GROUP BY rs.rs_byte_length(string(n))"
    assert sorted(engine.rows(sql)) == [["1", "9"], ["2", "90"], ["3", "900"], ["4", "2001"]]


@pytest.mark.spark
def test_a_string_result_outlives_later_calls(engine: Engine) -> None:
    kept = "transform(sequence(n, 2000), i -> rs.rs_same(concat('item ', i)))"
    items = ",".join(f"item {i}" for i in range(1, 2001))
    assert engine.row(f"SELECT array_join({kept}, ',') FROM one_row") == [items]


@pytest.mark.spark
def test_a_struct_field_may_have_any_name(engine: Engine, rs: str) -> None:
    sql = f"SELECT {rs}same(named_struct('a b:<c>', n)) FROM one_row"
    assert engine.row(sql) == ['{"a b:<c>":1}']
