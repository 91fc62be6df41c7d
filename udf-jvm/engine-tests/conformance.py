"""The conformance cases that call a function, rewritten to call ours, and their comparison."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from engines import REPOSITORY, Answer, Cell

CALL = re.compile(r"(\w+)\((.*)\)", re.DOTALL)
TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.""", re.DOTALL)
NUMBER = re.compile(r'("(?:\\.|[^"\\])*")|(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)')


@dataclass
class Case:
    """`SELECT <keys>, <function>(<arguments>) <source>`, and the evaluator's answer; None to fail."""

    sql: str
    keys: list[str]
    function: str
    arguments: list[str]
    source: str
    answer: Answer | None


def split(text: str, separator: str) -> list[str]:
    """Splits outside strings and brackets."""
    parts, depth = [""], 0
    for token in TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        parts[-1] += token
        if depth == 0 and len(token) == 1 and parts[-1].endswith(separator):
            parts[-1:] = [parts[-1].removesuffix(separator), ""]
    return [part.strip() for part in parts]


def cases(functions: set[str]) -> Iterator[Case]:
    """A case for each column that is a call of one of `functions`."""
    for file in sorted((REPOSITORY / "udf-conformance/cases").glob("*.jsonl")):
        for record in map(json.loads, file.read_text().splitlines()):
            # The few statements that are spelt another way test the parser.
            if not record["sql"].startswith("SELECT ") or " from " in record["sql"]:
                continue
            select, *rest = split(record["sql"].removeprefix("SELECT "), " FROM ")
            source = "".join(f" FROM {part}" for part in rest)
            columns = split(select, ",")
            keys = columns[:1] if "GROUP BY" in source and len(columns) > 1 else []
            result = record.get("udfkit", record)
            whole = None if result.get("error") else Answer(result["types"], result["rows"])
            is_single = len(columns) == len(keys) + 1
            if not is_single and not (whole and len(whole.types) == len(columns)):
                continue
            for index, column in list(enumerate(columns))[len(keys) :]:
                call = CALL.fullmatch(column) if len(split(column, ")")) == 2 else None
                if call and call[1].lower() in functions and call[2] != "*":
                    yield Case(
                        sql=f"SELECT {', '.join([*keys, column])}{source}",
                        keys=keys,
                        function=call[1].lower(),
                        arguments=split(call[2], ",") if call[2] else [],
                        source=source,
                        answer=whole if is_single or not whole else pick(whole, len(keys), index),
                    )


def pick(answer: Answer, keys: int, column: int) -> Answer:
    """The first columns, and one more."""
    rows = [[*row[:keys], row[column]] for row in answer.rows]
    return Answer([*answer.types[:keys], answer.types[column]], rows)


def same_cell(given: Cell, expected: Cell, sql_type: str) -> bool:
    """Hosts spell numbers differently, so those compare by value."""
    if given is None or expected is None or not re.search("decimal|double|float", sql_type):
        return given == expected
    ours, theirs = NUMBER.split(given), NUMBER.split(expected)
    tolerance = 1e-6 if "float" in sql_type else 1e-12 if "double" in sql_type else None

    def same_part(index: int, a: str | None, b: str | None) -> bool:
        if index % 3 != 2 or a is None or b is None:
            return a == b
        return (
            math.isclose(float(a), float(b), rel_tol=tolerance)
            if tolerance
            else Decimal(a) == Decimal(b)
        )

    return len(ours) == len(theirs) and all(map(same_part, range(len(ours)), ours, theirs))


def same_answer(given: Answer, expected: Answer) -> bool:
    """Compares types, and rows in any order."""
    if given.types != expected.types or len(given.rows) != len(expected.rows):
        return False
    pairs = zip(sorted(given.rows, key=str), sorted(expected.rows, key=str), strict=True)
    return all(all(map(same_cell, ours, theirs, expected.types)) for ours, theirs in pairs)
