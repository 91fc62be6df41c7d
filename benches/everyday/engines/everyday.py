"""The everyday functions and their two tables, for the suites that run in an engine."""

import os
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Only the JVM's suites have these. The Java twin calls this user-agent parser, and Rust its port.
JAR = Path(os.environ.get("EVERYDAY_JAR", ""))
WOOTHEE_JAR = Path(os.environ.get("WOOTHEE_JAR", ""))
TWINS = [HERE / "Bodies.java", HERE / "HiveTwins.java"]

# Tab-separated, with a header, and `\\N` for NULL.
TABLES = {name: Path(os.environ["EVERYDAY_TABLES"], f"{name}.tsv") for name in ("unique", "skewed")}
ROWS = 1_000_000
NUMBER_COLUMNS = {"id": "bigint", "amount": "double", "latitude": "double", "longitude": "double"}


@dataclass(frozen=True)
class Call:
    name: str
    columns: str
    result: str = "string"

    def arguments(self) -> str:
        return ", ".join(self.columns.split())

    def hive_twin(self) -> str:
        return "HiveTwins$" + self.name.title().replace("_", "")


CALLS = [
    Call("clean_email", "email"),
    Call("phone_digits", "phone"),
    Call("slug", "title"),
    Call("squeeze", "title"),
    Call("initials", "name"),
    Call("mask_card", "card"),
    Call("order_code", "region id"),
    Call("price_label", "amount"),
    Call("sorted_tags", "tags"),
    Call("url_host", "url"),
    Call("ip_number", "ip", "bigint"),
    Call("passes_luhn", "card", "boolean"),
    Call("price_band", "amount"),
    Call("depot_km", "latitude longitude", "double"),
    Call("order_number", "note"),
    Call("browser", "agent"),
]


def schema() -> str:
    with TABLES["unique"].open() as table:
        names = table.readline().split()
    return ", ".join(f"{name} {NUMBER_COLUMNS.get(name, 'string')}" for name in names)
