"""The streaming query that wrote the folders in `checkpoints`, and restarts from them."""

from pathlib import Path
from typing import Any

from engines import Spark

# Batch 0 has the values 0 to 3. The timestamps span the hour that New York repeats.
CALLS = {
    "mean": "{rs}weighted_mean(double(value * 10), double(value + 1))",
    "tally": "{rs}tally(concat('w', value % 3))",
    "decimals": "{rs}collect_list(cast(value + 0.25 as decimal(6,2)))",
    "times": "{rs}collect_list(timestamp_seconds(1730608200 + value * 7200))",
    "structs": "{rs}collect_list(named_struct('n', value, 's', string(value)))",
}


def run_one_batch(engine: Spark, checkpoint: Path, calls: dict[str, str]) -> list[dict[str, Any]]:
    """Adds four rows to the groups in `checkpoint`, and returns each group's results."""
    columns = [f"{call} AS {name}" for name, call in calls.items()]
    groups: list[dict[str, Any]] = engine.python(f"""
        import json
        from pyspark.sql.functions import expr
        rows = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 4)
        rows = rows.option("numPartitions", 1).load()
        totals = rows.groupBy(expr("value % 2 AS k")).agg(*map(expr, {columns!r}))
        stream = totals.writeStream.format("memory").queryName("totals").outputMode("complete")
        stream = stream.option("checkpointLocation", {str(checkpoint)!r})
        stream.trigger(once=True).start().awaitTermination()
        result = list(map(json.loads, spark.sql("SELECT * FROM totals ORDER BY k").toJSON().collect()))
    """)
    return groups
