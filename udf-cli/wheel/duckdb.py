"""Adds the functions to a DuckDB connection."""

from threading import Lock
from typing import Any

from ._library import LIBRARY, NAME, native
from ._values import Error

__all__ = ["register"]

# The library reads the named calls from one place, as a database loads it.
_loading = Lock()


def register(connection: Any, *calls: str) -> None:
    """Loads the functions into the connection's database, which must allow unsigned extensions.

    DuckDB must know a result's type beforehand, and shows an aggregate no constants. So each of
    `calls` names the types and constants of a call that needs them, as in "top_k(VARCHAR, 3)".
    "top_k(DATE, 3) AS top_days" gives such a call a name, and "mean AS my_mean" a function.
    """

    def value(sql: str) -> Any:
        return connection.execute(sql).fetchall()[0][0]

    version = value("SELECT version()")
    if int(version.lstrip("v").split(".")[0]) < 2:
        raise Error(f"{NAME} needs DuckDB 2.0 or later, as {version} crashes on some aggregates")
    if not value("SELECT current_setting('allow_unsigned_extensions')"):
        raise Error(
            f"{NAME} is an unsigned extension, which this connection refuses. Open it with "
            'duckdb.connect(config={"allow_unsigned_extensions": True})'
        )
    with _loading:
        native.request_in_duckdb(";".join(calls))
        path = str(LIBRARY).replace("'", "''")
        connection.execute(f"LOAD '{path}'")
    loaded_calls, macros = value(f'SELECT udfkit."{NAME}_loaded"()')
    if not all(f";{call};" in f";{loaded_calls};" for call in calls):
        raise Error(
            f"this database has loaded {NAME} without those calls: connect anew to add them"
        )
    for macro in macros:
        connection.execute(f"CREATE OR REPLACE TEMPORARY MACRO {macro}")
