"""Rust functions for Python values, pyarrow, pandas, Polars, DuckDB and Spark."""

from . import _calls, _library
from . import duckdb as duckdb
from . import polars as polars
from . import spark as spark
from ._library import settings as settings
from ._values import ArgumentError, Error

__version__ = _library.VERSION
__doc__ = _library.DOC or __doc__
# `import *` leaves out the engines' modules, which would hide a notebook's own `spark` or `duckdb`.
__all__ = ["ArgumentError", "Error"]

# Last, as a function may have the name of one of Python's own.
_library.export(globals(), _calls.caller)
