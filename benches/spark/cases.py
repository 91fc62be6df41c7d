"""The tables, the functions and the queries that `race.py` times."""

from dataclasses import dataclass, replace

import everyday

ROWS = {"many": 4_000_000, "few": 1_000_000, "sample": 20_000, "ten": 10}
# Each route's prefix for a function's name.
ROUTES = {"udfkit": "rs_", "Hive": "hive_", "Java": "java_", "built-in": ""}
# Keys and lengths are hashed, so that the CPU cannot learn their branches.
COLUMNS = """
    pmod(xxhash64(id, 3), 100) AS k,
    xxhash64(id) % 1000000 AS n,
    xxhash64(id, 1) % 1000000 / 1000 AS x,
    initcap(substr(md5(string(id)), 1, 8 + pmod(hash(id, 4), 24))) AS s,
    substr(sha1(string(id)), 1, 8 + pmod(hash(id, 5), 24)) AS t,
    date_from_unix_date(int(pmod(xxhash64(id, 2), 20000))) AS d,
    sequence(int(id % 1000), int(id % 1000 + pmod(hash(id, 6), 8))) AS items"""
WIDE_COLUMNS = """,
    concat('https://shop', id % 997, '.example.com/item/', id, '?ref=', id % 13, '&q=', t) AS url,
    to_json(named_struct(
        'id', id, 'name', s, 'price', x, 'tags', array('new', t),
        'address', named_struct('city', concat('City ', id % 500), 'zip', id % 99999))) AS json"""


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    columns: str
    table: str
    hive_class: str
    # An aggregate that reads the results, which it calls `a` and `b`, so that nothing is written.
    reader: str = "sum(octet_length(a))"
    kind: str = "scalar"
    # What follows the table's name, and the share of its rows that then reach the function.
    clauses: str = ""
    share: float = 1
    keys: str = "k"
    writes: bool = False

    def routes(self) -> list[str]:
        """Spark has no table functions in Java."""
        return [route for route in ROUTES if route != "Java" or self.kind != "table"]

    def function(self, route: str) -> str:
        return ROUTES[route] + self.name

    def sample(self) -> "Case":
        """The same call on a few rows, for comparing answers."""
        return replace(self, table="sample")

    def is_inexact(self) -> bool:
        """The last digits of a sum depend on the order of its terms."""
        return self.kind == "aggregate"

    def rows(self) -> float:
        return ROWS[self.table] * self.share

    def results(self, route: str) -> str:
        call = f"{self.function(route)}({self.arguments})"
        source = f"FROM {self.table} {self.clauses}"
        if self.kind == "aggregate":
            return f"SELECT {call} AS a {source} GROUP BY {self.keys}"
        names = "(a, b)" if "(b)" in self.reader else "a"
        return f"SELECT {call} AS {names} {source}"

    def query(self, route: str) -> str:
        results = self.results(route)
        return results if self.writes else f"SELECT {self.reader} FROM ({results})"

    def scan(self) -> str:
        """Decodes the columns, and writes nothing."""
        counts = ", ".join(f"count({column})" for column in self.columns.split())
        return f"SELECT {counts} FROM {self.table} {self.clauses}"


class EverydayCase(Case):
    """A function that is no built-in, under its own name, on one of the everyday suite's tables."""

    def routes(self) -> list[str]:
        return [route for route in ROUTES if route != "built-in"]

    def function(self, route: str) -> str:
        return self.name if route == "udfkit" else super().function(route)

    def sample(self) -> Case:
        return self

    def is_inexact(self) -> bool:
        """Java's and the system's trigonometry differ in the last digit."""
        return self.name == "depot_km"

    def rows(self) -> float:
        return everyday.ROWS


def everyday_case(call: everyday.Call, table: str) -> Case:
    reader = {"string": Case.reader, "boolean": "sum(int(a))"}.get(call.result, SUM)
    return EverydayCase(call.name, call.arguments(), call.columns, table, call.hive_twin(), reader)


SUM = "sum(a)"
FUNCTIONS = [
    Case("abs", "n", "n", "many", "generic.GenericUDFAbs", SUM),
    Case("lower", "s", "s", "many", "generic.GenericUDFLower"),
    Case("concat", "s, t", "s t", "many", "generic.GenericUDFConcat"),
    Case("substr", "s, 3, 10", "s", "many", "UDFSubstr"),
    Case("year", "d", "d", "many", "UDFYear", SUM),
    Case("md5", "s", "s", "few", "UDFMd5"),
    Case("levenshtein", "s, t", "s t", "few", "generic.GenericUDFLevenshtein", SUM),
    Case("get_json_object", "json, '$.address.city'", "json", "few", "UDFJson"),
    Case("regexp_extract", "url, 'item/([0-9]+)', 1", "url", "few", "UDFRegExpExtract"),
    Case("parse_url", "url, 'HOST'", "url", "few", "UDFParseUrl"),
    Case("avg", "x", "k x", "many", "generic.GenericUDAFAverage", SUM, "aggregate"),
    Case("corr", "x, n", "k x n", "many", "generic.GenericUDAFCorrelation", SUM, "aggregate"),
    Case("explode", "items", "items", "few", "generic.GenericUDTFExplode", SUM, "table"),
    Case(
        "json_tuple",
        "json, 'name', 'id'",
        "json",
        "few",
        "generic.GenericUDTFJSONTuple",
        "sum(octet_length(a) + octet_length(b))",
        "table",
    ),
]
NAMED = {case.name: case for case in FUNCTIONS}

EVERYDAY = {
    name: [everyday_case(call, f"{name}_orders") for call in everyday.CALLS]
    for name in everyday.TABLES
}

ONE_OF_EACH_KIND = [NAMED[name] for name in ("year", "lower", "avg", "explode")]
JOIN = "JOIN (SELECT id AS key FROM range(0, 100, 2)) ON k = key"
SETTINGS = {
    "filter": [replace(case, clauses="WHERE k < 50", share=0.5) for case in ONE_OF_EACH_KIND],
    "join": [replace(case, clauses=JOIN, share=0.5) for case in ONE_OF_EACH_KIND],
    "written": [replace(NAMED[name], writes=True) for name in ("year", "lower")],
    "million": [replace(NAMED["avg"], columns="n x", keys="abs(n)")],
}
