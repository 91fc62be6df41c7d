"""Calls a function on values, lists or columns, and gives the same kind back."""

import sys
from collections.abc import Callable
from typing import Any

from . import _expressions, _numpy, _pandas
from ._library import Function, native

PLAIN = frozenset([str, int, float, bool, bytes, list, tuple, dict, type(None)])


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


def is_instance(value: object, module: str, *names: str) -> bool:
    """It imports nothing: a module that is not loaded has made no value."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, name)) for name in names)


def is_column(value: Any) -> bool:
    is_arrow = hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")
    return (
        is_arrow
        or is_instance(value, "pandas", "Series", "Index")
        or is_instance(value, "pandas.api.extensions", "ExtensionArray")
        or (is_instance(value, "numpy", "ndarray") and value.ndim > 0)
    )


def call_on_any(function: Function, rust: "native.Function", arguments: tuple[Any, ...]) -> Any:
    if any(is_instance(argument, "polars", "Expr") for argument in arguments):
        literal = sys.modules["polars"].lit
        values = (literal(it) if isinstance(it, str) else it for it in arguments)
        return _expressions.builder(function)(*values)
    columns = [argument for argument in arguments if is_column(argument)]
    scalars = [argument for argument in arguments if is_instance(argument, "pyarrow", "Scalar")]
    if not columns and not scalars:
        return rust.on_objects(tuple(list(it) if type(it) is range else it for it in arguments))
    model = (columns or scalars)[0]
    series = [column for column in columns if is_instance(column, "pandas", "Series")]
    _pandas.require_one_index(function.sql_name, series)

    def run(arguments: tuple[Any, ...]) -> "native.Column":
        converted = (to_native(rust, arguments, place) for place in range(len(arguments)))
        return rust.on_columns(tuple(converted), is_instance(model, "pyarrow", "Array"))

    result = _pandas.with_whole_floats(run, arguments) if series else run(arguments)
    if function.kind != "aggregate" and columns:
        return like(model, result)
    if is_instance(model, "pyarrow", "Array", "ChunkedArray", "Scalar"):
        return sys.modules["pyarrow"].array(result)[0]
    return result.to_list()[0]


def to_native(rust: "native.Function", arguments: tuple[Any, ...], place: int) -> Any:
    argument = arguments[place]

    def of_objects(values: list[Any]) -> "native.Column":
        return rust.column(values, place, len(arguments))

    if is_instance(argument, "pyarrow", "Scalar"):
        return native.Column.from_arrow(sys.modules["pyarrow"].repeat(argument, 1), True)
    if not is_column(argument):
        return list(argument) if type(argument) is range else argument
    if is_instance(argument, "numpy", "ndarray"):
        return _numpy.to_column(argument, of_objects)
    if type(argument).__module__.startswith("pandas") or is_instance(argument, "pandas", "Series"):
        return _pandas.to_column(argument, of_objects)
    return native.Column.from_arrow(argument)


def like(model: Any, result: "native.Column") -> Any:
    """The result as the kind of column that `model` is."""
    if is_instance(model, "pyarrow", "Array"):
        return sys.modules["pyarrow"].array(result)
    if is_instance(model, "pyarrow", "ChunkedArray", "Table", "RecordBatch"):
        return _pandas.to_chunked(result)
    if is_instance(model, "polars", "Series", "DataFrame"):
        polars = sys.modules["polars"]
        first, *others = [polars.Series(chunk) for chunk in result.chunks()]
        whole = polars.concat([first, *others], rechunk=False) if others else first
        return whole.alias(getattr(model, "name", ""))
    if is_instance(model, "numpy", "ndarray"):
        return _numpy.to_array(result)
    if type(model).__module__.startswith("pandas") or is_instance(model, "pandas", "Series"):
        return _pandas.like(model, result)
    return result
