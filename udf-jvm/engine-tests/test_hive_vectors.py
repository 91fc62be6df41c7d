"""Scalar functions in Hive's vectorised tasks give what they give row by row."""

import json
import re
import shutil
from collections.abc import Iterator

import pytest
from conftest import TUTORIAL
from engines import QueryError
from hive_engine import VECTORISED, Hive, is_vectorised, vector_calls

pytestmark = [pytest.mark.hive, pytest.mark.usefixtures("vectors")]

ROW_BY_ROW = {"hive.vectorized.execution.enabled": "false"}
PRIMITIVES = {
    "flag": "gap % 3 = 0",
    "tiny": "cast(gap as tinyint)",
    "small": "cast(gap * 7 as smallint)",
    "medium": "cast(gap * -700000 as int)",
    "large": "gap * 3000000000000000",
    "single": "cast(gap / 8 as float)",
    "twice": "gap / 7",
    "price": "cast(gap / -8 as decimal(9,3))",
    "huge": "cast(concat(gap, '12345678901234567890.25') as decimal(38,4))",
    "text": "substr(repeat(concat(gap, 'é'), 9), 1, cast(n % 40 as int))",
    "word": "if(gap % 2 = 0, 'even', 'odd')",
    "padded": "cast(gap as char(3))",
    "bounded": "cast(concat(gap, ' ') as varchar(4))",
    "bytes": "unhex(hex(gap * 255))",
    "day": "date_add(date '1960-01-01', cast(gap * 9 as int))",
    "moment": "cast(concat(1971 + gap % 99, '-03-04 05:06:07.', gap, '00001') as timestamp)",
    "same": "7L",
    "absent": "cast(NULL as string)",
}
NESTED = {
    "items": "if(n % 7 = 0, NULL, split(repeat(concat(gap, ','), cast(n % 5 as int)), ','))",
    "grid": "array(array(gap, n), array(-n))",
    "pairs": "if(n % 6 = 0, NULL, map(concat('k', n), cast(gap as decimal(6,1)), 'j', 1.5BD))",
    "record": "if(n % 4 = 0, NULL, named_struct('n', gap, 'tags', array(concat('t', gap))))",
}


@pytest.fixture(scope="module")
def vectors(engine: Hive) -> Iterator[None]:
    """`wide` has a column of each type, in three batches; at n = 7, `k` is 0 and `hole` NULL."""
    columns = ", ".join(f"{value} AS `{name}`" for name, value in (PRIMITIVES | NESTED).items())
    with engine.using(ROW_BY_ROW | {"hive.cbo.enable": "false"}):
        engine.run(
            "CREATE TEMPORARY TABLE wide STORED AS ORC AS"
            f" SELECT n, gap, if(n = 7, 0L, n) AS k, if(n = 7, NULL, n) AS hole, {columns} FROM numbers"
        )
    with engine.using(VECTORISED):
        yield


def row_by_row(engine: Hive, sql: str) -> list:
    with engine.using(ROW_BY_ROW):
        return engine.rows(sql)


def differences(given: list, expected: list) -> list:
    """The first few cells that differ."""
    rows = zip(given, expected, strict=True)
    cells = (pair for ours, theirs in rows for pair in zip(ours, theirs, strict=True))
    return [pair for pair in cells if pair[0] != pair[1]][:5]


def check(engine: Hive, sql: str, calls: int) -> None:
    plan = engine.vector_plan(sql)
    assert len(vector_calls(plan)) == calls, plan
    rows = engine.rows(sql)
    assert rows
    assert differences(rows, row_by_row(engine, sql)) == []


@pytest.mark.parametrize("rows", ["", "WHERE n % 3 > 0"], ids=["all", "selected"])
def test_every_type_comes_back_unchanged(engine: Hive, rows: str) -> None:
    # Hive 2 vectorises no nested type.
    names = [f"`{name}`" for name in PRIMITIVES | ({} if engine.name == "hive2" else NESTED)]
    sql = f"SELECT {', '.join(f'rs_same({name})' for name in names)} FROM wide {rows}"
    assert vector_calls(engine.vector_plan(sql)) == ["rs_same"] * len(names)
    stored = row_by_row(engine, f"SELECT {', '.join(names)} FROM wide {rows}")
    assert differences(engine.rows(sql), stored) == []


def test_functions_read_what_the_table_holds(engine: Hive) -> None:
    """A fault that the way back undoes would pass the test of `same`."""
    calls = ", ".join(f"rs_spelt(`{name}`)" for name in PRIMITIVES)
    check(engine, f"SELECT {calls} FROM wide", len(PRIMITIVES))


def test_calls_take_constants_and_other_calls(engine: Hive) -> None:
    calls = [
        "rs_substr(rs_upper(text), 2, 3)",
        "rs_concat('<', word, rs_same(text))",
        "rs_or_zero(gap) + rs_or_zero(same)",
        "rs_concat(word, absent)",
        "rs_round(price + price, 1)",
        "rs_greatest(huge, price + price, 1.5BD)",
        "rs_date_add(day, tiny)",
    ]
    check(engine, f"SELECT {', '.join(calls)} FROM wide", 10)


@pytest.mark.parametrize(
    ("condition", "calls"),
    [
        ("rs_is_even(gap)", 1),
        ("n > 1500 AND rs_is_even(gap) OR rs_is_even(same + 1) AND n < 9 OR rs_is_even(same)", 3),
        ("NOT rs_is_even(gap) AND rs_byte_length(text) > 30", 2),
    ],
)
def test_a_call_filters_rows(engine: Hive, condition: str, calls: int) -> None:
    check(engine, f"SELECT n FROM wide WHERE {condition}", calls)


def test_a_call_with_state_sees_each_repeated_row(engine: Hive) -> None:
    sql = "SELECT max(rs_running_total(1)), max(rs_running_total(same)) FROM wide"
    assert vector_calls(engine.vector_plan(sql)) == ["rs_running_total"] * 2
    assert engine.row(sql) == ["3000", "21000"]


@pytest.mark.parametrize(
    ("value", "expected", "reason"),
    [
        ("rs_or_else(n, rs_fail_at(n, 7))", "3000", "lazy argument"),
        ("coalesce(gap * 0, rs_running_total(1))", "300", "a condition skips"),
        ("coalesce(n, rs_divide_sum(n, n, n, k))", "3000", "a condition skips"),
    ],
)
def test_hive_runs_row_by_row_what_vectors_would_get_wrong(
    engine: Hive, value: str, expected: str, reason: str
) -> None:
    sql = f"SELECT max({value}) FROM wide"
    plan = engine.vector_plan(sql)
    assert not is_vectorised(plan)
    assert re.search(f"runs row by row.*{reason}", plan), plan
    assert engine.row(sql) == [expected]


def test_a_call_with_many_arguments_leaves_its_task_vectorised(engine: Hive) -> None:
    sql = "SELECT sum(rs_divide_sum(n, gap, rs_or_zero(gap), 3)) FROM wide"
    plan = engine.vector_plan(sql)
    assert is_vectorised(plan)
    assert vector_calls(plan) == ["rs_or_zero"]
    assert engine.row(sql) == ["4050000"]


def test_a_call_with_state_in_a_macro_names_the_setting(engine: Hive) -> None:
    engine.run("CREATE TEMPORARY MACRO tally(x BIGINT) rs_running_total(x)")
    with pytest.raises(QueryError):
        engine.run("SELECT max(tally(same)) FROM wide")
    advice = "must be called for each row, which here needs SET hive.vectorized.execution.enabled"
    assert advice in engine.log.read_text()


def test_an_aggregate_is_never_taken_for_the_built_in_of_its_name(engine: Hive) -> None:
    engine.run("CREATE TEMPORARY FUNCTION max AS 'checks.CountValues'")
    try:
        if engine.name == "hive2":
            with pytest.raises(QueryError, match="its own max.*hive.vectorized.execution.enabled"):
                engine.run("SELECT max(gap) FROM wide")
        else:
            assert engine.row("SELECT max(gap) FROM wide") == ["2700"]
    finally:
        engine.run("DROP TEMPORARY FUNCTION max")


QUOTIENT = "rs_checked_div(3000, k)"
GUARDED = [
    f"if(k = 0, -1L, {QUOTIENT})",
    f"if(k > 0, {QUOTIENT} + 1, n)",
    "if(n > 0, 1L, rs_checked_div(1, 0))",
    f"CASE WHEN n = 5 THEN n WHEN k > 0 THEN {QUOTIENT} ELSE -n END",
    f"CASE k WHEN 0L THEN n WHEN 1L THEN -n ELSE {QUOTIENT} END",
    f"coalesce(n, {QUOTIENT})",
    f"nvl(n, rs_same({QUOTIENT}))",
    f"elt(if(k = 0, 1, 2), word, cast({QUOTIENT} as string))",
    f"k > 0 AND {QUOTIENT} > 9",
    f"k = 0 OR {QUOTIENT} > 9",
    "n > 3 AND k > 0 AND rs_panic_at(k, 0) > 9",
]


@pytest.mark.parametrize("optimizer", ["true", "false"])
def test_a_row_that_a_condition_skips_cannot_fail(engine: Hive, optimizer: str) -> None:
    with engine.using({"hive.cbo.enable": optimizer}):
        sql = f"SELECT {', '.join(GUARDED)} FROM wide WHERE k = 0 OR {QUOTIENT} >= 0"
        assert len(vector_calls(engine.vector_plan(sql))) >= len(GUARDED)
        assert differences(engine.rows(sql), row_by_row(engine, sql)) == []


@pytest.mark.parametrize(
    "value",
    [
        QUOTIENT,
        f"if(n > 5, {QUOTIENT}, n)",
        f"if(n > 9, n, {QUOTIENT})",
        f"CASE n WHEN 5L THEN k WHEN 7L THEN {QUOTIENT} ELSE -n END",
        f"coalesce(hole, {QUOTIENT})",
        f"n > 5 AND {QUOTIENT} > 9",
    ],
)
def test_a_row_that_a_condition_takes_fails(engine: Hive, value: str) -> None:
    sql = f"SELECT max({value}) FROM wide"
    assert vector_calls(engine.vector_plan(sql)) == ["rs_checked_div"]
    logged = len(engine.log.read_text())
    with pytest.raises(QueryError):
        engine.run(sql)
    assert re.search(r"(?m)checked_div.*division by zero$", engine.log.read_text()[logged:])


def map_or_text(line: str) -> object:
    return json.loads(line) if line.startswith("{") else line


def test_the_tutorial_runs_over_orc(engine: Hive) -> None:
    """Each table is loaded as text, and then hidden by a copy in ORC."""
    script = (TUTORIAL / "tutorial.sql").read_text()
    tables = re.findall(r"(?i)inpath '(.*)' into table (\w+);", script)
    for file, _ in tables:
        shutil.copy(TUTORIAL / file, engine.folder)
    copy = r"\g<0>\nCREATE TEMPORARY TABLE \1_orc STORED AS ORC AS SELECT * FROM \1;"
    script = re.sub(r"(?i)into table (\w+);", copy + r"\nDROP TABLE \1;", script)
    for _, table in tables:
        script = re.sub(rf"(?i)\bfrom {table}\b(?!;\nDROP)", f"FROM {table}_orc", script)
    rows = engine.script(re.sub("(?i)create table", "CREATE TEMPORARY TABLE", script))
    lines = ["\t".join("NULL" if cell is None else cell for cell in row) for row in rows]
    expected = (TUTORIAL / "expected.txt").read_text().splitlines()
    # Hive 2 reads a map from ORC in an order of its own.
    assert list(map(map_or_text, lines)) == list(map(map_or_text, expected))
    calls = "my_lower(name), ComputeShipping(sid, math), AutoAddOne(sid)"
    assert len(vector_calls(engine.vector_plan(f"SELECT {calls} FROM marks_orc"))) == 3
