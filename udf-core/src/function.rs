//! What a host knows of a function, linked or loaded, and what binding it gives.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::bail;
use crate::types::join;
use crate::{AggregateKernel, Column, Context, Result, ScalarKernel, SqlType, TableKernel};

/// A SQL function, with all its overloads.
///
/// [`ScalarKernel`] has an example.
pub trait Function: Send + Sync {
    /// Its names, signatures and documentation.
    fn info(&self) -> &FunctionInfo;

    /// Picks the overload for a call site by Hive's rules, and plans the conversions.
    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound>;
}

/// The three kinds of function.
///
/// [`Registry`](crate::Registry) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// One value for each row: `#[udf]`.
    Scalar,
    /// One value for each group: `#[udaf]`.
    Aggregate,
    /// Any number of rows for each row: `#[udtf]`.
    Table,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Scalar => "scalar",
            Self::Aggregate => "aggregate",
            Self::Table => "table",
        })
    }
}

/// A function's names, signatures and documentation.
///
/// [`Registry`](crate::Registry) has an example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionInfo {
    /// The SQL name, in lower case.
    pub name: String,
    /// Other SQL names, in lower case.
    pub aliases: Vec<String>,
    /// The Java class name, where the author gave one.
    pub class: Option<String>,
    /// Scalar, aggregate or table.
    pub kind: Kind,
    /// The doc comment, in Markdown.
    pub doc: String,
    /// One for each overload.
    pub signatures: Vec<Signature>,
    /// Whether the same arguments may give another result: `volatile`, or a scalar with `&mut self`.
    pub volatile: bool,
    /// Whether it is one of Hive's built-ins, which a user's function shadows.
    pub builtin: bool,
    /// The Rust path of the item that declares it.
    pub origin: String,
}

impl FunctionInfo {
    /// The doc comment's first paragraph, on one line.
    pub fn summary(&self) -> String {
        join(
            self.doc
                .lines()
                .map(str::trim)
                .take_while(|line| !line.is_empty() && !line.starts_with("```")),
            " ",
        )
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }
}

/// One overload, for people. It prints as `(zip int, weight double) -> double`.
///
/// [`Registry`](crate::Registry) has an example.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// Each parameter's name and type. A type may be a variable such as `T`, or `any`.
    pub parameters: Vec<(String, String)>,
    /// Whether the last parameter takes any number of arguments.
    pub variadic: bool,
    /// The result's type, or a table function's columns.
    pub result: String,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters =
            join(self.parameters.iter().map(|(name, ty)| format!("{name} {ty}")), ", ");
        write!(f, "({parameters}{}) -> {}", if self.variadic { "..." } else { "" }, self.result)
    }
}

/// What is known of an argument when a call is bound.
///
/// [`ScalarKernel`] has an example.
#[derive(Clone, Debug)]
pub struct Argument {
    /// Its type.
    pub ty: SqlType,
    /// Its one value, if it is a constant.
    pub constant: Option<Column>,
    /// Its SQL text, for EXPLAIN. It may be empty.
    pub text: String,
}

impl Argument {
    /// An argument that varies by row.
    pub fn column(ty: SqlType) -> Self {
        Self { ty, constant: None, text: String::new() }
    }

    /// A constant, from a column of one row.
    pub fn constant(value: Column) -> Self {
        Self { ty: value.sql_type().clone(), constant: Some(value), text: String::new() }
    }
}

/// What binding decided.
///
/// [`ScalarKernel`] has an example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The chosen overload, with the function's name.
    pub signature: String,
    /// The arguments' types after conversion.
    pub parameter_types: Vec<SqlType>,
    /// The result's type. A table function's is a struct of its columns.
    pub result_type: SqlType,
    /// The type of an aggregate's partial state.
    pub state_type: Option<SqlType>,
    /// Which arguments the function asks for row by row.
    pub lazy: Vec<bool>,
    /// Which arguments may be NULL in a row for which the function is called.
    pub sees_null: Vec<bool>,
    /// Whether calls may be folded, repeated, shared and reordered.
    pub pure: bool,
    /// Whether a scalar or table function keeps state between rows, and so needs them all, in order.
    pub stateful: bool,
    /// Whether the result is made of string views, which [`Context::string_views`] allows.
    pub string_views: bool,
    /// The author's text for EXPLAIN.
    pub display: Option<String>,
}

/// Makes a kernel for one more thread.
///
/// [`ScalarKernel`] has an example.
pub type Factory<K> = Arc<dyn Fn() -> Result<Box<K>> + Send + Sync>;

/// The kernels of a bound call.
///
/// [`ScalarKernel`] has an example.
#[derive(Clone)]
pub enum Kernels {
    /// Those of a scalar function.
    Scalar(Factory<dyn ScalarKernel>),
    /// Those of an aggregate.
    Aggregate(Factory<dyn AggregateKernel>),
    /// Those of a table function.
    Table(Factory<dyn TableKernel>),
}

/// A function bound to one call site.
///
/// [`ScalarKernel`] has an example.
#[derive(Clone)]
pub struct Bound {
    /// What binding decided.
    pub plan: Plan,
    /// Makes its kernels.
    pub kernels: Kernels,
}

impl Bound {
    /// A new kernel of a scalar function.
    pub fn scalar(&self) -> Result<Box<dyn ScalarKernel>> {
        let Kernels::Scalar(make) = &self.kernels else {
            bail!("{} is not a scalar function", self.plan.signature)
        };
        make()
    }

    /// A new kernel of an aggregate, with no groups.
    pub fn aggregate(&self) -> Result<Box<dyn AggregateKernel>> {
        let Kernels::Aggregate(make) = &self.kernels else {
            bail!("{} is not an aggregate", self.plan.signature)
        };
        make()
    }

    /// A new kernel of a table function.
    pub fn table(&self) -> Result<Box<dyn TableKernel>> {
        let Kernels::Table(make) = &self.kernels else {
            bail!("{} is not a table function", self.plan.signature)
        };
        make()
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.fmt(f)
    }
}
