//! Gives an expression its types and its functions.

use udfkit_core::{Argument, Column, Conversion, Kind, Result, SqlType, Value, text};
use udfkit_host::CallSite;

use super::Planner;
use crate::expr::{Arm, BoundCall, BoundExpr, Evaluator, Node, shorten};
use crate::sql::Location;
use crate::sql::ast::{self, ExprKind};

/// Limits on a type, as types are walked recursively, and each `struct(s, s)` doubles the size.
const MAX_TYPE_DEPTH: usize = 100;
const MAX_TYPE_PARTS: usize = 100_000;

/// The built-ins that cannot fail and cost about as much as a copy.
const CHEAP: &str = "= == <> < <= > >= <=> between not isnull isnotnull";

type Columns = [(String, SqlType)];

impl Planner<'_> {
    /// Binds an expression whose names are resolved.
    pub(super) fn bind(&self, expr: &ast::Expr, columns: &Columns) -> Result<BoundExpr> {
        let at = expr.at;
        let mut args = self.bind_all(&expr.args, columns)?;
        match &expr.kind {
            ExprKind::Column(column) => {
                let (name, ty) = columns[*column].clone();
                Ok(BoundExpr::new(Node::Column(*column), ty, name))
            }
            ExprKind::Literal(ty, value) => literal(ty, value.as_ref()),
            ExprKind::Field(name) => {
                let text = format!("{}.{name}", args[0].text);
                args.push(literal(&SqlType::String, Some(&Value::String(name.clone())))?);
                Ok(BoundExpr { text: shorten(text), ..self.scalar("field_of", args, at)? })
            }
            ExprKind::Call { name, distinct: false } => self.form_or_function(name, args, at),
            ExprKind::Call { name, distinct: true } => {
                self.registry.get(name).map_err(|error| self.source.blame(at, error))?;
                self.fail(at, format!("DISTINCT is only for aggregates, and {name} is not one"))
            }
            ExprKind::Case { operand } => {
                let operand = operand.then(|| args.remove(0));
                self.case("CASE", operand, args, at)
            }
            ExprKind::Star(_) => self.fail(at, "`*` cannot stand here"),
            ExprKind::Name(_) | ExprKind::Item(_) => unreachable!("names are resolved first"),
        }
    }

    pub(super) fn bind_all(
        &self,
        exprs: &[ast::Expr],
        columns: &Columns,
    ) -> Result<Vec<BoundExpr>> {
        exprs.iter().map(|expr| self.bind(expr, columns)).collect()
    }

    pub(super) fn kind_of(&self, expr: &ast::Expr) -> Option<Kind> {
        let ExprKind::Call { name, .. } = &expr.kind else { return None };
        Some(self.registry.find(name)?.info().kind)
    }

    fn form_or_function(
        &self,
        name: &str,
        mut args: Vec<BoundExpr>,
        at: Location,
    ) -> Result<BoundExpr> {
        let function = self.registry.find(name);
        if function.is_some_and(|function| !function.info().builtin) {
            return self.scalar(name, args, at);
        }
        let text = spell(name, args.iter().map(|arg| arg.text.clone()).collect());
        match (name, args.len()) {
            ("if", 3) => Ok(BoundExpr { text, ..self.case("IF", None, args, at)? }),
            ("coalesce", 1..) | ("nvl", 2) => {
                let ty = self.common_type(name, args.iter(), at)?;
                let terms = args.into_iter().map(|arg| self.convert(arg, &ty, at));
                Ok(BoundExpr::new(Node::Coalesce(terms.collect::<Result<_>>()?), ty, text))
            }
            ("and" | "or", _) => {
                let form = name.to_uppercase();
                let terms = args.into_iter().map(|arg| self.condition(&form, arg, at));
                let node =
                    Node::Logic { terms: terms.collect::<Result<_>>()?, decider: name == "or" };
                Ok(BoundExpr::new(node, SqlType::Boolean, text))
            }
            ("try", 1) => {
                let ty = args[0].ty.clone();
                Ok(BoundExpr::new(Node::Try(Box::new(args.remove(0))), ty, text))
            }
            ("if", given) => self.refuse(at, format!("if takes 3 arguments, not {given}")),
            ("nvl", given) => self.refuse(at, format!("nvl takes 2 arguments, not {given}")),
            ("try", given) => self.refuse(at, format!("try takes 1 argument, not {given}")),
            ("coalesce", _) => literal(&SqlType::Void, None),
            // A type's name is a cast: `int('7')`.
            (_, 1) if function.is_none() && name.parse::<SqlType>().is_ok() => {
                args.push(literal(&SqlType::String, Some(&Value::String(name.to_owned())))?);
                self.scalar("cast", args, at)
            }
            _ => self.scalar(name, args, at),
        }
    }

    fn scalar(&self, name: &str, args: Vec<BoundExpr>, at: Location) -> Result<BoundExpr> {
        let call = self.call(name, Kind::Scalar, args, at)?;
        let (ty, text) = (call.result_type().clone(), call.text.clone());
        Ok(BoundExpr::new(Node::Call(Box::new(call)), ty, text))
    }

    pub(super) fn call(
        &self,
        name: &str,
        kind: Kind,
        args: Vec<BoundExpr>,
        at: Location,
    ) -> Result<BoundCall> {
        let argument = |arg: &BoundExpr| {
            let value = Evaluator::new(self.context, self.source, true).constant(arg);
            let constant = value.map(|value| Column::from_arrow(&value, &arg.ty, self.context));
            let (ty, text) = (arg.ty.clone(), arg.text.clone());
            Ok(Argument { ty, constant: constant.transpose()?, text })
        };
        let arguments = args.iter().map(argument).collect::<Result<Vec<_>>>()?;
        let blame = |error| self.source.blame(at, error);
        let function = self.registry.get(name).map_err(blame)?;
        let info = function.info();
        if info.kind != kind {
            return self.fail(at, misplaced(name, info.kind, kind));
        }
        let site = CallSite::bind(&**function, &arguments, self.context).map_err(blame)?;
        let plan = site.plan();
        if type_parts(&plan.result_type, MAX_TYPE_DEPTH) > MAX_TYPE_PARTS {
            let limits =
                format!("more than {MAX_TYPE_DEPTH} deep or has over {MAX_TYPE_PARTS} parts");
            return self.fail(at, format!("the type that {name} gives is nested {limits}"));
        }
        let as_written = || spell(name, arguments.iter().map(|arg| arg.text.clone()).collect());
        let text = plan.display.clone().map_or_else(as_written, shorten);
        let serial = info.volatile || (kind == Kind::Table && plan.stateful);
        let converts = arguments.iter().zip(&plan.parameter_types).any(|(arg, ty)| {
            arg.constant.is_none() && arg.ty != *ty && !(arg.ty.is_numeric() && ty.is_numeric())
        });
        let cheap = info.builtin && !converts && CHEAP.split(' ').any(|cheap| cheap == name);
        let cheap = cheap && args.iter().all(|arg| arg.is_cheap() || is_folded(arg));
        let is_cast = info.builtin && name == "cast";
        Ok(BoundCall { site, args, text, at, serial, cheap, is_cast })
    }

    /// `args` holds each WHEN and THEN, and then the ELSE.
    fn case(
        &self,
        form: &str,
        operand: Option<BoundExpr>,
        args: Vec<BoundExpr>,
        at: Location,
    ) -> Result<BoundExpr> {
        let (mut whens, mut thens) = (Vec::new(), Vec::new());
        let mut text = operand.as_ref().map_or("CASE".to_owned(), |of| format!("CASE {}", of.text));
        let last = args.len() - 1;
        for (n, arg) in args.into_iter().enumerate() {
            let word = if n == last { "ELSE" } else { ["WHEN", "THEN"][n % 2] };
            text += &format!(" {word} {}", arg.text);
            if word == "WHEN" { whens.push(arg) } else { thens.push(arg) }
        }
        let ty = self.common_type(form, thens.iter(), at)?;
        let otherwise = Box::new(self.convert(thens.remove(whens.len()), &ty, at)?);

        let compared =
            self.common_type("WHEN", operand.iter().flat_map(|of| whens.iter().chain([of])), at)?;
        let operand = operand.map(|of| self.convert(of, &compared, at)).transpose()?;
        let arms = whens.into_iter().zip(thens).map(|(when, then)| {
            let then = self.convert(then, &ty, at)?;
            if operand.is_none() {
                return Ok(Arm { when: self.condition(form, when, at)?, equals: None, then });
            }
            let side = |n| BoundExpr::new(Node::Column(n), compared.clone(), String::new());
            let equals = self.call("=", Kind::Scalar, vec![side(0), side(1)], at)?;
            Ok(Arm { when: self.convert(when, &compared, at)?, equals: Some(equals), then })
        });
        let arms = arms.collect::<Result<_>>()?;
        let case = Node::Case { operand: operand.map(Box::new), arms, otherwise };
        Ok(BoundExpr::new(case, ty, text + " END"))
    }

    fn common_type<'e>(
        &self,
        form: &str,
        mut exprs: impl Iterator<Item = &'e BoundExpr>,
        at: Location,
    ) -> Result<SqlType> {
        exprs.try_fold(SqlType::Void, |common, BoundExpr { ty, .. }| match common.common(ty) {
            Some(common) => Ok(common),
            None => self.refuse(at, format!("{form} cannot mix the types {common} and {ty}")),
        })
    }

    pub(super) fn condition(&self, form: &str, expr: BoundExpr, at: Location) -> Result<BoundExpr> {
        match &expr.ty {
            SqlType::Boolean | SqlType::Void => self.convert(expr, &SqlType::Boolean, at),
            ty => self.refuse(at, format!("{form} needs a boolean, but {} is {ty}", expr.text)),
        }
    }

    pub(super) fn convert(&self, expr: BoundExpr, to: &SqlType, at: Location) -> Result<BoundExpr> {
        if expr.ty == *to {
            return Ok(expr);
        }
        let Some(conversion) = Conversion::new(&expr.ty, to, self.context) else {
            return self.refuse(at, format!("cannot convert {} to {to}", expr.ty));
        };
        let text = expr.text.clone();
        Ok(BoundExpr::new(Node::Convert(Box::new(expr), conversion), to.clone(), text))
    }
}

fn is_folded(expr: &BoundExpr) -> bool {
    expr.constant.as_ref().is_some_and(|value| matches!(value.get(), Some(Some(_))))
}

fn literal(ty: &SqlType, value: Option<&Value>) -> Result<BoundExpr> {
    let mut column = Column::from_values(ty, [value])?;
    let mut text = String::new();
    text::write_value(column.get(0), ty, &mut text);
    let text = match ty {
        SqlType::String => format!("'{}'", shorten(text).escape_debug()),
        SqlType::Date | SqlType::Timestamp => format!("{ty} '{text}'"),
        _ => text,
    };
    Ok(BoundExpr::new(Node::Literal(column.take_arrow()), ty.clone(), text))
}

/// A call as SQL spells it.
fn spell(name: &str, args: Vec<String>) -> String {
    let symbol = !name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    shorten(match (name, &args[..]) {
        ("cast", [value, ty]) => format!("cast({value} as {})", ty.trim_matches('\'')),
        ("count", []) => "count(*)".to_owned(),
        ("between", [value, low, high]) => format!("({value} between {low} and {high})"),
        ("in", [value, choices @ ..]) => format!("({value} in ({}))", choices.join(", ")),
        ("index", [of, index]) => format!("{of}[{index}]"),
        (_, [_, _, ..]) if symbol || matches!(name, "and" | "or" | "div" | "like" | "rlike") => {
            format!("({})", args.join(&format!(" {name} ")))
        }
        _ => format!("{name}({})", args.join(", ")),
    })
}

fn misplaced(name: &str, is: Kind, wanted: Kind) -> String {
    match (is, wanted) {
        (_, Kind::Table) => format!("LATERAL VIEW needs a table function, not {name}"),
        (Kind::Table, _) => format!(
            "the table function {name} must stand alone in the select list, or in a LATERAL VIEW"
        ),
        _ => format!(
            "the aggregate {name} may stand only in the select list, HAVING and ORDER BY, and not \
             inside another aggregate"
        ),
    }
}

/// The number of types within `ty`, or the greatest number if they go deeper than `depth`.
fn type_parts(ty: &SqlType, depth: usize) -> usize {
    if ty.is_primitive() {
        return 1;
    }
    let Some(depth) = depth.checked_sub(1) else { return usize::MAX };
    ty.parts().into_iter().fold(1, |parts, ty| parts.saturating_add(type_parts(ty, depth)))
}
