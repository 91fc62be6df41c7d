"""Times the calls that `benches/run sweep --export` wrote, each once.

Usage: sweep.py JAR FOLDER, in a scratch folder. A query takes tens of milliseconds to start, so
only the table of a million rows is read, and a smaller one for a group to each row.
"""

import sys
from pathlib import Path

from pyspark.errors import PySparkException
from race import seconds, start


def main(jar: Path, folder: Path) -> None:
    spark = start(jar)
    for table in ("plain", "million"):
        spark.read.parquet(str(folder / f"{table}.parquet")).createTempView(table)
    for line in (folder / "calls.tsv").read_text().splitlines():
        function, _, table, arguments, key = line.split("\t")
        if not function.isidentifier() or table != ("plain" if key == "id" else "million"):
            continue
        sql = f"SELECT rs_{function}({arguments}) FROM {table}"
        sql += f" GROUP BY {key}" if key else ""
        try:
            print(f"{seconds(spark, sql, writes=True) * 1e3:10.0f} ms  {sql}", flush=True)
        except PySparkException as failure:
            print(f"    failed     {sql}: {str(failure).splitlines()[0]:.200}", flush=True)
    spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
