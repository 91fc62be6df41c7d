//! What a plan is made of.

use std::sync::Arc;

use arrow_schema::DataType;
use udfkit_core::SqlType;

use crate::expr::{BoundCall, BoundExpr, Node};
use crate::sql::Location;
use crate::sql::ast::{Direction, Limit};
use crate::table::{Pipe, Table};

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

/// A command, the rows that it is fed, and the form of what goes in and comes out.
pub(crate) struct Program {
    pub rows: Pipeline,
    pub command: Vec<String>,
    pub input: Pipe,
    pub output: Pipe,
    pub at: Location,
}

pub(crate) struct Stage {
    pub step: Step,
    /// For each column that the step gives, whether a later one reads it. The rest are never made.
    pub needed: Vec<bool>,
}

pub(crate) enum Step {
    /// Appends a column for each expression, which may read those before it.
    Compute(Vec<BoundExpr>),
    Filter(BoundExpr),
    /// Keeps just these columns.
    Select(Vec<usize>),
    /// Repeats each row beside each of the rows that a table function gives for it.
    Lateral {
        call: Box<BoundCall>,
        outer: bool,
        beside: Vec<DataType>,
    },
    /// Gives the keys, then the aggregates.
    Aggregate {
        keys: Vec<Key>,
        calls: Vec<BoundCall>,
    },
    Distinct(Vec<Key>),
    /// Sorts, and may drop the rows after the first `wanted`. Ties keep their order.
    Sort {
        keys: Vec<(Key, Direction)>,
        wanted: Option<usize>,
    },
    Limit(Limit),
    /// The last step: gives the rows of these columns as Hive's text, all in one value.
    Print(Vec<(String, SqlType)>),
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
            Self::Aggregate { calls, .. } => calls.iter().any(BoundCall::is_serial),
            Self::Limit(_) => true,
            Self::Select(_) | Self::Print(_) | Self::Distinct(_) | Self::Sort { .. } => false,
        }
    }
}

impl Pipeline {
    pub(super) fn new(input: Input, columns: Vec<(String, SqlType)>) -> Self {
        Self { input, stages: Vec::new(), input_columns: columns.clone(), columns }
    }

    /// Adds a step, once `columns` describes what it gives.
    pub(super) fn push(&mut self, step: Step) {
        self.stages.push(Stage { step, needed: vec![true; self.columns.len()] });
    }

    /// The column that holds the value of `expr`, which is added unless it is one already.
    pub(super) fn compute(&mut self, expr: BoundExpr) -> usize {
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
        self.push(Step::Print(self.columns.clone()));
    }

    pub(super) fn key(&self, column: usize) -> Key {
        Key { column, ty: self.columns[column].1.clone() }
    }

    /// Keeps just these columns, under these names.
    pub(super) fn select(&mut self, columns: Vec<usize>, names: impl IntoIterator<Item = String>) {
        let types = columns.iter().map(|&column| self.columns[column].1.clone());
        self.columns = names.into_iter().zip(types).collect();
        self.push(Step::Select(columns));
    }

    pub(super) fn sort(&mut self, keys: Vec<(usize, Direction)>, limit: Option<Limit>) {
        if !keys.is_empty() {
            let keys = keys.into_iter().map(|(column, direction)| (self.key(column), direction));
            let wanted = limit.map(|limit| limit.offset.saturating_add(limit.count));
            self.push(Step::Sort { keys: keys.collect(), wanted });
        }
    }

    pub(super) fn limit(&mut self, limit: Option<Limit>) {
        limit.into_iter().for_each(|limit| self.push(Step::Limit(limit)));
    }
}
