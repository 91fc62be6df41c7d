//! Expressions whose types and functions are known. The planner folds them, and the executor runs them.

mod evaluate;
mod forms;
mod tree;

pub(crate) use evaluate::{ChunkView, Evaluator};
pub(crate) use tree::{Arm, BoundCall, BoundExpr, Node, shorten};
