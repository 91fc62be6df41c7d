"""Runs inside Spark's driver, and tells what a query gave and which batches gave it."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pyspark.sql import SparkSession


def operators(plan: Any) -> Iterator[Any]:
    """Every operator of an executed plan, through adaptive execution's stages."""
    yield plan
    name = plan.nodeName()
    if name == "AdaptiveSparkPlan":
        yield from operators(plan.executedPlan())
    elif name.endswith("QueryStage"):
        yield from operators(plan.plan())
    else:
        children = plan.children()
        for index in range(children.size()):
            yield from operators(children.apply(index))


def run(spark: SparkSession, sql: str, settings: dict[str, str]) -> dict[str, Any]:
    """The digest of the rows in any order, or the error; and each batch operator's metrics, summed."""
    for key, value in settings.items():
        spark.conf.set(key, value)
    try:
        # A query that does not analyse is the test's own mistake, and fails it.
        query = spark.sql(sql)
        try:
            rows = sorted(map(repr, query.collect()))
        except Exception as failure:  # noqa: BLE001 - The test judges it.
            return {"failure": str(failure)}
    finally:
        for key in settings:
            spark.conf.unset(key)
    metrics: Counter[str] = Counter()
    for operator in operators(query._jdf.queryExecution().executedPlan()):
        name = operator.nodeName()
        if name.startswith("RustBatch"):
            is_scan = operator.children().apply(0).nodeName() == "ColumnarToRow"
            batches = operator.longMetric("numBatches").value()
            metrics[f"{name} over {'a scan' if is_scan else 'rows'}"] += batches
            metrics["batches"] += batches
            metrics["failed rows"] += operator.longMetric("numFailedRows").value()
            metrics[f"rows from {name}"] += operator.longMetric("numOutputRows").value()
    digest = hashlib.sha256("\n".join(rows).encode()).hexdigest()
    return {"rows": [len(rows), digest, rows[:2]], "metrics": metrics}
