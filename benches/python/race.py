"""Times the everyday functions in each engine, from 10 rows to 10 million. Arguments choose functions."""

import math
import os
import sys
import time
import timeit
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import bodies
import everyday_functions as ours
import pyarrow as pa
from everyday import CALLS, NUMBER_COLUMNS, TABLES, Call
from hosts import ARROW_TYPES, HOSTS, Race, Way, over_arrays
from pyarrow import csv

# The rows of a call, and how many calls are timed, each on other rows.
SIZES = {10: 25, 1_000: 5, 100_000: 3, 10_000_000: 1}
# Python would take minutes on more, so its time for a row here stands for the larger sizes.
MOST_PYTHON_ROWS = 100_000


def read(path: Path) -> Any:
    names = path.open().readline().split()
    types = {name: ARROW_TYPES[NUMBER_COLUMNS.get(name, "string")] for name in names}
    options = csv.ConvertOptions(column_types=types, null_values=["\\N"], strings_can_be_null=True)
    return csv.read_csv(path, None, csv.ParseOptions(delimiter="\t", quote_char=False), options)


def nanos(way: Way, inputs: list[Any], rows: int) -> float:
    def once(loaded: Any) -> float:
        started = time.perf_counter()
        way(loaded)
        return time.perf_counter() - started

    return median(map(once, inputs)) * 1e9 / rows


def linked_times() -> dict[tuple[str, str], float]:
    """udfkit's ns a row in the `everyday` suite, by table and function."""
    found: dict[tuple[str, str], float] = {}
    table = ""
    for words in map(str.split, Path(os.environ["EVERYDAY_RESULTS"]).read_text().splitlines()):
        if words and words[0] in TABLES:
            table = words[0]
        elif len(words) == 4 and words[0] in {call.name for call in CALLS}:
            found.setdefault((table, words[0]), float(words[2]))
    return found


def check(call: Call, host: Any, race: Race, sample: Any) -> None:
    """Also warms each way up. The two user-agent parsers are of different ages."""
    loaded = host.load(sample)
    for way in [*race.python, race.native or race.udfkit]:
        way(loaded)
    expected = over_arrays(call)(*sample.columns).to_pylist()
    pairs = zip(host.answers(call, loaded), expected, strict=True)
    close = (a == b or (isinstance(a, float) and math.isclose(a, b)) for a, b in pairs)
    assert all(close) or call.name == "browser", f"the answers of {call.name} differ"


def race_sizes(host: Any, race: Race, table: Any) -> list[tuple[int, float, float, float, float]]:
    """For each size: ns a row of udfkit, of Python, of the native expression and of the scan."""
    found, python, native = [], math.nan, math.nan
    for rows, calls in SIZES.items():
        whole = pa.concat_tables([table] * math.ceil(rows / len(table)))
        inputs = [host.load(whole.slice(at * rows, rows)) for at in range(calls)]
        if rows <= MOST_PYTHON_ROWS:
            python = min(nanos(way, inputs, rows) for way in race.python)
            native = nanos(race.native, inputs, rows) if race.native else math.nan
        scan = nanos(race.scan, inputs, rows) if race.scan else 0
        found.append((rows, nanos(race.udfkit, inputs, rows), python, native, scan))
    return found


def one_value(calls: list[Call], table: Any) -> None:
    print(f"\n{'one value':<16}{'Python':>9}{'udfkit':>9}   (µs a call)")
    for call in calls:
        rows = table.select(call.columns.split()).slice(0, 2000).drop_null().to_pylist()
        values = [tuple(row.values()) for row in rows]

        def micros(function: Any, values: list[Any] = values) -> float:
            return (
                timeit.timeit(lambda: [function(*it) for it in values], number=1)
                * 1e6
                / len(values)
            )

        python, udfkit = (micros(getattr(side, call.name)) for side in (bodies, ours))
        print(f"{call.name:<16}{python:>9.2f}{udfkit:>9.2f}")


def main() -> None:
    calls = [call for call in CALLS if call.name in sys.argv[1:]] or CALLS
    linked, tables = linked_times(), {name: read(path) for name, path in TABLES.items()}
    ratios: dict[tuple[str, int], list[float]] = defaultdict(list)
    by_table: dict[str, list[float]] = defaultdict(list)
    near: dict[str, list[bool]] = defaultdict(list)
    for engine, make in HOSTS.items():
        host: Any = make()
        for kind, table in tables.items():
            print(f"\n{engine}, {kind}: Python over udfkit by rows, then ns a row of the most")
            sizes = "".join(f"{rows:>12,}" for rows in SIZES)
            print(f"{'':<14}{sizes}{'Python':>9}{'native':>9}{'udfkit':>9}{'scan':>7}{'linked':>8}")
            for call in calls:
                race, columns = host.race(call), table.select(call.columns.split())
                check(call, host, race, columns.slice(len(columns) - 500))
                results = race_sizes(host, race, columns)
                for rows, udfkit, python, _, _ in results:
                    ratios[engine, rows].append(python / udfkit)
                    by_table[kind].append(python / udfkit)
                (_, udfkit, python, native, scan), kernel = results[-1], linked[kind, call.name]
                near[engine].append(udfkit - scan <= max(kernel * 1.15, kernel + 5))
                cells = "".join(f"{python / udfkit:>12.2f}" for _, udfkit, python, _, _ in results)
                times = f"{python:>9.0f}{native:>9.0f}{udfkit:>9.1f}{scan:>7.1f}{kernel:>8.1f}"
                print(f"{call.name:<14}{cells}{times}", flush=True)
    one_value(calls, tables["unique"])
    print()
    for engine in HOSTS:
        means = "".join(f"{geometric_mean(ratios[engine, rows]):>12.2f}" for rows in SIZES)
        count = (
            f"{sum(near[engine])} of {len(near[engine])} within 15% or 5 ns of the linked kernel"
        )
        print(f"{engine:<14}{means}   {count}")
    print(", ".join(f"{kind} {geometric_mean(part):.2f}" for kind, part in by_table.items()))
    print(f"geomean {geometric_mean([it for part in ratios.values() for it in part]):.2f}")


if __name__ == "__main__":
    main()
