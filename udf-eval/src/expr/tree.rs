//! Typed expressions.

use std::sync::OnceLock;

use arrow_array::ArrayRef;
use udfkit_core::{Conversion, SqlType};
use udfkit_host::CallSite;

use crate::sql::Location;

pub(crate) struct BoundExpr {
    pub node: Node,
    pub ty: SqlType,
    /// For EXPLAIN and for messages; shortened.
    pub text: String,
    /// `Some` if the expression is the same on every row. The cell gets its value when that is first
    /// wanted, or `None` if computing it fails: the error is then raised only if a row needs it.
    pub constant: Option<OnceLock<Option<ArrayRef>>>,
    /// Whether it calls a function that must see every row in order, on one thread.
    pub serial: bool,
}

pub(crate) enum Node {
    Column(usize),
    Literal(ArrayRef),
    Call(Box<BoundCall>),
    Convert(Box<BoundExpr>, Conversion),
    Case {
        operand: Option<Box<BoundExpr>>,
        arms: Vec<Arm>,
        otherwise: Box<BoundExpr>,
    },
    Coalesce(Vec<BoundExpr>),
    /// AND or OR: the first term whose value is `decider` gives the result.
    Logic {
        terms: Vec<BoundExpr>,
        decider: bool,
    },
    Try(Box<BoundExpr>),
}

pub(crate) struct Arm {
    pub when: BoundExpr,
    /// Compares the CASE's operand, if it has one, with `when`. Its `args` are stand-ins.
    pub equals: Option<BoundCall>,
    pub then: BoundExpr,
}

/// A bound call of a function of any kind.
pub(crate) struct BoundCall {
    pub site: CallSite,
    pub args: Vec<BoundExpr>,
    pub text: String,
    pub at: Location,
    /// Whether the function must see every row, in order.
    pub serial: bool,
    /// Whether it is quicker to run on all rows than to pick some, and safe to.
    pub cheap: bool,
    /// Whether it is a CAST, whose overload EXPLAIN leaves out.
    pub is_cast: bool,
}

impl BoundCall {
    pub fn is_serial(&self) -> bool {
        self.serial || self.args.iter().any(|arg| arg.serial)
    }

    /// The arguments that each batch must bring: those that are neither constant nor lazy.
    pub fn varying_args(&self) -> impl Iterator<Item = &BoundExpr> {
        let (given, lazy) = (self.site.arguments(), &self.site.plan().lazy);
        (0..self.args.len())
            .filter(|&n| given[n].constant.is_none() && !lazy[n])
            .map(|n| &self.args[n])
    }

    pub fn result_type(&self) -> &SqlType {
        &self.site.plan().result_type
    }
}

impl BoundExpr {
    pub fn new(node: Node, ty: SqlType, text: String) -> Self {
        let mut expr = Self { node, ty, text: shorten(text), constant: None, serial: false };
        let constant = match &expr.node {
            Node::Column(_) => false,
            Node::Call(call) => {
                call.site.plan().pure
                    && call.site.arguments().iter().all(|arg| arg.constant.is_some())
            }
            _ => expr.children().iter().all(|child| child.constant.is_some()),
        };
        expr.constant = constant.then(OnceLock::new);
        expr.serial = matches!(&expr.node, Node::Call(call) if call.serial)
            || expr.children().iter().any(|child| child.serial);
        expr
    }

    pub fn children(&self) -> Vec<&BoundExpr> {
        match &self.node {
            Node::Column(_) | Node::Literal(_) => Vec::new(),
            Node::Call(call) => call.args.iter().collect(),
            Node::Convert(inner, _) | Node::Try(inner) => vec![inner],
            Node::Case { operand, arms, otherwise } => {
                let arms = arms.iter().flat_map(|arm| [&arm.when, &arm.then]);
                operand.as_deref().into_iter().chain(arms).chain([&**otherwise]).collect()
            }
            Node::Coalesce(terms) | Node::Logic { terms, .. } => terms.iter().collect(),
        }
    }

    pub fn is_cheap(&self) -> bool {
        match &self.node {
            Node::Column(_) | Node::Literal(_) => true,
            Node::Call(call) => call.cheap,
            _ => false,
        }
    }
}

/// Cuts an expression's text. Each level repeats the text of those below, which would be quadratic.
pub(crate) fn shorten(mut text: String) -> String {
    const MAX_BYTES: usize = 500;
    if text.len() > MAX_BYTES {
        text.truncate(text.floor_char_boundary(MAX_BYTES));
        text.push_str("...");
    }
    text
}
