//! Finds the columns that each stage and each table must give.

use super::{Input, Pipeline, Step};
use crate::expr::{BoundExpr, Node};

impl Pipeline {
    /// Works back from the columns that the pipeline's reader needs.
    pub(super) fn prune(&mut self, mut needed: Vec<bool>) {
        for index in (0..self.stages.len()).rev() {
            let before = index.checked_sub(1).map(|index| self.stages[index].needed.len());
            let width = before.unwrap_or(self.input_columns.len());
            let stage = &mut self.stages[index];
            let mut reads = match stage.step {
                Step::Select(_) | Step::Aggregate { .. } => vec![false; width],
                _ => needed.clone(),
            };
            match &stage.step {
                Step::Compute(exprs) => {
                    for (n, expr) in exprs.iter().enumerate().rev() {
                        if reads[width + n] {
                            mark(expr, &mut reads);
                        }
                    }
                    needed.clone_from(&reads);
                }
                Step::Filter(predicate) => mark(predicate, &mut reads),
                Step::Select(columns) => {
                    columns
                        .iter()
                        .zip(&needed)
                        .for_each(|(&column, needed)| reads[column] |= needed);
                }
                Step::Lateral { call, .. } => {
                    call.args.iter().for_each(|arg| mark(arg, &mut reads))
                }
                Step::Aggregate { keys, calls } => {
                    keys.iter().for_each(|key| reads[key.column] = true);
                    let calls =
                        calls.iter().zip(&needed[keys.len()..]).filter(|(_, needed)| **needed);
                    calls.flat_map(|(call, _)| &call.args).for_each(|arg| mark(arg, &mut reads));
                }
                Step::Distinct(keys) => keys.iter().for_each(|key| reads[key.column] = true),
                Step::Sort { keys, .. } => {
                    keys.iter().for_each(|(key, _)| reads[key.column] = true)
                }
                Step::Limit(_) | Step::Print(_) => {}
            }
            reads.truncate(width);
            stage.needed = std::mem::replace(&mut needed, reads);
        }
        match &mut self.input {
            Input::Nothing => {}
            Input::Table { projection, .. } => {
                *projection = (0..needed.len()).filter(|&column| needed[column]).collect();
            }
            Input::Program(program) => program.rows.prune(vec![true; program.rows.columns.len()]),
            Input::UnionAll(parts) => parts.iter_mut().for_each(|part| part.prune(needed.clone())),
        }
    }
}

fn mark(expr: &BoundExpr, reads: &mut [bool]) {
    match expr.node {
        Node::Column(column) => reads[column] = true,
        _ => expr.children().into_iter().for_each(|child| mark(child, reads)),
    }
}
