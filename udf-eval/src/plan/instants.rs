//! Finds the columns whose timestamps are instants, and so leave as Arrow timestamps with a zone.
//!
//! Without a zone, the two passes of an hour that the clocks repeat could not be told apart.

use udfkit_core::{Origin, SqlType};

use super::{Input, Pipeline, Stage, Step};
use crate::expr::{BoundCall, BoundExpr, Node};

impl Pipeline {
    /// For each column, whether it holds instants or timestamps that are made from some.
    pub fn instants(&self) -> Vec<bool> {
        let mut columns = vec![false; self.input_columns.len()];
        let mut add = |more: Vec<bool>| columns.iter_mut().zip(more).for_each(|(is, or)| *is |= or);
        match &self.input {
            Input::Table { table, .. } => add(table.instants()),
            Input::UnionAll(parts) => parts.iter().map(Self::instants).for_each(add),
            Input::Nothing | Input::Program(_) => {}
        }
        for Stage { step, needed } in &self.stages {
            match step {
                Step::Compute(exprs) => exprs.iter().for_each(|e| columns.push(holds(e, &columns))),
                Step::Select(kept) => columns = kept.iter().map(|&c| columns[c]).collect(),
                Step::Lateral { call, .. } => columns.resize(needed.len(), gives(call, &columns)),
                Step::Aggregate { keys, calls } => {
                    let keys = keys.iter().map(|key| columns[key.column]);
                    columns = keys.chain(calls.iter().map(|call| gives(call, &columns))).collect();
                }
                _ => {}
            }
        }
        columns
    }
}

fn holds(expr: &BoundExpr, columns: &[bool]) -> bool {
    match &expr.node {
        _ if !expr.ty.leaves().contains(&&SqlType::Timestamp) => false,
        Node::Column(column) => columns[*column],
        Node::Call(call) => gives(call, columns),
        _ => expr.children().into_iter().any(|child| holds(child, columns)),
    }
}

fn gives(call: &BoundCall, columns: &[bool]) -> bool {
    call.site.plan().origins.contains(&Origin::Instant)
        || call.args.iter().any(|arg| holds(arg, columns))
}
