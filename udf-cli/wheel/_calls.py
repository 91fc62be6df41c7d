"""Calls a function on values, lists or columns, and gives the same kind back."""

import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal

from . import _expressions, _numpy, _pandas
from ._library import Function, native

PLAIN = frozenset([str, int, float, bool, bytes, list, tuple, dict, type(None)])

Kind = Literal[
    "value", "expression", "scalar", "array", "chunks", "polars", "numpy", "pandas", "other arrow"
]
CLASSES: list[tuple[Kind, str, str]] = [
    ("expression", "polars", "Expr"),
    ("scalar", "pyarrow", "Scalar"),
    ("array", "pyarrow", "Array"),
    ("chunks", "pyarrow", "ChunkedArray Table RecordBatch"),
    ("polars", "polars", "Series DataFrame"),
    ("numpy", "numpy", "ndarray"),
    ("pandas", "pandas", "Series Index DataFrame"),
    ("pandas", "pandas.api.extensions", "ExtensionArray"),
]


def caller(function: Function) -> Callable[..., Any]:
    rust = native.Function(function.sql_name)
    on_objects = rust.on_objects

    def call(*arguments: Any, **keywords: Any) -> Any:
        if keywords:
            arguments = function.in_order(arguments, keywords)
        for argument in arguments:
            if type(argument) not in PLAIN:
                return call_on_any(function, rust, arguments)
        return on_objects(arguments)

    return call


@lru_cache(256)
def kind_of_class(cls: type) -> Kind:
    """It imports nothing: a module that is not loaded has made no value."""
    for kind, module, names in CLASSES:
        loaded = sys.modules.get(module)
        if loaded and any(issubclass(cls, getattr(loaded, name)) for name in names.split()):
            return kind
    is_arrow = hasattr(cls, "__arrow_c_array__") or hasattr(cls, "__arrow_c_stream__")
    return "other arrow" if is_arrow else "value"


def call_on_any(function: Function, rust: "native.Function", arguments: tuple[Any, ...]) -> Any:
    # The result is of the kind of the first column, or else of the first Arrow scalar.
    model, model_kind = None, "value"
    kinds: list[Kind] = []
    for argument in arguments:
        kind = kind_of_class(argument.__class__)
        if kind == "expression":
            literal = sys.modules["polars"].lit
            values = (literal(it) if isinstance(it, str) else it for it in arguments)
            return _expressions.builder(function)(*values)
        if kind == "numpy" and argument.ndim == 0:
            kind = "value"
        if kind != "value" and model_kind in ("value", "scalar"):
            model, model_kind = argument, kind
        kinds.append(kind)
    if model is None:
        return rust.on_objects(to_native(rust, arguments, kinds))

    def run(arguments: tuple[Any, ...]) -> "native.Column":
        return rust.on_columns(to_native(rust, arguments, kinds), model_kind == "array")

    result = (
        _pandas.call(function.sql_name, run, arguments) if "pandas" in kinds else run(arguments)
    )
    if function.kind != "aggregate" and model_kind != "scalar":
        return like(model, model_kind, result)
    if model_kind in ("scalar", "array", "chunks"):
        return sys.modules["pyarrow"].array(result)[0]
    return result.to_list()[0]


def to_native(
    rust: "native.Function", arguments: tuple[Any, ...], kinds: list[Kind]
) -> tuple[Any, ...]:
    converted = []
    for place, argument in enumerate(arguments):
        kind = kinds[place]
        if kind == "value":
            converted.append(list(argument) if type(argument) is range else argument)
        elif kind == "scalar":
            one = sys.modules["pyarrow"].repeat(argument, 1)
            converted.append(native.Column.from_arrow(one, True))
        elif kind in ("numpy", "pandas"):
            to_column = _numpy.to_column if kind == "numpy" else _pandas.to_column
            converted.append(to_column(argument, partial(rust.column, place, len(arguments))))
        else:
            converted.append(native.Column.from_arrow(argument))
    return tuple(converted)


def like(model: Any, kind: str, result: "native.Column") -> Any:
    """The result as the kind of column that `model` is."""
    if kind == "array":
        return sys.modules["pyarrow"].array(result)
    if kind == "chunks":
        return _pandas.to_chunked(result)
    if kind == "polars":
        polars = sys.modules["polars"]
        first, *others = [polars.Series(chunk) for chunk in result.chunks()]
        whole = polars.concat([first, *others], rechunk=False) if others else first
        return whole.alias(getattr(model, "name", ""))
    if kind == "numpy":
        return _numpy.to_array(result)
    return _pandas.like(model, result) if kind == "pandas" else result
