"""The conformance cases that are function calls, through each host.

The evaluator, which its own tests hold to Hive's answers, gives each call's arguments and result as
Arrow values. `host-differences.txt` lists the calls that a host answers otherwise.
"""

import json
import re
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import conformance
import duckdb
import engine_functions as rs
import polars as pl
import pyarrow as pa
import pytest
from conftest import connect
from engines import REPOSITORY

KINDS = {it["sql_name"]: it["kind"] for it in rs._library._description["functions"]}
# Arrow has no char, varchar or union, and a call here has one group and no syntax of its own.
NO_CALL = re.compile(
    r"(?i)^SELECT cast\(|(sum|explode)\(\1\(|char\(\d|_union\(|GROUP BY|\(DISTINCT |\(\)\s+FROM"
)
LINES = Path(__file__).with_name("host-differences.txt").read_text().splitlines()
DIFFERENCES = [line.split("\t") for line in LINES if line and not line.startswith("#")]


@dataclass
class Call:
    sql: str
    name: str
    # A constant is a scalar.
    arguments: list
    # None if the call must fail.
    expected: pa.Table | None

    @property
    def kind(self):
        return KINDS[self.name]


def evaluate(statements):
    example = ["--package", "udfkit-conformance", "--example", "arrow_answers"]
    lines = "".join(json.dumps(sql) + "\n" for sql in statements).encode()
    out = pa.BufferReader(
        subprocess.check_output(["cargo", "run", "--quiet", *example], input=lines, cwd=REPOSITORY)
    )
    streams = {sql: out.read(int.from_bytes(out.read(4), "little")) for sql in statements}
    return {sql: pa.ipc.open_stream(it).read_all() if it else None for sql, it in streams.items()}


@pytest.fixture(scope="module")
def calls():
    cases = conformance.cases({name.removeprefix("rs_") for name in KINDS})
    cases = {case.sql: case for case in cases if not NO_CALL.search(case.sql)}.values()
    parts = {
        f"SELECT {argument}{source}"
        for case in cases
        for argument in case.arguments
        for source in ("", case.source)
    }
    answers = evaluate(sorted(parts | {case.sql for case in cases}))

    def argument(text, source):
        if constant := answers[f"SELECT {text}"]:
            return constant[0][0] if len(constant) == 1 else None
        column = answers[f"SELECT {text}{source}"]
        return column[0].combine_chunks() if column else None

    found = []
    for case in cases:
        arguments = [argument(text, case.source) for text in case.arguments]
        expected = answers[case.sql]
        is_whole = all(it is not None for it in arguments) and bool(case.answer) == bool(expected)
        has_rows = not case.source or any(isinstance(it, pa.Array) for it in arguments)
        if is_whole and has_rows:
            found.append(Call(case.sql, f"rs_{case.function}", arguments, expected))
    assert len(found) > 2000
    return found


def plain(value):
    """Values as text in which NaN equals itself, and a map is a list of pairs."""
    if isinstance(value, dict):
        return [plain(part) for part in value.values()]
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    # A timestamp in nanoseconds comes as pandas' subclass.
    return value.isoformat() if isinstance(value, datetime) else repr(value)


def cells(array):
    """Nanoseconds and the years beyond Python's are compared as Arrow spells them."""
    try:
        is_time = pa.types.is_timestamp(array.type)
        is_date = pa.types.is_date(array.type)
        spelt = array.cast("string").to_pylist() if is_time or is_date else array.to_pylist()
    except (OverflowError, ValueError):
        return [str(pa.chunked_array(getattr(array, "chunks", [array])))]
    trimmed = (re.sub(r"\.?0*$", "", it) if is_time and it else it for it in spelt)
    return [plain(it) for it in trimmed]


def family(ty):
    """The type, less the layouts that hosts choose."""
    return re.sub(r"large_|_view|\[[mun]s\]|item: |l: |, keys_sorted| \('\w+'\)", "", str(ty))


def as_columns(call, result):
    """A table function's lists as the columns of its rows."""
    if call.kind != "table":
        return [result]
    rows = pa.compute.list_flatten(result)
    return rows.flatten() if call.expected.num_columns > 1 else [rows]


def through_pyarrow(call):
    result = getattr(rs, call.name)(*call.arguments)
    return pa.repeat(result, 1) if isinstance(result, pa.Scalar) else result


def through_polars(call):
    columns, arguments = {"row": [0]}, []
    for at, argument in enumerate(call.arguments):
        if isinstance(argument, pa.Array):
            columns = {**columns, "row": range(len(argument)), f"c{at}": pl.Series(argument)}
            arguments.append(f"c{at}")
        else:
            arguments.append(pl.lit(pl.Series(pa.repeat(argument, 1))))
    return (
        pl.DataFrame(columns)
        .select(getattr(rs.polars, call.name)(*arguments))
        .to_series()
        .to_arrow()
    )


class ThroughDuckdb:
    """Uses a named call where DuckDB asks for one. All are named at once, as that takes a new database."""

    def __init__(self, calls):
        self.con, self.names = duckdb.connect(), {}
        for call in calls:
            if call.expected and (arguments := self.spell(call)) is not None:
                self.names.setdefault(f"{call.name}({arguments})", f"named_{len(self.names)}")
        while True:
            try:
                self.con = connect(*(f"{text} AS {name}" for text, name in self.names.items()))
                return
            except duckdb.Error as error:
                refused = [
                    text for text, name in self.names.items() if f"{text} AS {name}:" in str(error)
                ]
                del self.names[refused[0] if refused else pytest.fail(str(error))]

    def spell(self, call):
        """The arguments' types and constants, or None if DuckDB cannot hold them."""
        texts = []
        for argument in call.arguments:
            is_column = isinstance(argument, pa.Array)
            table = pa.table({"v": argument if is_column else pa.repeat(argument, 1)})
            try:
                (ty, text), *_ = (
                    self.con.from_arrow(table).select("typeof(v), v::VARCHAR").fetchall()
                )
            except duckdb.Error:
                return None
            quoted = "NULL" if text is None else "'" + text.replace("'", "''") + "'"
            texts.append(ty if is_column else "NULL" if ty == '"NULL"' else f"{quoted}::{ty}")
        return None if "\0" in "".join(texts) else ", ".join(texts)

    def __call__(self, call):
        rows = max((len(it) for it in call.arguments if isinstance(it, pa.Array)), default=1)
        columns = {
            f"c{at}": it if isinstance(it, pa.Array) else pa.repeat(it, rows)
            for at, it in enumerate(call.arguments)
        }
        source = self.con.from_arrow(pa.table({"row": pa.repeat(0, rows), **columns}))

        def run(name):
            name += "_rows" if call.kind == "table" else ""
            sql = f"""SELECT "{name}"({", ".join(columns)}) FROM source"""
            return source.query("source", sql).to_arrow_table()[0].combine_chunks()

        try:
            result = run(call.name)
        except duckdb.Error as error:
            named = self.names.get(f"{call.name}({self.spell(call)})")
            if not named or "Name the call's types" not in str(error):
                raise
            result = run(named)
        if call.kind == "table" and call.expected and call.expected.num_columns == 1:
            return pa.ListArray.from_arrays(result.offsets, result.values.field(0))
        return result


def mismatch(host, call):
    try:
        result = host(call)
    except (rs.Error, pl.exceptions.PolarsError, duckdb.Error) as error:
        return call.expected and f"failed: {str(error).splitlines()[0]}"
    if call.expected is None:
        return f"gave {result.to_pylist()}"
    given, expected = (
        [(family(column.type), cells(column)) for column in columns]
        for columns in (as_columns(call, result), call.expected.columns)
    )
    return given != expected and f"gave {given}, not {expected}"


@pytest.mark.parametrize("name", ["pyarrow", "polars", "duckdb"])
def test_calls_give_hives_answers(calls, name):
    host = {"pyarrow": through_pyarrow, "polars": through_polars}.get(name) or ThroughDuckdb(calls)
    # Without arguments, nothing would make the result Arrow's.
    calls = [call for call in calls if call.arguments or name != "pyarrow"]
    patterns = [pattern for hosts, pattern in DIFFERENCES if name in hosts.split()]
    wrong = {call.sql: problem for call in calls if (problem := mismatch(host, call))}
    unlisted = [
        f"{sql[:100]} => {problem[:200]}"
        for sql, problem in wrong.items()
        if not any(re.search(pattern, f"{sql} => {problem}") for pattern in patterns)
    ]
    assert not unlisted, f"{len(unlisted)} of {len(calls)}:\n" + "\n".join(unlisted)
    stale = [
        it for it in patterns if not any(re.search(it, f"{a} => {b}") for a, b in wrong.items())
    ]
    assert not stale, "these are listed, but do not differ"
