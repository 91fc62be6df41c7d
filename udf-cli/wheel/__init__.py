"""Rust functions for Python values, pyarrow, pandas, Polars, DuckDB and Spark."""

from . import _calls, _library, duckdb, polars, spark
from ._library import settings
from ._values import ArgumentError, Error

__version__ = _library.VERSION
__doc__ = _library.DOC or __doc__
__all__ = ["ArgumentError", "Error", "duckdb", "polars", "settings", "spark"]

# Last, as a function may have the name of one of Python's own.
_library.export(globals(), _calls.caller)
