"""Races udfkit against Hive's Java classes, Spark's Java UDFs and Spark's built-ins, in one Spark.

Usage: race.py JAR [FUNCTION or SETTING…], in a scratch folder that holds the compiled `Twins.java`.
A cost is nanoseconds a row: the best of several interleaved rounds over Parquet on one core, less
a scan that writes nothing. A ratio is a peer's cost, or its whole query's time, over udfkit's.
"""

import statistics
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import everyday
from cases import COLUMNS, EVERYDAY, FUNCTIONS, NAMED, ROUTES, ROWS, SETTINGS, WIDE_COLUMNS, Case
from pyspark.sql import SparkSession
from spark_shell import session

ROUNDS = 5
# A query that has taken this long in all is warm, and its noise is small beside it.
ENOUGH_SECONDS = 4
# Smaller costs are noise, and would make a ratio of any size.
FLOOR_NANOSECONDS = 3
PEERS = [route for route in ROUTES if route != "udfkit"]
HIVE = "org.apache.hadoop.hive.ql.udf"


@dataclass
class Timing:
    """Nanoseconds a row for the scan, and for each route's whole query."""

    scan: float
    whole: dict[str, float]

    def cost(self, route: str) -> float:
        return max(self.whole[route] - self.scan, FLOOR_NANOSECONDS)

    def ratio(self, peer: str) -> float:
        return self.cost(peer) / self.cost("udfkit")

    def whole_ratio(self, peer: str) -> float:
        return self.whole[peer] / self.whole["udfkit"]


def start(jar: Path) -> SparkSession:
    """Registers the functions as the README says: by the script beside the JAR."""
    settings = {
        "spark.sql.shuffle.partitions": "1",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": f"{Path('twins').resolve()}:{everyday.WOOTHEE_JAR}",
        # Java UDFs take a LocalDate much faster than a java.sql.Date.
        "spark.sql.datetime.java8API.enabled": "true",
    }
    # A heap that grows would charge its page faults to whichever side allocates.
    spark = session("local[1]", "-XX:+UseParallelGC -Xms4g -XX:+AlwaysPreTouch", settings)
    for library in (jar, everyday.JAR):
        script = library.with_suffix(".sql").read_text().replace("${hivevar:jar}", str(library))
        for line in script.splitlines():
            if line and not line.startswith("--"):
                spark.sql(line.removesuffix(";"))
    return spark


def prepare(spark: SparkSession) -> None:
    for table, rows in ROWS.items():
        if not Path(table, "_SUCCESS").exists():
            columns = COLUMNS + ("" if table == "many" else WIDE_COLUMNS)
            data = spark.sql(f"SELECT {columns} FROM range(0, {rows}, 1, 1)")
            data.write.mode("overwrite").parquet(table)
        spark.read.parquet(table).createTempView(table)
    for case in FUNCTIONS:
        spark.sql(f"CREATE TEMPORARY FUNCTION hive_{case.name} AS '{HIVE}.{case.hive_class}'")
    for name, text in everyday.TABLES.items():
        table = f"{name}_orders"
        if not Path(table, "_SUCCESS").exists():
            data = spark.read.csv(str(text), everyday.schema(), "\t", header=True, nullValue="\\N")
            data.coalesce(1).write.mode("overwrite").parquet(table)
        spark.read.parquet(table).createTempView(table)
    for call in everyday.CALLS:
        spark.sql(f"CREATE TEMPORARY FUNCTION hive_{call.name} AS '{call.hive_twin()}'")
    jvm: Any = spark._jvm
    jvm.Twins.register(spark._jsparkSession)
    jvm.EverydayTwins.register(spark._jsparkSession)


def seconds(spark: SparkSession, sql: str, writes: bool) -> float:
    query = spark.sql(sql)
    began = time.perf_counter()
    if writes:
        query.write.format("noop").mode("overwrite").save()
    else:
        query.collect()
    return time.perf_counter() - began


def check_answers(spark: SparkSession, case: Case) -> None:
    sample = case.sample()
    digest = f"count(*), sum(hash({'round(a, 3)' if case.is_inexact() else '*'}))"
    digests = {
        route: spark.sql(f"SELECT {digest} FROM ({sample.results(route)})").first()
        for route in case.routes()
    }
    if len(set(digests.values())) > 1:
        sys.exit(f"{case.name}: the routes disagree: {digests}")


def measure(spark: SparkSession, case: Case) -> Timing:
    check_answers(spark, case)
    queries = {"scan": case.scan()} | {route: case.query(route) for route in case.routes()}
    times: dict[str, list[float]] = {route: [] for route in queries}
    for turn in range(ROUNDS):
        for route, sql in queries.items():
            if turn < 2 or sum(times[route]) < ENOUGH_SECONDS:
                times[route].append(seconds(spark, sql, case.writes and route != "scan"))
    best = {route: min(taken) * 1e9 / case.rows() for route, taken in times.items()}
    return Timing(best.pop("scan"), best)


def print_row(label: str, costs: list[str], ratios: list[str], whole_ratios: list[str]) -> None:
    groups = ["".join(f"{cell:>9}" for cell in cells) for cells in (costs, ratios, whole_ratios)]
    print(f"{label:16}" + "  |".join(groups), flush=True)


def race(spark: SparkSession, title: str, cases: list[Case]) -> list[Timing]:
    print(f"\n{'':16}{'cost, ns a row':^45}  |{'ratio of costs':^27}  |{'ratio of queries':^27}")
    print_row(title, ["scan", *ROUTES], PEERS, PEERS)
    timings = []
    for case in cases:
        timing = measure(spark, case)
        timings.append(timing)
        ran = timing.whole
        print_row(
            case.name,
            [f"{timing.scan:.0f}"] + [f"{timing.cost(r):.0f}" if r in ran else "" for r in ROUTES],
            [f"{timing.ratio(peer):.2f}" if peer in ran else "" for peer in PEERS],
            [f"{timing.whole_ratio(peer):.2f}" if peer in ran else "" for peer in PEERS],
        )
    means = [
        [geomean([ratio(t, peer) for t in timings if peer in t.whole]) for peer in PEERS]
        for ratio in (Timing.ratio, Timing.whole_ratio)
    ]
    print_row("geometric mean", [""] * (1 + len(ROUTES)), *means)
    return timings


def race_everyday(spark: SparkSession, names: list[str]) -> None:
    """These are measured against the faster of the two Java routes, function by function."""
    ratios: list[float] = []
    whole_ratios: list[float] = []
    for table, cases in EVERYDAY.items():
        chosen = [case for case in cases if not names or table in names or case.name in names]
        if chosen:
            timings = race(spark, table, chosen)
            own = [min(timing.ratio("Hive"), timing.ratio("Java")) for timing in timings]
            print(f"against the faster: {geomean(own)}, and {min(own):.2f} at the least")
            ratios += own
            whole_ratios += [min(t.whole_ratio("Hive"), t.whole_ratio("Java")) for t in timings]
    if ratios:
        print(f"everyday, both tables: {geomean(ratios)}, whole queries {geomean(whole_ratios)}")


def geomean(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f}" if ratios else ""


def time_ten_rows(spark: SparkSession) -> None:
    """Medians of what a query costs whatever its size: planning it, and planning and running it."""
    print(f"\n{'ten rows, ms':16}{'planning':>18}{'whole query':>18}")
    print(f"{'':16}" + f"{'udfkit':>9}{'Java':>9}" * 2)
    for name in ("lower", "avg"):
        case = replace(NAMED[name], table="ten")
        planned: dict[str, list[float]] = {"udfkit": [], "Java": []}
        ran: dict[str, list[float]] = {"udfkit": [], "Java": []}
        for route in [*planned] * 60:
            began = time.perf_counter()
            query = spark.sql(case.results(route))
            query._jdf.queryExecution().executedPlan()
            planned[route].append(time.perf_counter() - began)
            query.collect()
            ran[route].append(time.perf_counter() - began)
        medians = [statistics.median(taken) for taken in (*planned.values(), *ran.values())]
        print(f"{name:16}" + "".join(f"{median * 1e3:9.1f}" for median in medians), flush=True)


def main(jar: Path, names: list[str]) -> None:
    spark = start(jar)
    prepare(spark)
    functions = [case for case in FUNCTIONS if not names or case.name in names]
    timings = race(spark, "function", functions) if functions else []
    race_everyday(spark, names)
    for setting, cases in SETTINGS.items():
        if not names or setting in names:
            race(spark, setting, cases)
    if not names or "ten" in names:
        time_ten_rows(spark)
    spark.stop()
    ratios = [timing.ratio("Hive") for timing in timings]
    print("\nratios", *(f"{ratio:.2f}" for ratio in ratios))
    print("geomean", geomean(ratios))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
