"""What the native library calls back for: the rarer types of value, exceptions and logging."""

import dataclasses
import logging
import sys
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)


class Error(Exception):
    """A call failed. `row` is the place of the row that it failed on, if there is one."""

    row: int | None = None


class ArgumentError(Error, TypeError):
    """A function does not take these arguments."""


Error.__module__ = ArgumentError.__module__ = __package__ or __name__


def exception(message: str, kind: str, row: int | None) -> Error:
    error = (ArgumentError if kind in ("WrongArguments", "NeedsConstant") else Error)(message)
    error.row = row
    return error


def log(name: str, level: int, message: str) -> None:
    logging.getLogger(name).log(level, "%s", message)


def simplify(value: Any) -> tuple[str, Any]:
    """A kind that the library knows with its plain form, or no kind and a simpler value."""
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return "", None
    if numpy and isinstance(value, numpy.datetime64):
        return "", _without_unit(value, numpy)
    if numpy and isinstance(value, numpy.generic | numpy.ndarray) and value.dtype.kind != "m":
        is_times = value.dtype.kind == "M"
        return "", list(value) if is_times else float(value) if _is_real(value) else value.tolist()
    if isinstance(value, datetime):
        return _ticks(value)
    if isinstance(value, date):
        return "date", (value - EPOCH.date()).days
    if isinstance(value, Decimal):
        # Spelling out a huge exponent would take all the memory.
        return "decimal", format(value, "f") if abs(value.adjusted()) < 100 else "too long"
    if isinstance(value, int):
        return ("", int(value)) if -(2**63) <= value < 2**63 else simplify(Decimal(value))
    return "", _plain(value)


def _is_real(value: Any) -> bool:
    return bool(value.dtype.kind == "f" and value.ndim == 0)


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, tuple):
        names = getattr(value, "_fields", [f"col{at + 1}" for at in range(len(value))])
        return dict(zip(names, value, strict=True))
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | set | frozenset):
        return list(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"SQL has no type for Python's {type(value).__name__}")


def _without_unit(time: Any, numpy: Any) -> Any:
    """NumPy gives a date or a datetime only for a unit that those can hold."""
    coarse = time if time.dtype == "M8[D]" else time.astype("M8[us]")
    if not numpy.isnat(time) and (coarse != time or isinstance(coarse.item(), int)):
        raise ValueError("a datetime cannot hold this time: pass it in a column")
    return coarse.item()


def _ticks(time: datetime) -> tuple[str, Any]:
    if getattr(time, "nanosecond", 0):
        raise ValueError("a datetime cannot hold nanoseconds: pass them in a column")
    micros = (datetime.combine(time.date(), time.time()) - EPOCH) // MICROSECOND
    offset = time.utcoffset()
    if time.tzinfo is None or offset is None:
        return "time", micros
    return "instant", (micros - offset // MICROSECOND, zone_name(time.tzinfo))


def zone_name(zone: tzinfo) -> str:
    """The zone as Arrow names it, or UTC if Arrow cannot."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    minutes, rest = divmod(zone.utcoffset(None) or timedelta(), timedelta(minutes=1))
    if name or rest or not minutes:
        return name or "UTC"
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def zone_of(name: str) -> tzinfo:
    is_offset = name.startswith(("+", "-"))
    fixed = datetime.strptime(name, "%z").tzinfo if is_offset else UTC if name == "UTC" else None
    return fixed or ZoneInfo(name)


def make_date(days: int) -> date:
    return EPOCH.date() + timedelta(days)


def make_time(nanos: int, zone: str | None) -> datetime:
    if nanos % 1000:
        raise ValueError("a datetime cannot hold the nanoseconds of a result")
    time = EPOCH + nanos // 1000 * MICROSECOND
    return time.replace(tzinfo=UTC).astimezone(zone_of(zone)) if zone else time
