"""Races udfkit's functions against Hive's Java classes and its built-ins, in Hive 4 on ORC.

Usage: race.py JAR [FUNCTION…]. Each figure is nanoseconds a row: the time of the query's tasks, in
the best of several interleaved rounds, less that of a vectorised scan of the same columns.
"""

import re
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from hive_engine import Hive, is_vectorised, vector_calls

HERE = Path(__file__).resolve().parent
# A race has at least this many rounds, and more until its seconds are up.
ROUNDS, SECONDS = 3, 11
ROWS = {"many": 3_000_000, "few": 500_000}
PREFIXES = {"java": "java_", "udfkit": "rs_", "built-in": ""}
# The log's clock cannot tell a smaller cost from the scan's own noise, so none is counted as less.
FINEST_NANOSECONDS = 1.0
# Keys and lengths are hashed, so that the CPU cannot learn their branches.
COLUMNS = """
    pmod(murmur_hash(id, 3), 100) AS k,
    cast(murmur_hash(id) % 1000000 AS bigint) AS n,
    murmur_hash(id, 1) % 1000000 / 1000D AS x,
    initcap(substr(md5(string(id)), 1, 8 + pmod(murmur_hash(id, 4), 24))) AS s,
    substr(sha1(string(id)), 1, 8 + pmod(murmur_hash(id, 5), 24)) AS t,
    date_add(date '1970-01-01', pmod(murmur_hash(id, 2), 20000)) AS d"""
WIDE_COLUMNS = """,
    array_slice(array(id, k, id + 1, k + 1, id + 2, k + 2, id + 3, k + 3), 0, 1 + k % 8) AS items,
    concat('https://shop', id % 997, '.example.com/item/', id, '?ref=', id % 13, '&q=', t) AS url,
    concat('{"id":', id, ',"name":"', s, '","price":', x, ',"tags":["new","', t,
        '"],"address":{"city":"City ', id % 500, '","zip":', id % 99999, '}}') AS json"""


@dataclass
class Race:
    name: str
    arguments: str
    columns: list[str]
    table: str
    kind: str = "scalar"
    outputs: str = "result"

    def query(self, route: str, summary: str = "count({})") -> str:
        call = f"{PREFIXES[route]}{self.name}({self.arguments})"
        if self.kind == "aggregate":
            return f"SELECT k, round({call}, 4) FROM {self.table} GROUP BY k"
        if self.kind == "table":
            totals = ", ".join(summary.format(output) for output in self.outputs.split(", "))
            return f"SELECT {totals} FROM {self.table} LATERAL VIEW {call} v AS {self.outputs}"
        return f"SELECT {summary.format(call)} FROM {self.table}"

    def scan(self) -> str:
        return f"SELECT {', '.join(f'count({name})' for name in self.columns)} FROM {self.table}"


RACES = [
    Race("abs", "n", ["n"], "many"),
    Race("lower", "s", ["s"], "many"),
    Race("concat", "s, t", ["s", "t"], "many"),
    Race("substr", "s, 3, 10", ["s"], "many"),
    Race("year", "d", ["d"], "many"),
    Race("md5", "s", ["s"], "few"),
    Race("levenshtein", "s, t", ["s", "t"], "few"),
    Race("get_json_object", "json, '$.address.city'", ["json"], "few"),
    Race("regexp_extract", "url, 'item/([0-9]+)', 1", ["url"], "few"),
    Race("parse_url", "url, 'HOST'", ["url"], "few"),
    Race("avg", "x", ["k", "x"], "few", "aggregate"),
    Race("corr", "x, n", ["k", "x", "n"], "few", "aggregate"),
    Race("explode", "items", ["size(items)"], "few", "table"),
    Race("json_tuple", "json, 'name', 'id'", ["json"], "few", "table", "name, number"),
]


class TimedHive(Hive):
    # A heap that grows would charge its page faults to whichever side allocates.
    jvm_options = ("-XX:+UseParallelGC", "-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch")
    log_settings = HERE / "log4j2.properties"

    def sources(self) -> list[Path]:
        return [*super().sources(), HERE / "JavaFunctions.java"]

    def task_nanoseconds(self, sql: str) -> int:
        """How long the query's tasks ran, without its planning or the start of its job."""
        with self.log.open() as log:
            log.seek(0, 2)
            self.run(sql)
            events = re.findall(r"(?m)^(\d+) INFO \S+ (Starting|Finishing) task", log.read())
        return 1_000_000 * sum(int(at) * (1 if what == "Finishing" else -1) for at, what in events)


def prepare(hive: TimedHive, jar: Path) -> None:
    tables = {table for (table,) in hive.rows("SHOW TABLES")}
    for table, rows in ROWS.items():
        if table not in tables:
            ids = (
                f"SELECT high * 1000 + low AS id FROM (SELECT posexplode(split(space({rows // 1000 - 1}),"
                " ' ')) AS (high, blank)) h LATERAL VIEW posexplode(split(space(999), ' ')) l AS low, gap"
            )
            hive.run(
                f"CREATE TABLE {table} STORED AS ORC TBLPROPERTIES ('orc.compress'='NONE') AS"
                f" SELECT *{WIDE_COLUMNS if table == 'few' else ''}"
                f" FROM (SELECT id, {COLUMNS} FROM ({ids}) ids) narrow"
            )
    hive.register(jar, [f"rs_{race.name}" for race in RACES])
    for race in RACES:
        java_class = race.name.title().replace("_", "")
        hive.run(f"CREATE TEMPORARY FUNCTION java_{race.name} AS 'JavaFunctions${java_class}'")


def how_it_runs(hive: TimedHive, sql: str) -> str:
    plan = hive.vector_plan(sql)
    if not is_vectorised(plan):
        return "rows"
    return "rust" if vector_calls(plan) else "adaptor" if "VectorUDFAdaptor(" in plan else "vector"


def check(hive: TimedHive, race: Race) -> None:
    """Stops unless each side runs as it is meant to, and all give one answer."""
    ways = [how_it_runs(hive, race.query(route)) for route in ("java", "udfkit")]
    if ways != (["adaptor", "rust"] if race.kind == "scalar" else ["rows", "rows"]):
        sys.exit(f"{race.name}: Java and udfkit would run as {ways}")
    answers = [hive.rows(race.query(route, "sum(hash({}))")) for route in PREFIXES]
    if any(answer != answers[0] for answer in answers):
        sys.exit(f"{race.name}: the sides disagree: {answers}")


def measure(hive: TimedHive, race: Race) -> dict[str, float]:
    """The nanoseconds a row of the scan and of each side's whole query."""
    queries = {"scan": race.scan()} | {route: race.query(route) for route in PREFIXES}
    rounds: list[dict[str, int]] = []
    deadline = time.monotonic() + SECONDS
    while len(rounds) < ROUNDS or time.monotonic() < deadline:
        rounds.append({side: hive.task_nanoseconds(sql) for side, sql in queries.items()})
    return {side: min(times[side] for times in rounds) / ROWS[race.table] for side in queries}


def report(hive: TimedHive, races: list[Race]) -> None:
    sides = "".join(f"{side:>10}" for side in ["scan", *PREFIXES])
    print(f"{'ns a row':16}{'':10}{sides}{'runs as':>9}{'java/udfkit':>13}{'with scan':>11}")
    ratios, with_scan = [], []
    # The JIT needs a few queries to compile Hive's reader and planner.
    for race in RACES:
        hive.run(race.scan())
    for race in races:
        check(hive, race)
        times = measure(hive, race)
        costs = {side: max(times[side] - times["scan"], FINEST_NANOSECONDS) for side in PREFIXES}
        ratio, whole = costs["java"] / costs["udfkit"], times["java"] / times["udfkit"]
        cells = "".join(f"{cost:10.1f}" for cost in [times["scan"], *costs.values()])
        built_in = how_it_runs(hive, race.query("built-in"))
        print(
            f"{race.name:16}{race.kind:10}{cells}{built_in:>9}{ratio:13.2f}{whole:11.2f}",
            flush=True,
        )
        if race.kind == "scalar":
            ratios.append(ratio)
            with_scan.append(whole)
    if ratios:
        print(f"scalars with their scans {statistics.geometric_mean(with_scan):.2f}")
        print("ratios", *(f"{ratio:.2f}" for ratio in ratios))
        print(f"geomean {statistics.geometric_mean(ratios):.2f}")


def main(jar: Path, names: list[str]) -> None:
    # The tables stay there for the next run.
    hive = TimedHive("hive4", jar.with_name("hive-race"))
    hive.folder.mkdir(exist_ok=True)
    hive.start()
    try:
        prepare(hive, jar)
        report(hive, [race for race in RACES if not names or race.name in names])
    finally:
        hive.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
