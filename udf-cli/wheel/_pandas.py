"""pandas' columns, with or without pyarrow. Whatever pandas calls missing is NULL."""

import sys
from collections.abc import Callable
from typing import Any

from . import _numpy
from ._library import native
from ._values import ArgumentError, zone_name, zone_of


def call(
    function: str, run: Callable[[tuple[Any, ...]], "native.Column"], arguments: tuple[Any, ...]
) -> "native.Column":
    """pandas makes floats of integers that have gaps. Where floats do not fit, they turn back."""
    if len(arguments) > 1:
        indexes = [it.index for it in arguments if isinstance(it, sys.modules["pandas"].Series)]
        if not all(other.equals(indexes[0]) for other in indexes[1:]):
            raise ArgumentError(f"{function}: the Series have different indexes: align them first")
    try:
        return run(arguments)
    except ArgumentError:
        restored = tuple(_as_integers(argument) for argument in arguments)
        if all(new is old for new, old in zip(restored, arguments, strict=True)):
            raise
    return run(restored)


def _as_integers(argument: Any) -> Any:
    is_floats = isinstance(argument, sys.modules["pandas"].Series) and argument.dtype == "float64"
    if not is_floats or not argument.hasnans:
        return argument
    known = argument.dropna()
    return (
        argument.astype("Int64") if ((known % 1 == 0) & (known.abs() < 2**53)).all() else argument
    )


def to_column(column: Any, of_objects: _numpy.OfObjects) -> "native.Column":
    pandas = sys.modules["pandas"]
    if isinstance(column, pandas.DataFrame):
        return native.Column.from_arrow(column.reset_index(drop=True))
    array, dtype = getattr(column, "array", column), column.dtype
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        return native.Column.from_arrow(array.__arrow_array__())
    if isinstance(dtype, pandas.CategoricalDtype) and "pyarrow" in sys.modules:
        return native.Column.from_arrow(sys.modules["pyarrow"].array(array))
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _numpy.from_buffers(
            array.tz_convert(None).to_numpy(), array.isna(), zone_name(dtype.tz)
        )
    if _numpy.has_layout(dtype):
        return _numpy.from_buffers(array.to_numpy(), array.isna() if dtype.kind in "fM" else None)
    if _numpy.has_layout(getattr(dtype, "numpy_dtype", None)):
        return _numpy.from_buffers(array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna())
    objects = array.astype(object, copy=True)
    objects = objects.to_numpy() if hasattr(objects, "to_numpy") else objects
    objects[array.isna()] = None
    return of_objects(objects.tolist())


def to_chunked(column: "native.Column", ty: Any = None) -> Any:
    pyarrow = sys.modules["pyarrow"]
    return pyarrow.chunked_array([pyarrow.array(chunk, ty) for chunk in column.chunks()])


def like(model: Any, column: "native.Column") -> Any:
    pandas = sys.modules["pandas"]
    values = _values_like(model, column, pandas)
    if isinstance(model, pandas.Index):
        return pandas.Index(values, name=model.name, dtype=values.dtype, tupleize_cols=False)
    if not isinstance(model, pandas.Series | pandas.DataFrame):
        return pandas.array(values, dtype=values.dtype, copy=False)
    name = model.name if isinstance(model, pandas.Series) else None
    return pandas.Series(values, index=model.index, name=name, dtype=values.dtype, copy=False)


def _values_like(model: Any, column: "native.Column", pandas: Any) -> Any:
    if isinstance(getattr(model, "dtype", None), pandas.ArrowDtype):
        return pandas.arrays.ArrowExtensionArray(to_chunked(column))
    if column.layout in ("Utf8", "Utf8View"):
        dtype = pandas.api.types.pandas_dtype("str")
        if getattr(dtype, "storage", None) == "pyarrow":
            strings = to_chunked(column, sys.modules["pyarrow"].large_string())
            return dtype.construct_array_type()(strings, dtype=dtype)
        if isinstance(dtype, pandas.StringDtype):
            return pandas.array(column.to_list(), dtype=dtype)
    values, missing, zone = _numpy.to_buffers(column) or (_numpy.to_objects(column), None, None)
    if missing is not None and values.dtype.kind in "ib":
        is_boolean = values.dtype.kind == "b"
        masked = pandas.arrays.BooleanArray if is_boolean else pandas.arrays.IntegerArray
        return masked(values, missing)
    if missing is not None:
        values[missing] = "NaT" if values.dtype.kind == "M" else float("nan")
    return pandas.array(values).tz_localize("UTC").tz_convert(zone_of(zone)) if zone else values
