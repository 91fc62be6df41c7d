//! Evaluates an XPath on a tree.

use std::borrow::Cow;
use std::cell::Cell;

use smallvec::{SmallVec, smallvec};
use udfkit::prelude::*;

use super::syntax::{Axis, Expr, Operator, Step};
use super::tree::{Kind, ROOT, Tree};

/// A search may pass so many nodes and bytes, and `STEPS_PER_BYTE` more for each byte of its document.
/// Without a bound, each search inside a predicate would multiply the time.
const LEAST_STEPS: usize = 100_000_000;
const STEPS_PER_BYTE: usize = 100;

/// In document order, each once.
pub(super) type Nodes = SmallVec<[usize; 4]>;

#[derive(Clone)]
pub(super) enum Found<'a> {
    Nodes(Nodes),
    Text(Cow<'a, str>),
    Number(f64),
    Boolean(bool),
}

impl Found<'_> {
    pub fn is_true(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Text(text) => !text.is_empty(),
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::Boolean(flag) => *flag,
        }
    }

    pub fn into_nodes(self) -> Result<Nodes> {
        match self {
            Self::Nodes(nodes) => Ok(nodes),
            _ => Err("the path has a plain value where nodes are needed".into()),
        }
    }
}

/// The node in hand, its position from 1, and how many it is one of.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub node: usize,
    pub position: usize,
    pub count: usize,
}

impl Focus {
    pub const ROOT: Self = Self { node: ROOT, position: 1, count: 1 };
}

pub(super) struct Search<'a> {
    pub tree: &'a Tree,
    steps_left: Cell<usize>,
}

impl<'a> Search<'a> {
    pub fn new(tree: &'a Tree, bytes: usize) -> Self {
        Self { tree, steps_left: Cell::new(LEAST_STEPS + STEPS_PER_BYTE * bytes) }
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.ok_or("the path takes too many steps on this document")?);
        Ok(())
    }

    pub fn evaluate(&self, expr: &'a Expr, focus: Focus) -> Result<Found<'a>> {
        self.spend(1)?;
        Ok(match expr {
            Expr::Number(number) => Found::Number(*number),
            Expr::Text(text) => Found::Text(text.into()),
            Expr::Root => Found::Nodes(smallvec![ROOT]),
            Expr::Context => Found::Nodes(smallvec![focus.node]),
            Expr::Negated(operand) => Found::Number(-self.number(self.evaluate(operand, focus)?)?),
            Expr::Chain(first, others) => others.iter().try_fold(
                self.evaluate(first, focus)?,
                |left, (operator, right)| {
                    self.apply(*operator, left, || self.evaluate(right, focus))
                },
            )?,
            Expr::Call(function, arguments) => function.call(self, arguments, focus)?,
            Expr::Filtered(nodes, predicates) => {
                Found::Nodes(self.filter(self.evaluate(nodes, focus)?.into_nodes()?, predicates)?)
            }
            Expr::Path(start, steps) => {
                let start = self.evaluate(start, focus)?.into_nodes()?;
                Found::Nodes(steps.iter().try_fold(start, |nodes, step| self.step(&nodes, step))?)
            }
        })
    }

    fn step(&self, from: &[usize], step: &'a Step) -> Result<Nodes> {
        let put_in_order = |nodes: &mut Nodes| {
            nodes.sort_unstable();
            nodes.dedup();
        };
        let mut reached = Nodes::new();
        for &node in from {
            reached.extend(self.filter(self.along(node, step)?, &step.predicates)?);
            if reached.len() > 2 * self.tree.nodes.len() {
                put_in_order(&mut reached);
            }
        }
        put_in_order(&mut reached);
        Ok(reached)
    }

    /// The nodes on a step's axis that pass its test, the nearest first.
    fn along(&self, node: usize, step: &Step) -> Result<Nodes> {
        let (tree, own) = (self.tree, &self.tree.nodes[node]);
        let (mut passed, mut steps) = (Nodes::new(), 0);
        let visit = |other: usize| {
            steps += 1;
            let kind = tree.nodes[other].kind;
            let is_on_axis =
                kind != Kind::Attribute || step.axis == Axis::Attribute || other == node;
            // As in Hive, a name matches whatever its namespace, and a prefixed one matches nothing.
            if is_on_axis
                && step.kind.is_none_or(|wanted| wanted == kind)
                && step.name.as_ref().is_none_or(|wanted| wanted == tree.local_name(other))
            {
                passed.push(other);
            }
        };
        match step.axis {
            Axis::Itself => [node].into_iter().for_each(visit),
            Axis::Attribute => tree.attributes(node).for_each(visit),
            Axis::Child => tree.siblings(node + 1, own.end).for_each(visit),
            Axis::Descendant => (node + 1..own.end).for_each(visit),
            Axis::DescendantOrSelf => (node..own.end).for_each(visit),
            Axis::Parent => tree.lineage(node).skip(1).take(1).for_each(visit),
            Axis::Ancestor => tree.lineage(node).skip(1).for_each(visit),
            Axis::AncestorOrSelf => tree.lineage(node).for_each(visit),
            Axis::Following => (own.end..tree.nodes.len()).for_each(visit),
            Axis::Preceding => {
                (0..node).rev().filter(|&it| tree.nodes[it].end <= node).for_each(visit)
            }
            Axis::FollowingSibling | Axis::PrecedingSibling if own.kind == Kind::Attribute => {}
            Axis::FollowingSibling => {
                tree.siblings(own.end, tree.nodes[own.parent].end).for_each(visit)
            }
            Axis::PrecedingSibling => {
                tree.siblings(own.parent + 1, node).for_each(visit);
                passed.reverse();
            }
        }
        self.spend(steps + 1).map(|()| passed)
    }

    fn filter(&self, nodes: Nodes, predicates: &'a [Expr]) -> Result<Nodes> {
        predicates.iter().try_fold(nodes, |nodes, predicate| {
            let mut kept = Nodes::new();
            for (position, &node) in (1..).zip(&nodes) {
                let holds =
                    match self.evaluate(predicate, Focus { node, position, count: nodes.len() })? {
                        Found::Number(wanted) => wanted == position as f64,
                        other => other.is_true(),
                    };
                kept.extend(holds.then_some(node));
            }
            Ok(kept)
        })
    }

    fn apply(
        &self,
        operator: Operator,
        left: Found<'a>,
        right: impl FnOnce() -> Result<Found<'a>>,
    ) -> Result<Found<'a>> {
        let arithmetic: fn(f64, f64) -> f64 = match operator {
            Operator::Or => return Ok(Found::Boolean(left.is_true() || right()?.is_true())),
            Operator::And => return Ok(Found::Boolean(left.is_true() && right()?.is_true())),
            Operator::Union => {
                let mut nodes = left.into_nodes()?;
                nodes.extend(right()?.into_nodes()?);
                self.spend(nodes.len())?;
                nodes.sort();
                nodes.dedup();
                return Ok(Found::Nodes(nodes));
            }
            Operator::Plus => |a, b| a + b,
            Operator::Minus => |a, b| a - b,
            Operator::Times => |a, b| a * b,
            Operator::Divide => |a, b| a / b,
            Operator::Modulo => |a, b| a % b,
            _ => return self.compare(operator, left, right()?).map(Found::Boolean),
        };
        Ok(Found::Number(arithmetic(self.number(left)?, self.number(right()?)?)))
    }

    /// Nodes compare true if any one of them does, except beside a boolean.
    fn compare(&self, operator: Operator, left: Found<'a>, right: Found<'a>) -> Result<bool> {
        use Found::{Boolean, Nodes, Text};
        let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
        let as_equality = |are_equal: bool| Ok(are_equal == (operator == Operator::Equal));
        self.spend(1)?;
        match (left, right) {
            (a @ Nodes(_), b @ Boolean(_)) | (a @ Boolean(_), b @ Nodes(_)) => {
                self.compare(operator, Boolean(a.is_true()), Boolean(b.is_true()))
            }
            (Nodes(nodes), right) => {
                self.any(&nodes, |left| self.compare(operator, left, right.clone()))
            }
            (left, Nodes(nodes)) => {
                self.any(&nodes, |right| self.compare(operator, left.clone(), right))
            }
            (a @ Boolean(_), b) | (a, b @ Boolean(_)) if is_equality => {
                as_equality(a.is_true() == b.is_true())
            }
            (Text(a), Text(b)) if is_equality => as_equality(a == b),
            (left, right) => {
                let (a, b) = (self.number(left)?, self.number(right)?);
                Ok(match operator {
                    Operator::Less => a < b,
                    Operator::AtMost => a <= b,
                    Operator::Greater => a > b,
                    Operator::AtLeast => a >= b,
                    _ => return as_equality(a == b),
                })
            }
        }
    }

    fn any(&self, nodes: &[usize], holds: impl Fn(Found<'a>) -> Result<bool>) -> Result<bool> {
        let mut answers = nodes.iter().map(|&node| holds(Found::Text(self.text_of(node)?)));
        answers.find(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
    }

    /// A node's own value, or all the text inside it.
    pub fn text_of(&self, node: usize) -> Result<Cow<'a, str>> {
        let (tree, end) = (self.tree, self.tree.nodes[node].end);
        let mut text = Cow::from(tree.value(node).unwrap_or_default());
        for inner in (node + 1..end).filter(|&inner| tree.nodes[inner].kind == Kind::Text) {
            text += tree.value(inner).unwrap_or_default();
        }
        self.spend(end - node + text.len()).map(|()| text)
    }

    pub fn text(&self, found: Found<'a>) -> Result<Cow<'a, str>> {
        Ok(match found {
            Found::Nodes(nodes) => {
                return nodes.first().map_or(Ok("".into()), |&it| self.text_of(it));
            }
            Found::Text(text) => text,
            Found::Boolean(flag) => flag.to_string().into(),
            Found::Number(f64::INFINITY) => "Infinity".into(),
            Found::Number(f64::NEG_INFINITY) => "-Infinity".into(),
            // Adding zero drops the sign of a negative zero.
            Found::Number(number) => (number + 0.0).to_string().into(),
        })
    }

    pub fn number(&self, found: Found<'a>) -> Result<f64> {
        Ok(match found {
            Found::Number(number) => number,
            Found::Boolean(flag) => flag.into(),
            other => read_number(&self.text(other)?),
        })
    }
}

/// XPath's numbers have no exponent, plus sign or name.
pub(super) fn read_number(text: &str) -> f64 {
    let text = text.trim_ascii();
    let is_plain = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    text.parse().ok().filter(|_| is_plain).unwrap_or(f64::NAN)
}
