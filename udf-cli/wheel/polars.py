"""The functions as Polars expressions. A string names a column, and another value is a constant."""

from . import _expressions, _library

__all__: list[str] = []

_library.export(globals(), _expressions.builder)
