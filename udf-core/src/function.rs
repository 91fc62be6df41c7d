//! What a host knows of a function, linked or loaded, and what binding it gives.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::context::START_KEY;
use crate::error::bail;
use crate::types::join;
use crate::{
    AggregateKernel, Argument, Context, Result, ScalarKernel, Signature, SqlType, TableKernel,
};

/// A SQL function, with all its overloads.
pub trait Function: Send + Sync {
    /// The function's names, signatures and documentation.
    fn info(&self) -> &FunctionInfo;

    /// Picks the overload for a call site by Hive's rules, and plans the conversions.
    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound>;
}

/// The three kinds of function.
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
    /// Whether every overload is [pure](Plan::pure).
    #[serde(default)]
    pub pure: bool,
    /// Whether it is one of Hive's built-ins, which a user's function shadows.
    pub builtin: bool,
    /// The Rust path of the item that declares the function.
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

/// What binding decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The chosen overload, with the function's name.
    pub signature: String,
    /// The Rust path of the item that declares the chosen overload.
    pub declared_by: String,
    /// The arguments' types after conversion.
    pub parameter_types: Vec<SqlType>,
    /// The result's type. A table function's is a struct of its columns.
    pub result_type: SqlType,
    /// Where each of the result type's [leaves](SqlType::leaves) comes from.
    pub origins: Vec<Origin>,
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
    /// The settings that the function has read, the query's start as `udfkit.query.start`. `None`
    /// if its `initialize` waits for a shared file, and so may read any.
    pub settings_read: Option<Vec<String>>,
}

impl Plan {
    /// Whether the results may depend on when the query starts, and so must not be kept for another.
    pub fn depends_on_query_start(&self) -> bool {
        self.settings_read.as_ref().is_none_or(|keys| keys.iter().any(|key| key == START_KEY))
    }
}

/// Where a string or a timestamp within a result comes from. With it, a host can give a value that
/// only passes through the details of its own type, such as a zone or a collation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The function computes the value, or it is neither a string nor a timestamp.
    Computed,
    /// The function returns an instant: `DateTime<Utc>`.
    Instant,
    /// It may be one of these leaves of the arguments' given types, which are numbered together from 0.
    Passed(Vec<usize>),
}

/// Makes a kernel for one more thread.
pub type Factory<K> = Arc<dyn Fn() -> Result<Box<K>> + Send + Sync>;

/// The kernels of a bound call.
#[derive(Clone)]
pub enum Kernels {
    /// Makes kernels of a scalar function.
    Scalar(Factory<dyn ScalarKernel>),
    /// Makes kernels of an aggregate.
    Aggregate(Factory<dyn AggregateKernel>),
    /// Makes kernels of a table function.
    Table(Factory<dyn TableKernel>),
}

/// A function bound to one call site.
#[derive(Clone)]
pub struct Bound {
    /// What binding decided.
    pub plan: Plan,
    /// Makes the call's kernels.
    pub kernels: Kernels,
}

impl Bound {
    /// A new kernel of a scalar function.
    pub fn scalar(&self) -> Result<Box<dyn ScalarKernel>> {
        let Kernels::Scalar(make) = &self.kernels else {
            bail!(HostMisuse: "{} is not a scalar function", self.plan.signature)
        };
        make()
    }

    /// A new kernel of an aggregate, with no groups.
    pub fn aggregate(&self) -> Result<Box<dyn AggregateKernel>> {
        let Kernels::Aggregate(make) = &self.kernels else {
            bail!(HostMisuse: "{} is not an aggregate", self.plan.signature)
        };
        make()
    }

    /// A new kernel of a table function.
    pub fn table(&self) -> Result<Box<dyn TableKernel>> {
        let Kernels::Table(make) = &self.kernels else {
            bail!(HostMisuse: "{} is not a table function", self.plan.signature)
        };
        make()
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.fmt(f)
    }
}
