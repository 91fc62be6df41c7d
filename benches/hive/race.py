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

import everyday
from hive_engine import Hive, is_vectorised, vector_calls

HERE = Path(__file__).resolve().parent
# A race has at least this many rounds, and more until its seconds are up.
ROUNDS, SECONDS = 3, 4
ROWS = {"many": 3_000_000, "few": 500_000}
PREFIXES = {"java": "java_", "udfkit": "rs_", "built-in": ""}
# The log's clock cannot tell a smaller cost from the scan's own noise, so none is counted as less.
FINEST_NANOSECONDS = 3.0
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

    def prefixes(self) -> dict[str, str]:
        return PREFIXES

    def rows(self) -> int:
        return ROWS[self.table]

    def query(self, route: str, summary: str = "count({})") -> str:
        call = f"{self.prefixes()[route]}{self.name}({self.arguments})"
        if self.kind == "aggregate":
            return f"SELECT k, round({call}, 4) FROM {self.table} GROUP BY k"
        if self.kind == "table":
            totals = ", ".join(summary.format(output) for output in self.outputs.split(", "))
            return f"SELECT {totals} FROM {self.table} LATERAL VIEW {call} v AS {self.outputs}"
        return f"SELECT {summary.format(call)} FROM {self.table}"

    def scan(self) -> str:
        return f"SELECT {', '.join(f'count({name})' for name in self.columns)} FROM {self.table}"


class EverydayRace(Race):
    """A function that is no built-in, under its own name, on one of the everyday suite's tables."""

    def prefixes(self) -> dict[str, str]:
        return {"java": "java_", "udfkit": ""}

    def rows(self) -> int:
        return everyday.ROWS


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
EVERYDAY: dict[str, list[Race]] = {
    name: [
        EverydayRace(call.name, call.arguments(), call.columns.split(), f"{name}_orders")
        for call in everyday.CALLS
    ]
    for name in everyday.TABLES
}


class TimedHive(Hive):
    # A heap that grows would charge its page faults to whichever side allocates.
    jvm_options = ("-XX:+UseParallelGC", "-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch")
    log_settings = HERE / "log4j2.properties"

    def sources(self) -> list[Path]:
        return [*super().sources(), HERE / "JavaFunctions.java", *everyday.TWINS]

    def libraries(self) -> str:
        return f"{super().libraries()}:{everyday.WOOTHEE_JAR}"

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


def prepare_everyday(hive: TimedHive) -> None:
    tables = {table for (table,) in hive.rows("SHOW TABLES")}
    for name, text in everyday.TABLES.items():
        if f"{name}_orders" not in tables:
            hive.run(
                f"CREATE TEMPORARY TABLE {name}_text ({everyday.schema()}) ROW FORMAT DELIMITED"
                " FIELDS TERMINATED BY '\\t'"
            )
            hive.run(f"LOAD DATA LOCAL INPATH '{text}' INTO TABLE {name}_text")
            # Here Hive ignores `skip.header.line.count`, so the header is filtered out.
            hive.run(
                f"CREATE TABLE {name}_orders STORED AS ORC TBLPROPERTIES ('orc.compress'='NONE')"
                f" AS SELECT * FROM {name}_text WHERE NOT (email <=> 'email')"
            )
    hive.register(everyday.JAR, [call.name for call in everyday.CALLS])
    for call in everyday.CALLS:
        hive.run(f"CREATE TEMPORARY FUNCTION java_{call.name} AS '{call.hive_twin()}'")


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
    # Java's and the system's trigonometry differ in the last digit.
    digest = "sum(hash(round({}, 3)))" if race.name == "depot_km" else "sum(hash({}))"
    answers = [hive.rows(race.query(route, digest)) for route in race.prefixes()]
    if any(answer != answers[0] for answer in answers):
        sys.exit(f"{race.name}: the sides disagree: {answers}")


def measure(hive: TimedHive, race: Race) -> dict[str, float]:
    """The nanoseconds a row of the scan and of each side's whole query."""
    queries = {"scan": race.scan()} | {route: race.query(route) for route in race.prefixes()}
    rounds: list[dict[str, int]] = []
    deadline = time.monotonic() + SECONDS
    while len(rounds) < ROUNDS or time.monotonic() < deadline:
        rounds.append({side: hive.task_nanoseconds(sql) for side, sql in queries.items()})
    return {side: min(times[side] for times in rounds) / race.rows() for side in queries}


def report(hive: TimedHive, title: str, races: list[Race]) -> list[float]:
    """Prints a line for each race, and returns the scalars' ratios."""
    sides = "".join(f"{side:>10}" for side in ["scan", *PREFIXES])
    print(f"\n{title:16}{'ns a row':10}{sides}{'runs as':>9}{'java/udfkit':>13}{'with scan':>11}")
    ratios, with_scan = [], []
    for race in races:
        check(hive, race)
        times = measure(hive, race)
        scan = times.pop("scan")
        costs = {side: max(taken - scan, FINEST_NANOSECONDS) for side, taken in times.items()}
        ratio, whole = costs["java"] / costs["udfkit"], times["java"] / times["udfkit"]
        cells = "".join(f"{cost:10.1f}" for cost in [scan, *costs.values()])
        built_in = how_it_runs(hive, race.query("built-in")) if "built-in" in costs else ""
        print(
            f"{race.name:16}{race.kind:10}{cells:40}{built_in:>9}{ratio:13.2f}{whole:11.2f}",
            flush=True,
        )
        if race.kind == "scalar":
            ratios.append(ratio)
            with_scan.append(whole)
    if ratios:
        means = map(statistics.geometric_mean, (ratios, with_scan))
        print("{:75}{:13.2f}{:11.2f}".format("geometric mean of the scalars", *means))
    return ratios


def main(jar: Path, names: list[str]) -> None:
    # The tables stay there for the next run.
    hive = TimedHive("hive4", jar.with_name("hive-race"))
    hive.folder.mkdir(exist_ok=True)
    hive.start()
    try:
        prepare(hive, jar)
        prepare_everyday(hive)
        # The JIT needs a few queries to compile Hive's reader and planner.
        for race in RACES:
            hive.run(race.scan())
        ratios = {}
        for title, races in (EVERYDAY | {"function": RACES}).items():
            chosen = [race for race in races if not names or title in names or race.name in names]
            ratios[title] = report(hive, title, chosen) if chosen else []
        if scalars := ratios["function"]:
            print("\nratios", *(f"{ratio:.2f}" for ratio in scalars))
            print(f"geomean {statistics.geometric_mean(scalars):.2f}")
    finally:
        hive.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
