"""NumPy's arrays. Numbers and times cross as buffers, and the rest as Python's values."""

import re
import sys
from collections.abc import Callable
from typing import Any

from ._library import native

OfObjects = Callable[[list[Any]], "native.Column"]

# Arrow's type for each of NumPy's, as Rust prints it.
LAYOUTS = {
    "bool": "Boolean",
    **{f"int{bits}": f"Int{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"UInt{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"Float{bits}" for bits in (16, 32, 64)},
    **{f"datetime64[{unit}]": f"Timestamp({unit})" for unit in ("s", "ms", "ns")},
    "datetime64[us]": "Timestamp(µs)",
}
DTYPES = {layout: dtype for dtype, layout in LAYOUTS.items()}
ZONED = re.compile(r'(Timestamp\(\w+), "(.*)"\)')


def to_column(array: Any, of_objects: OfObjects) -> "native.Column":
    numpy = sys.modules["numpy"]
    is_masked = hasattr(array, "mask")
    if array.ndim != 1 or not has_layout(array.dtype):
        is_times = array.dtype.kind == "M" and not is_masked
        return of_objects(list(array) if is_times else array.tolist())
    values = numpy.asarray(array)
    missing = numpy.isnat(values) if values.dtype.kind == "M" else None
    if is_masked:
        missing = numpy.ma.getmaskarray(array) | (False if missing is None else missing)
    return from_buffers(values, missing)


def has_layout(dtype: Any) -> bool:
    return str(dtype) in LAYOUTS


def from_buffers(values: Any, missing: Any, zone: str | None = None) -> "native.Column":
    def as_bytes(array: Any) -> Any:
        return sys.modules["numpy"].ascontiguousarray(array).view("u1")

    layout = LAYOUTS[str(values.dtype)]
    layout = f'{layout[:-1]}, "{zone}")' if zone else layout
    flags = None if missing is None else as_bytes(missing)
    return native.Column.from_buffer(layout, as_bytes(values), flags)


def to_buffers(column: "native.Column") -> tuple[Any, Any, str | None] | None:
    """The values, which of them are NULL, and their zone. None if NumPy has no such type."""
    numpy, zoned = sys.modules["numpy"], ZONED.fullmatch(column.layout)
    dtype = DTYPES.get(f"{zoned[1]})" if zoned else column.layout)
    if dtype is None:
        return None
    values, missing = column.to_buffers()
    flags = None if missing is None else numpy.frombuffer(missing, bool)
    return numpy.frombuffer(values, dtype), flags, zoned[2] if zoned else None


def to_objects(column: "native.Column") -> Any:
    values = column.to_list()
    return sys.modules["numpy"].fromiter(values, object, len(values))


def to_array(column: "native.Column") -> Any:
    """NULLs among numbers or times give a masked array."""
    values, missing, _ = to_buffers(column) or (to_objects(column), None, None)
    return values if missing is None else sys.modules["numpy"].ma.masked_array(values, missing)
