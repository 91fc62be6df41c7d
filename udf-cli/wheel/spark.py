"""Adds the functions to a Spark session."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakSet

from ._library import CLASSES, FOLDER, NAME
from ._values import Error

__all__ = ["JAR", "register"]

JAR = FOLDER / f"{NAME}.jar"

_sessions_with_jar: WeakSet[Any] = WeakSet()


@cache
def _copy_of_jar() -> tuple[str, object]:
    """ADD JAR has no way to quote every path, so it gets a copy. That lasts as long as Python."""
    folder = TemporaryDirectory(prefix="udfkit-", ignore_cleanup_errors=True)
    return Path(shutil.copy(JAR, folder.name)).as_posix(), folder


def register(spark: Any, **names: str) -> None:
    """Creates a temporary function for each, in a classic session or through Spark Connect.

    A keyword renames one, as Spark refuses a built-in's name: `register(spark, mean="my_mean")`.
    """
    if unknown := names.keys() - CLASSES.keys():
        raise Error(f"{NAME} has no function {', '.join(sorted(unknown))}")
    if spark not in _sessions_with_jar:
        if type(spark).__module__.startswith("pyspark.sql.connect"):
            spark.addArtifact(JAR.as_uri())
        else:
            spark.sql(f'ADD JAR "{_copy_of_jar()[0]}"')
        _sessions_with_jar.add(spark)
    for name, java_class in CLASSES.items():
        quoted = names.get(name, name).replace("`", "``")
        spark.sql(f"CREATE OR REPLACE TEMPORARY FUNCTION `{quoted}` AS '{java_class}'")
