"""Each engine's ways to run one function over a table: ours, in Python, and as its own expression."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import bodies
import duckdb
import everyday_functions as ours
import pandas
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from everyday import NUMBER_COLUMNS, Call

# Takes what the host's `load` has made of a table.
Way = Callable[[Any], Any]

ARROW_TYPES = {"string": "string", "bigint": "int64", "double": "double", "boolean": "bool"}


@dataclass
class Race:
    udfkit: Way
    # The fastest counts.
    python: list[Way]
    native: Way | None
    # What the query takes without a function.
    scan: Way | None = None


def over_lists(call: Call) -> Callable[..., list[Any]]:
    body = getattr(bodies, call.name)
    if " " not in call.columns:
        return lambda values: [None if x is None else body(x) for x in values]
    return lambda left, right: [
        None if x is None or y is None else body(x, y) for x, y in zip(left, right, strict=True)
    ]


def over_arrays(call: Call) -> Callable[..., Any]:
    each, ty = over_lists(call), pa.type_for_alias(ARROW_TYPES[call.result])

    def to_list(array: Any) -> Any:
        is_text = pa.types.is_string(array.type)
        return array.to_numpy(zero_copy_only=False).tolist() if is_text else array.to_pylist()

    if " " not in call.columns:
        return lambda values: pa.array(each(to_list(values)), ty)
    return lambda left, right: pa.array(each(to_list(left), to_list(right)), ty)


class Arrow:
    NATIVE: ClassVar[dict[str, Way]] = {
        "clean_email": lambda it: pc.utf8_lower(pc.utf8_trim_whitespace(it[0])),
        "phone_digits": lambda it: pc.replace_substring_regex(it[0], "[^0-9]+", ""),
    }

    def load(self, table: Any) -> Any:
        return [column.chunk(0) for column in table.combine_chunks().columns]

    def race(self, call: Call) -> Race:
        function, python = getattr(ours, call.name), over_arrays(call)
        return Race(lambda it: function(*it), [lambda it: python(*it)], self.NATIVE.get(call.name))

    def answers(self, call: Call, loaded: Any) -> Any:
        return self.race(call).udfkit(loaded).to_pylist()


class Pandas:
    NATIVE: ClassVar[dict[str, Way]] = {
        "clean_email": lambda it: it[0].str.strip().str.lower(),
        "phone_digits": lambda it: it[0].str.replace("[^0-9]+", "", regex=True),
    }

    def load(self, table: Any) -> Any:
        frame = table.to_pandas(types_mapper={pa.int64(): pandas.Int64Dtype()}.get)
        return [frame[name] for name in frame]

    def race(self, call: Call) -> Race:
        function, body, each = (
            getattr(ours, call.name),
            getattr(bodies, call.name),
            over_lists(call),
        )

        def by_lists(columns: list[Any]) -> Any:
            lists = [column.to_numpy(object, na_value=None).tolist() for column in columns]
            return pandas.Series(each(*lists), index=columns[0].index)

        by_map = [] if " " in call.columns else [lambda it: it[0].map(body, na_action="ignore")]
        return Race(lambda it: function(*it), [by_lists, *by_map], self.NATIVE.get(call.name))

    def answers(self, call: Call, loaded: Any) -> Any:
        return self.race(call).udfkit(loaded).to_numpy(object, na_value=None).tolist()


class Polars:
    NATIVE: ClassVar[dict[str, Any]] = {
        "clean_email": pl.col("email").str.strip_chars().str.to_lowercase(),
        "phone_digits": pl.col("phone").str.replace_all("[^0-9]+", ""),
        "slug": pl.col("title").str.replace_all("[^A-Za-z0-9]", "-").str.to_lowercase(),
        "mask_card": pl.col("card").str.tail(4).str.pad_start(pl.col("card").str.len_chars(), "*"),
        "order_code": pl.concat_str(pl.col("region").str.to_uppercase(), "id", separator="-"),
        "order_number": pl.col("note").str.extract(bodies.ORDER.pattern),
    }

    def load(self, table: Any) -> Any:
        return pl.from_arrow(table)

    def race(self, call: Call) -> Race:
        names, each = call.columns.split(), over_lists(call)
        ty = {"string": pl.String, "bigint": pl.Int64, "double": pl.Float64, "boolean": pl.Boolean}

        def by_lists(columns: Any) -> Any:
            return pl.Series(each(*(it.to_list() for it in columns)), dtype=ty[call.result])

        function, native = getattr(ours.polars, call.name), self.NATIVE.get(call.name)
        return Race(
            lambda frame: frame.select(function(*names)),
            [lambda frame: frame.select(pl.map_batches(names, by_lists, ty[call.result]))],
            None if native is None else lambda frame: frame.select(native),
        )

    def answers(self, call: Call, loaded: Any) -> Any:
        return self.race(call).udfkit(loaded).to_series().to_list()


class Duckdb:
    NATIVE: ClassVar[dict[str, str]] = {
        "clean_email": "lower(trim(email))",
        "phone_digits": "regexp_replace(phone, '[^0-9]+', '', 'g')",
        "slug": "lower(regexp_replace(title, '[^A-Za-z0-9]', '-', 'g'))",
        "mask_card": "lpad(right(card, 4), length(card)::INT, '*')",
        "order_code": "upper(region) || '-' || id",
        "order_number": f"nullif(regexp_extract(note, '{bodies.ORDER.pattern}', 1), '')",
    }

    def __init__(self) -> None:
        self.con = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 1})
        ours.duckdb.register(self.con)
        self.tables = 0
        self.functions: set[str] = set()

    def load(self, table: Any) -> Any:
        self.tables = (self.tables + 1) % 32
        self.con.register("source", table)
        self.con.execute(f"CREATE OR REPLACE TABLE t{self.tables} AS FROM source")
        self.con.unregister("source")
        return f"t{self.tables}"

    def race(self, call: Call) -> Race:
        types = [NUMBER_COLUMNS.get(it, "string") for it in call.columns.split()]
        if call.name not in self.functions:
            self.functions.add(call.name)
            for kind, body in (("arrow", over_arrays(call)), ("native", self._row_wise(call))):
                name = f"{kind}_{call.name}"
                self.con.create_function(
                    name, body, types, call.result, type=kind, null_handling="special"
                )

        def query(*selected: str) -> Way:
            # Every result is read, and none is handed to Python.
            sql = ", ".join(f"bit_xor(hash({it}))" for it in selected)
            return lambda table: self.con.execute(f"SELECT {sql} FROM {table}").fetchall()

        def of(prefix: str) -> Way:
            return query(f"{prefix}{call.name}({call.arguments()})")

        native = query(self.NATIVE[call.name]) if call.name in self.NATIVE else None
        return Race(of(""), [of("arrow_"), of("native_")], native, query(*call.columns.split()))

    def answers(self, call: Call, table: str) -> Any:
        sql = f"SELECT {call.name}({call.arguments()}) FROM {table}"
        return [value for (value,) in self.con.execute(sql).fetchall()]

    def _row_wise(self, call: Call) -> Callable[..., Any]:
        body = getattr(bodies, call.name)
        if " " not in call.columns:
            return lambda x: None if x is None else body(x)
        return lambda x, y: None if x is None or y is None else body(x, y)


HOSTS = {"pyarrow": Arrow, "pandas": Pandas, "Polars": Polars, "DuckDB": Duckdb}
