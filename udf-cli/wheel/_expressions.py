"""Makes Polars expressions that call the library as a plugin."""

from collections.abc import Callable
from typing import Any

from ._library import LIBRARY, Function, native


def builder(function: Function) -> Callable[..., Any]:
    rust = native.Function(function.sql_name)

    def build(*arguments: Any, **keywords: Any) -> Any:
        import polars
        from polars.plugins import register_plugin_function

        if keywords:
            arguments = function.in_order(arguments, keywords)
        inputs, constants = [], list[Any]()
        for argument in arguments:
            if not isinstance(argument, str | polars.Expr | polars.Series):
                constants.append(argument)
            elif (value := _literal(argument, polars)) is not None:
                constants.append(native.Column.from_arrow(value))
            else:
                inputs.append(argument)
                constants.append(...)
        is_aggregate = function.kind == "aggregate"
        if not inputs:
            # Only the number of rows counts.
            is_per_row = is_aggregate or not function.is_pure
            rows = polars.int_range(polars.len()) if is_per_row else polars.lit(True)
            inputs.append(rows.alias(function.sql_name))
        description = rust.describe_for_polars(tuple(constants))
        return register_plugin_function(
            plugin_path=LIBRARY,
            function_name="udfkit",
            args=inputs,
            kwargs={"call": description},
            is_elementwise=function.is_pure and not is_aggregate,
            is_deterministic=function.is_pure or is_aggregate,
            returns_scalar=is_aggregate,
            use_abs_path=True,
        )

    return build


def _literal(argument: Any, polars: Any) -> Any:
    """The one value of `polars.lit(value)`, cast or not, as a Series."""
    if not isinstance(argument, polars.Expr):
        return None
    inner = argument
    while len(parts := inner.meta.pop()) == 1 and str(inner).startswith(f"{parts[0]}.strict_cast("):
        inner = parts[0]
    if not inner.meta.is_literal(allow_aliasing=True):
        return None
    values = polars.select(argument).to_series()
    return values.rechunk() if len(values) == 1 else None
