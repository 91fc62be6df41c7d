//! Type stubs, from which an editor shows each function's parameters, result and documentation.

use std::collections::BTreeSet;

use serde_json::Value;
use udfkit_core::{Form, Kind, Shape, Signature, SqlType};

use super::{Export, names};

/// Functions may have the names of Python's own types, so the stubs reach those by names with capitals.
const PACKAGE_HEAD: &str = "\
from builtins import bool as Bool, bytes as Bytes, dict as Dict, float as Float, int as Int, list as List, str as Str
from collections.abc import Mapping, MutableMapping, Sequence
from datetime import date as Date, datetime as DateTime
from decimal import Decimal
from typing import Any, Protocol, TypeVar, overload as Overload

from . import duckdb as duckdb, polars as polars, spark as spark
from ._values import ArgumentError as ArgumentError, Error as Error

__version__: Str
settings: MutableMapping[Str, Str]

class _Array(Protocol):
    def __array__(self) -> Any: ...

_Column = TypeVar(\"_Column\", bound=_Array)
";

const EXPRESSIONS_HEAD: &str = "\
from builtins import object as Object
from typing import overload as Overload

from polars import Expr
";

pub fn of_package(exports: &[Export]) -> String {
    file(PACKAGE_HEAD, exports, |export, signature| {
        let result = result_type(signature);
        let with = |column: &'static str| {
            parameters(signature, &|shape| {
                let value = format!("{} | None", python_type(shape, true));
                column.replace("VALUE", &value)
            })
        };
        if export.function.kind == Kind::Aggregate {
            return vec![(with("VALUE | Sequence[VALUE] | _Array"), result)];
        }
        let mut forms = vec![(with("VALUE"), result.clone())];
        if !signature.parameters.is_empty() {
            forms.push((with("VALUE | Sequence[VALUE]"), format!("List[{result}]")));
            forms.push((with("VALUE | Sequence[VALUE] | _Column"), "_Column".into()));
        }
        forms
    })
}

pub fn of_expressions(exports: &[Export]) -> String {
    file(EXPRESSIONS_HEAD, exports, |_, signature| {
        vec![(parameters(signature, &|_| "Object".into()), "Expr".into())]
    })
}

/// `forms` gives the parameters and the result of each way to call one signature.
fn file(
    head: &str,
    exports: &[Export],
    forms: impl Fn(&Export, &Signature) -> Vec<(String, String)>,
) -> String {
    let mut text = head.to_owned();
    for export in exports.iter().filter(|export| names::is_identifier(&export.python_name)) {
        let by_signature: Vec<_> =
            export.function.signatures.iter().map(|signature| forms(export, signature)).collect();
        // The first form that fits is taken, so single values come before lists, and those before columns.
        let mut all: Vec<_> = (0..3)
            .flat_map(|form| by_signature.iter().filter_map(move |forms| forms.get(form)))
            .collect();
        let mut seen = BTreeSet::new();
        all.retain(|(parameters, _)| seen.insert(parameters));
        // Python reads a JSON string as the same text.
        let (name, docstring) = (&export.python_name, Value::from(&*export.docstring));
        let decorator = if all.len() > 1 { "@Overload\n" } else { "" };
        for (parameters, result) in all {
            text +=
                &format!("\n{decorator}def {name}({parameters}) -> {result}:\n    {docstring}\n");
        }
    }
    text
}

fn parameters(signature: &Signature, ty: &dyn Fn(&Shape) -> String) -> String {
    let mut seen = BTreeSet::new();
    let parameters = signature.parameters.iter().enumerate().map(|(at, parameter)| {
        let name = Some(names::parameter(&parameter.name))
            .filter(|name| names::is_identifier(name) && seen.insert(name.clone()));
        let name = name.unwrap_or_else(|| format!("argument{}", at + 1));
        format!("{}{name}: {}", if parameter.is_variadic { "*" } else { "" }, ty(&parameter.shape))
    });
    parameters.collect::<Vec<_>>().join(", ")
}

fn result_type(signature: &Signature) -> String {
    match &signature.result.form {
        _ if !signature.gives_rows => format!("{} | None", python_type(&signature.result, false)),
        Form::Struct(columns) if let [(_, only)] = &columns[..] => {
            format!("List[{}]", element_type(only, false))
        }
        _ => "List[Any]".into(),
    }
}

fn element_type(shape: &Shape, is_argument: bool) -> String {
    python_type(shape, is_argument) + if shape.nullable || is_argument { " | None" } else { "" }
}

fn python_type(shape: &Shape, is_argument: bool) -> String {
    let (list, dict) = if is_argument { ("Sequence", "Mapping") } else { ("List", "Dict") };
    match &shape.form {
        Form::Exact(SqlType::Boolean) => "Bool",
        Form::Exact(ty) if ty.is_integer() => "Int",
        Form::Exact(SqlType::Float | SqlType::Double) => "Float",
        Form::Exact(SqlType::Binary) => "Bytes",
        Form::Exact(SqlType::Date) => "Date",
        Form::Exact(SqlType::Timestamp) | Form::Instant => "DateTime",
        Form::Decimal if is_argument => "Decimal | Int",
        Form::Decimal => "Decimal",
        Form::Text => "Str",
        Form::Array(element) => return format!("{list}[{}]", element_type(element, is_argument)),
        Form::Map(entry) => {
            return format!(
                "{dict}[{}, {}]",
                python_type(&entry[0], is_argument),
                element_type(&entry[1], is_argument)
            );
        }
        Form::Struct(_) | Form::AnyStruct if !is_argument => "Dict[Str, Any]",
        _ => "Any",
    }
    .into()
}
