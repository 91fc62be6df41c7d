//! The planner: from a query's syntax to a [`Pipeline`] whose functions are all bound.

mod bind;
mod clauses;
mod explain;
mod expr;
mod from;
mod grouping;
mod program;
mod prune;
mod scope;
mod select;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use udfkit_core::{Context, Error, Registry, Result, SqlType, nearest};

pub(crate) use expr::{Arm, Call, Expr, Node};
pub(crate) use program::Program;

use crate::sql::ast::{Direction, Limit, Query};
use crate::sql::{Location, Source};
use crate::table::Table;

pub(crate) type Tables = BTreeMap<String, Arc<Table>>;

/// A source of rows and the steps that they pass through. Steps name columns by position.
pub(crate) struct Pipeline {
    pub input: Input,
    pub stages: Vec<Stage>,
    /// The names and types of the input's columns.
    pub input_columns: Vec<(String, SqlType)>,
    /// The names and types of the columns after the last stage.
    pub columns: Vec<(String, SqlType)>,
}

pub(crate) enum Input {
    /// One row with no columns: a SELECT without FROM.
    Nothing,
    Table {
        name: String,
        table: Arc<Table>,
        projection: Vec<usize>,
    },
    UnionAll(Vec<Pipeline>),
    Program(Box<Program>),
}

pub(crate) struct Stage {
    pub step: Step,
    /// For each column that the step gives, whether a later one reads it. The rest are never made.
    pub needed: Vec<bool>,
}

pub(crate) enum Step {
    /// Appends a column for each expression, which may read those before it.
    Compute(Vec<Expr>),
    Filter(Expr),
    /// Keeps just these columns.
    Select(Vec<usize>),
    /// Repeats each row beside each of the rows that a table function gives for it.
    Lateral {
        call: Box<Call>,
        outer: bool,
        beside: Vec<SqlType>,
    },
    /// Gives the keys, then the aggregates.
    Aggregate {
        keys: Vec<Key>,
        calls: Vec<Call>,
    },
    Distinct(Vec<Key>),
    /// Gives at least the first `wanted` rows. Ties keep their order.
    Sort {
        keys: Vec<(Key, Direction)>,
        wanted: Option<usize>,
    },
    Limit(Limit),
    /// The last step: gives the rows of these types as Hive's text, all in one value.
    Print(Vec<SqlType>),
}

pub(crate) struct Key {
    pub column: usize,
    pub ty: SqlType,
}

impl Step {
    /// Whether one thread must see all the rows, in order.
    pub fn is_serial(&self) -> bool {
        match self {
            Self::Compute(exprs) => exprs.iter().any(|expr| expr.serial),
            Self::Filter(predicate) => predicate.serial,
            Self::Lateral { call, .. } => call.is_serial(),
            Self::Aggregate { calls, .. } => calls.iter().any(Call::is_serial),
            Self::Limit(_) => true,
            Self::Select(_) | Self::Print(_) | Self::Distinct(_) | Self::Sort { .. } => false,
        }
    }
}

impl Pipeline {
    fn new(input: Input, columns: Vec<(String, SqlType)>) -> Self {
        Self { input, stages: Vec::new(), input_columns: columns.clone(), columns }
    }

    /// Adds a step, once `columns` describes what it gives.
    fn push(&mut self, step: Step) {
        self.stages.push(Stage { step, needed: vec![true; self.columns.len()] });
    }

    /// The column that holds the value of `expr`, which is added unless it is one already.
    fn compute(&mut self, expr: Expr) -> usize {
        if let Node::Column(column) = expr.node {
            return column;
        }
        self.columns.push((expr.text.clone(), expr.ty.clone()));
        match self.stages.last_mut() {
            Some(Stage { step: Step::Compute(exprs), needed }) => {
                exprs.push(expr);
                needed.push(true);
            }
            _ => self.push(Step::Compute(vec![expr])),
        }
        self.columns.len() - 1
    }

    pub fn print(&mut self) {
        let types = self.columns.iter().map(|(_, ty)| ty.clone()).collect();
        self.push(Step::Print(types));
    }

    fn key(&self, column: usize) -> Key {
        Key { column, ty: self.columns[column].1.clone() }
    }

    /// Keeps just these columns, under these names.
    fn select(&mut self, columns: Vec<usize>, names: impl IntoIterator<Item = String>) {
        let types = columns.iter().map(|&column| self.columns[column].1.clone());
        self.columns = names.into_iter().zip(types).collect();
        self.push(Step::Select(columns));
    }
}

pub(crate) struct Planner<'a> {
    pub registry: &'a Registry,
    pub tables: &'a Tables,
    pub context: &'a Context,
    pub source: &'a Source,
    /// How many SELECTs and lateral views have been planned.
    pub queries: Cell<usize>,
    pub allows_programs: bool,
}

impl Planner<'_> {
    pub fn plan(&self, query: &Query) -> Result<Pipeline> {
        let mut pipeline = self.query(query, true)?;
        pipeline.prune(vec![true; pipeline.columns.len()]);
        Ok(pipeline)
    }

    fn fail<T>(&self, at: Location, message: impl std::fmt::Display) -> Result<T> {
        Err(self.source.blame(at, Error::new(message)))
    }
}

pub(crate) fn find_table<'a>(tables: &'a Tables, name: &str) -> Result<&'a Arc<Table>> {
    tables.get(name).ok_or_else(|| unknown("table", name, tables.keys()))
}

/// The error for a name that is none of `known`.
fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> Error {
    const SHOWN: usize = 20;
    let known: Vec<_> = known.into_iter().map(String::as_str).collect();
    let hint = match nearest(name, known.iter().copied()) {
        _ if known.is_empty() => format!("there are no {what}s here"),
        _ if known.len() <= SHOWN => format!("the {what}s are {}", known.join(", ")),
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the {what}s are {}, ...", known[..SHOWN].join(", ")),
    };
    Error::new(format!("unknown {what} `{name}`; {hint}"))
}
