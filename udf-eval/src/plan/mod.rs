//! The planner: from a query's syntax to a [`Pipeline`] whose functions are all bound.

mod bind;
mod clauses;
mod explain;
mod from;
mod grouping;
mod instants;
mod pipeline;
mod program;
mod prune;
mod scope;
mod select;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use udfkit_core::{Context, Error, ErrorKind, Registry, Result, nearest};

pub(crate) use self::pipeline::{Input, Key, Pipeline, Program, Stage, Step};
use crate::sql::ast::Query;
use crate::sql::{Location, Source};
use crate::table::Table;

pub(crate) type Tables = BTreeMap<String, Arc<Table>>;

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
        Err(self.source.blame(at, Error::new(message).with_kind(ErrorKind::InvalidQuery)))
    }

    /// Fails as a function does for wrong arguments. The forms, such as IF, do so too.
    fn refuse<T>(&self, at: Location, message: impl std::fmt::Display) -> Result<T> {
        self.fail(at, message).map_err(|error| error.with_kind(ErrorKind::WrongArguments))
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
    Error::new(format!("unknown {what} `{name}`; {hint}")).with_kind(ErrorKind::InvalidQuery)
}
