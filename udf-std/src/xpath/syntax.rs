//! The grammar of XPath 1.0, without variables and the namespace axis.

use std::str::FromStr;

use udfkit::prelude::*;

use super::library::Function;
use super::tree::Kind;

/// How deep brackets and calls may nest.
const MAX_DEPTH: usize = 32;

/// `None` for a text that is no XPath, to which Hive's answer is NULL.
pub(super) struct Xpath(pub Option<Expr>);

pub(super) enum Expr {
    Number(f64),
    Text(String),
    Root,
    Context,
    Negated(Box<Expr>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Call(Function, Vec<Expr>),
    Filtered(Box<Expr>, Vec<Expr>),
    Path(Box<Expr>, Vec<Step>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Times,
    Divide,
    Modulo,
    Union,
}

/// From the loosest to the tightest. A sign binds just before the last.
const OPERATORS: [&[(&str, Operator)]; 7] = {
    use Operator::*;
    [
        &[("or", Or)],
        &[("and", And)],
        &[("=", Equal), ("!=", Unequal)],
        &[("<=", AtMost), ("<", Less), (">=", AtLeast), (">", Greater)],
        &[("+", Plus), ("-", Minus)],
        &[("*", Times), ("div", Divide), ("mod", Modulo)],
        &[("|", Union)],
    ]
};

pub(super) struct Step {
    pub axis: Axis,
    /// The kind and the name that a node must have, if any.
    pub kind: Option<Kind>,
    pub name: Option<String>,
    pub predicates: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Itself,
    Parent,
    Preceding,
    PrecedingSibling,
}

impl Axis {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "ancestor" => Self::Ancestor,
            "ancestor-or-self" => Self::AncestorOrSelf,
            "attribute" => Self::Attribute,
            "child" => Self::Child,
            "descendant" => Self::Descendant,
            "descendant-or-self" => Self::DescendantOrSelf,
            "following" => Self::Following,
            "following-sibling" => Self::FollowingSibling,
            "self" => Self::Itself,
            "parent" => Self::Parent,
            "preceding" => Self::Preceding,
            "preceding-sibling" => Self::PrecedingSibling,
            _ => return None,
        })
    }

    fn any_node(self) -> Step {
        Step { axis: self, kind: None, name: None, predicates: Vec::new() }
    }
}

impl FromStr for Xpath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser { rest: text.trim_ascii_start(), depth: 0, refusal: None };
        let expr = parser.chain(0).filter(|_| parser.rest.is_empty());
        parser.refusal.map_or(Ok(Self(expr)), Err)
    }
}

struct Parser<'a> {
    /// It starts with no space.
    rest: &'a str,
    depth: usize,
    /// Why a path that may be valid cannot be used.
    refusal: Option<Error>,
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && !self.take(token.len()).is_empty()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn refuse<T>(&mut self, cause: impl std::fmt::Display) -> Option<T> {
        self.refusal = Some(Error::new(cause));
        None
    }

    /// The name that comes next, with its prefix, or else nothing.
    fn peek_name(&self) -> &'a str {
        let length = |text: &str| {
            let is_part = |it: char| it.is_alphanumeric() || !it.is_ascii() || "_-.".contains(it);
            let can_start = text.starts_with(|it: char| it.is_alphabetic() || it == '_');
            if can_start { text.find(|it| !is_part(it)).unwrap_or(text.len()) } else { 0 }
        };
        let first = length(self.rest);
        let local = self.rest[first..].strip_prefix(':').filter(|_| first > 0);
        match local.map(|local| if local.starts_with('*') { 1 } else { length(local) }) {
            None | Some(0) => &self.rest[..first],
            Some(second) => &self.rest[..first + 1 + second],
        }
    }

    fn name_before(&self, token: &str) -> Option<&'a str> {
        let name = self.peek_name();
        let follows = self.rest[name.len()..].trim_ascii_start().starts_with(token);
        (follows && !name.is_empty()).then_some(name)
    }

    fn nested(&mut self) -> Option<Expr> {
        if self.depth == MAX_DEPTH {
            return self.refuse(format_args!("the path nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let expr = self.chain(0);
        self.depth -= 1;
        expr
    }

    fn chain(&mut self, level: usize) -> Option<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.path() };
        let mut signs = 0;
        while level == OPERATORS.len() - 1 && self.eat("-") {
            signs += 1;
        }
        let first = self.chain(level + 1)?;
        let mut others = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.eat(token)) {
            others.push((operator, self.chain(level + 1)?));
        }
        let expr = if others.is_empty() { first } else { Expr::Chain(first.into(), others) };
        // Two signs still make a number of their operand.
        let negations = if signs == 0 { 0 } else { 2 - signs % 2 };
        Some((0..negations).fold(expr, |expr, _| Expr::Negated(expr.into())))
    }

    fn path(&mut self) -> Option<Expr> {
        let mut steps = Vec::new();
        let start = if self.rest.starts_with('/') {
            let after = self.rest[1..].trim_ascii_start();
            if !after.starts_with(|it: char| it.is_alphabetic() || "/_*@.".contains(it)) {
                return self.expect("/").map(|()| Expr::Root);
            }
            Expr::Root
        } else if self.is_at_primary() {
            let (primary, predicates) = (self.primary()?, self.predicates()?);
            if predicates.is_empty() { primary } else { Expr::Filtered(primary.into(), predicates) }
        } else {
            steps.push(self.step()?);
            Expr::Context
        };
        while self.rest.starts_with('/') {
            let descends = self.eat("//") || !self.eat("/");
            let mut step = self.step()?;
            // A predicate counts places among siblings, so only a step without one can be merged.
            if descends && step.axis == Axis::Child && step.predicates.is_empty() {
                step.axis = Axis::Descendant;
            } else if descends {
                steps.push(Axis::DescendantOrSelf.any_node());
            }
            steps.push(step);
        }
        Some(if steps.is_empty() { start } else { Expr::Path(start.into(), steps) })
    }

    fn is_at_primary(&self) -> bool {
        matches!(
            self.rest.as_bytes(),
            [b'(' | b'"' | b'\'' | b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]
        ) || self.name_before("(").is_some_and(|name| kind_tested_by(name).is_none())
    }

    fn primary(&mut self) -> Option<Expr> {
        if self.eat("(") {
            return self.nested().filter(|_| self.eat(")"));
        }
        if let Some(name) = self.name_before("(") {
            return self.call(name);
        }
        if let Some(text) = self.literal() {
            return Some(Expr::Text(text));
        }
        let end = self.rest.find(|it: char| !it.is_ascii_digit() && it != '.');
        self.take(end.unwrap_or(self.rest.len())).parse().ok().map(Expr::Number)
    }

    fn literal(&mut self) -> Option<String> {
        let quote = self.rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
        let length = self.rest[1..].find(quote)?;
        Some(self.take(length + 2)[1..=length].to_owned())
    }

    fn call(&mut self, name: &str) -> Option<Expr> {
        if name == "id" {
            return self.refuse("`id()` needs a DTD, which is not read");
        }
        self.expect(name)?;
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.nested()?);
        }
        Some(Expr::Call(Function::named(name, arguments.len())?, arguments))
    }

    fn predicates(&mut self) -> Option<Vec<Expr>> {
        let mut predicates = Vec::new();
        while self.eat("[") {
            predicates.push(self.nested().filter(|_| self.eat("]"))?);
        }
        Some(predicates)
    }

    fn step(&mut self) -> Option<Step> {
        if self.rest.starts_with('.') {
            let is_parent = self.eat("..") || !self.eat(".");
            return Some(if is_parent { Axis::Parent } else { Axis::Itself }.any_node());
        }
        let axis = match self.name_before("::") {
            Some("namespace") => return self.refuse("the namespace axis is not supported"),
            Some(name) => Axis::named(name).filter(|_| self.eat(name) && self.eat("::"))?,
            None if self.eat("@") => Axis::Attribute,
            None => Axis::Child,
        };
        let usual = if axis == Axis::Attribute { Kind::Attribute } else { Kind::Element };
        let (kind, name) = if let Some(test) = self.name_before("(") {
            let kind = kind_tested_by(test).filter(|_| self.eat(test) && self.eat("("))?;
            let target = if kind == Some(Kind::Instruction) { self.literal() } else { None };
            self.expect(")").map(|()| (kind, target))?
        } else if self.eat("*") {
            (Some(usual), None)
        } else {
            let name = self.peek_name();
            self.expect(name).map(|()| (Some(usual), Some(name.to_owned())))?
        };
        Some(Step { axis, kind, name, predicates: self.predicates()? })
    }
}

/// What a test such as `text()` asks for. `node()` asks for no kind.
fn kind_tested_by(name: &str) -> Option<Option<Kind>> {
    match name {
        "node" => Some(None),
        "text" => Some(Some(Kind::Text)),
        "comment" => Some(Some(Kind::Comment)),
        "processing-instruction" => Some(Some(Kind::Instruction)),
        _ => None,
    }
}
