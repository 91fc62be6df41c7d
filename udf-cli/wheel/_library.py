"""Loads the native library, and describes its functions."""

import json
import logging
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec
from inspect import Parameter, Signature
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import _values

FOLDER = Path(__file__).resolve().parent
NAME = FOLDER.name
# DuckDB loads only a file of this name. Python and Polars load the same one.
LIBRARY = FOLDER / f"{NAME}.duckdb_extension"

_description = json.loads((FOLDER / "_library.json").read_text(encoding="utf-8"))
VERSION: str = _description["version"]
DOC: str = _description["doc"]
# The Java class of each SQL name.
CLASSES: dict[str, str] = _description["classes"]


def _load() -> ModuleType:
    loader = ExtensionFileLoader(f"{__package__}._native", str(LIBRARY))
    module = module_from_spec(ModuleSpec(loader.name, loader, origin=loader.path))
    loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from . import _native as native
else:
    native = _load()

__all__ = ["native"]


class Settings(MutableMapping[str, str]):
    """What `call.config` reads in Python, Polars and DuckDB."""

    def __init__(self) -> None:
        self._replace({})

    def _replace(self, entries: dict[str, str]) -> None:
        native.configure(entries, [FOLDER / "resources"])
        self._entries = entries

    def __setitem__(self, key: str, value: object) -> None:
        text = str(value).lower() if isinstance(value, bool) else str(value)
        self._replace({**self._entries, key: text})

    def __delitem__(self, key: str) -> None:
        entries = dict(self._entries)
        del entries[key]
        self._replace(entries)

    def __getitem__(self, key: str) -> str:
        return self._entries[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(self._entries)


native.start(_values, logging.getLogger(NAME))
settings = Settings()


@dataclass(frozen=True)
class Function:
    name: str
    sql_name: str
    kind: str
    is_pure: bool
    is_variadic: bool
    doc: str
    # For each overload, the names that may be keywords.
    parameters: list[list[str]]

    def in_order(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        """The arguments, and then the keywords' values in the order of their parameters."""
        later = {tuple(names[len(arguments) :]) for names in self.parameters}
        orders = [names for names in later if sorted(names) == sorted(keywords)]
        if len(orders) != 1:
            choices = " or ".join(f"({', '.join(names)})" for names in self.parameters)
            raise _values.ArgumentError(
                f"{self.sql_name}: the keywords {', '.join(keywords)} do not complete "
                f"exactly one of {choices}"
            )
        return (*arguments, *(keywords[name] for name in orders[0]))


def export(module: dict[str, Any], make: Callable[[Function], Callable[..., Any]]) -> None:
    """Gives a module what `make` makes of each function."""
    for function in (Function(**fields) for fields in _description["functions"]):
        made: Any = make(function)
        made.__name__ = made.__qualname__ = function.name
        made.__module__, made.__doc__ = module["__name__"], function.doc
        names, *others = function.parameters
        if not others and not function.is_variadic and len(set(names)) == len(names):
            kind = Parameter.POSITIONAL_OR_KEYWORD
            made.__signature__ = Signature([Parameter(n, kind) for n in names if n.isidentifier()])
        module[function.name] = made
        module["__all__"].append(function.name)
