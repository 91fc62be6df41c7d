"""Runs Spark in the current folder: each line of stdin is a request, each of stdout its answer."""

import json
import os
import shutil
import sys
import textwrap
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql.types import MapType


def session(master: str, java_options: str, settings: dict[str, str]) -> SparkSession:
    """Starts Spark on the loopback, writing under the current folder alone."""
    # A local cluster works inside SPARK_HOME, so that is a folder of our own.
    installed, home = Path(pyspark.__file__).parent, Path("spark-home").resolve()
    if not home.exists():
        shutil.copytree(installed / "bin", home / "bin")
        for name in ("jars", "python"):
            (home / name).symlink_to(installed / name)
        (home / "conf").mkdir()
        shutil.copy(Path(__file__).with_name("log4j2.properties"), home / "conf")
        (home / "RELEASE").touch()
    os.environ.update(SPARK_HOME=str(home), SPARK_LOCAL_IP="127.0.0.1", TZ="UTC")
    os.environ.update(SPARK_LOCAL_HOSTNAME="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    time.tzset()
    defaults = {
        "spark.sql.catalogImplementation": "hive",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.extraJavaOptions": java_options,
        "spark.executor.extraJavaOptions": java_options,
    }
    return SparkSession.builder.master(master).config(map={**defaults, **settings}).getOrCreate()


def spell(value: Any, nested: bool = False) -> str | None:
    """Spells a value as Hive does, but for the digits of numbers."""
    match value:
        case None:
            return "null" if nested else None
        case bool():
            return str(value).lower()
        case float():
            return json.dumps(value)
        case int():
            return str(value)
        case Decimal():
            return f"{value:f}"
        case bytes() | bytearray():
            return value.decode(errors="replace") if nested else value.hex()
        case Row():
            fields = zip(value.__fields__, value, strict=True)
            return "{" + ",".join(f'"{name}":{spell(v, True)}' for name, v in fields) + "}"
        case list():
            return "[" + ",".join(str(spell(item, True)) for item in value) + "]"
        case dict():
            entries = (f"{spell(k, True)}:{spell(v, True)}" for k, v in value.items())
            return "{" + ",".join(entries) + "}"
        case datetime():
            value = value.isoformat(" ", "microseconds").rstrip("0").rstrip(".")
        case date():
            value = value.isoformat()
    return json.dumps(value, ensure_ascii=False) if nested else str(value)


def collect(result: DataFrame) -> list[list[Any]]:
    """A map would lose its order on the way to Python, so it travels as its entries."""
    is_map = [isinstance(field.dataType, MapType) for field in result.schema]
    if not any(is_map):
        return [list(row) for row in result.collect()]
    columns = [f"map_entries(c{i})" if m else f"c{i}" for i, m in enumerate(is_map)]
    rows = result.toDF(*(f"c{i}" for i in range(len(is_map)))).selectExpr(*columns).collect()
    return [
        [dict(v) if m and v is not None else v for v, m in zip(row, is_map, strict=True)]
        for row in rows
    ]


def answer_sql(spark: SparkSession, sql: str) -> dict[str, Any]:
    result = spark.sql(sql)
    rows = [] if sql.upper().startswith("SET ") else collect(result)
    return {
        "types": [field.dataType.simpleString() for field in result.schema],
        "rows": [[spell(value) for value in row] for row in rows],
    }


def answer_python(spark: SparkSession, code: str) -> dict[str, Any]:
    variables: dict[str, Any] = {"spark": spark, "result": None}
    exec(textwrap.dedent(code), variables)  # noqa: S102 - The tests wrote it.
    return {"result": variables["result"]}


def main(master: str, java_options: str, more_settings: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    settings = {
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.ansi.enabled": "false",
        "spark.sql.pyspark.jvmStacktrace.enabled": "true",
        "spark.sql.mapKeyDedupPolicy": "LAST_WIN",
    }
    spark = session(master, java_options, settings | json.loads(more_settings))
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if isinstance(request, str):
                answer = answer_sql(spark, request)
            else:
                answer = answer_python(spark, request["python"])
        except Exception as failure:  # noqa: BLE001 - The test judges it.
            answer = {"error": str(failure)}
        print(json.dumps(answer, default=str), file=answers, flush=True)
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
