//! Lowers `sqlparser`'s expressions to ours, and refuses the forms that we do not have.

use sqlparser::ast::{
    self as sql, AccessExpr, BinaryOperator, DuplicateTreatment, FunctionArg, FunctionArgExpr,
    FunctionArguments, Ident, InTarget, ObjectName, Subscript,
};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use udfkit_core::{SqlType, Value};

use super::ast::{Expr, ExprKind};
use super::cursor::{Cursor, Parsing, fail, unsupported};
use super::literal;
use super::source::{Location, MAX_EXPRESSION_DEPTH, too_deep};

pub(super) fn parse(parser: &mut Parser) -> Parsing<Expr> {
    parse_with(parser, Parser::parse_expr)
}

/// An item of a select list, which may be a `*`.
pub(super) fn parse_item(parser: &mut Parser) -> Parsing<Expr> {
    parse_with(parser, Parser::parse_wildcard_expr)
}

fn parse_with<'a>(
    parser: &mut Parser<'a>,
    read: fn(&mut Parser<'a>) -> Parsing<sql::Expr>,
) -> Parsing<Expr> {
    let at = parser.here();
    let expr = read(parser)?;
    if parser.peek_nth_token_ref(1).token != Token::Comma && !parser.sees("FILTER FROM") {
        parser.refuse(&["FILTER", "WITHIN GROUP", "ESCAPE", "ILIKE", "COLLATE", "SIMILAR TO"])?;
    }
    Lowering { parser, at, depth: 0 }.lower(&expr)
}

#[derive(Clone, Copy)]
struct Lowering<'a> {
    parser: &'a Parser<'a>,
    /// The nearest known place in the statement, for errors about forms that `sqlparser` gives none.
    at: Location,
    depth: usize,
}

impl Lowering<'_> {
    fn deeper(self, levels: usize) -> Parsing<Self> {
        let depth = self.depth + levels;
        if depth > MAX_EXPRESSION_DEPTH {
            fail(self.at, too_deep())
        } else {
            Ok(Self { depth, ..self })
        }
    }

    fn all<'e>(self, exprs: impl IntoIterator<Item = &'e sql::Expr>) -> Parsing<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.lower(expr)).collect()
    }

    fn lower(self, expr: &sql::Expr) -> Parsing<Expr> {
        use sql::Expr as E;
        let inner = self.deeper(1)?;
        let test = |name, negated, operands: &mut dyn Iterator<Item = &sql::Expr>| {
            let args = inner.all(operands)?;
            let at = args[0].at;
            let call = Expr::call(name, args, at);
            Ok(if negated { Expr::call("not", vec![call], at) } else { call })
        };
        let pair = |name, negated, a, b| test(name, negated, &mut [a, b].into_iter());
        let truth = |value| E::value(sql::Value::Boolean(value));
        match expr {
            E::Nested(expr) => inner.lower(expr),
            E::Identifier(name) => {
                Ok(Expr::leaf(ExprKind::Name(lower_case(name)), name.span.start))
            }
            E::CompoundIdentifier(names) => {
                let root = inner.deeper(names.len())?.lower(&E::Identifier(names[0].clone()))?;
                Ok(names[1..].iter().fold(root, field))
            }
            E::CompoundFieldAccess { root, access_chain } => {
                let inner = inner.deeper(access_chain.len())?;
                access_chain.iter().try_fold(inner.lower(root)?, |of, next| inner.access(of, next))
            }
            E::Wildcard(star) => Ok(Expr::leaf(ExprKind::Star(None), star.0.span.start)),
            E::QualifiedWildcard(table, _) => self.table_star(table),
            E::Value(value) => value_literal(&value.value, value.span.start),
            E::TypedString(typed) => {
                let at = typed.value.span.start;
                let text = typed.value.value.clone().into_string().unwrap_or_default();
                let is_date = typed.data_type == sql::DataType::Date;
                let kind = if is_date { literal::date(&text) } else { literal::timestamp(&text) };
                Ok(Expr::leaf(kind.or_else(|error| fail(at, error))?, at))
            }
            E::Function(function) => inner.function(function),
            E::BinaryOp { left, op, right } => inner.binary(left, op, right),
            E::Tuple(fields) => test("struct", false, &mut fields.iter()),
            E::IsNull(value) => test("isnull", false, &mut [&**value].into_iter()),
            E::IsNotNull(value) => test("isnotnull", false, &mut [&**value].into_iter()),
            E::IsTrue(value) | E::IsNotTrue(value) | E::IsFalse(value) | E::IsNotFalse(value) => {
                let wanted = truth(matches!(expr, E::IsTrue(_) | E::IsNotTrue(_)));
                let negated = matches!(expr, E::IsNotTrue(_) | E::IsNotFalse(_));
                test("<=>", negated, &mut [&**value, &wanted].into_iter())
            }
            E::IsDistinctFrom(a, b) => pair("<=>", true, &**a, &**b),
            E::IsNotDistinctFrom(a, b) => pair("<=>", false, a, b),
            E::Like { negated, any: false, expr, pattern, escape_char: None } => {
                pair("like", *negated, expr, pattern)
            }
            E::RLike { negated, expr, pattern, .. } => pair("rlike", *negated, expr, pattern),
            E::Between { expr, negated, low, high } => {
                test("between", *negated, &mut [&**expr, low, high].into_iter())
            }
            E::In { expr, target: InTarget::List(list), negated, global: false } => {
                test("in", *negated, &mut [&**expr].into_iter().chain(list))
            }
            E::In { .. } | E::Subquery(_) => unsupported(self.at, "a sub-query outside FROM"),
            E::Case { case_token, operand, conditions, else_result, .. } => {
                let at = case_token.0.span.start;
                let arms = conditions.iter().flat_map(|arm| [&arm.condition, &arm.result]);
                let mut args = inner.all(operand.as_deref().into_iter().chain(arms))?;
                args.push(else_result.as_ref().map_or(Ok(Expr::null(at)), |e| inner.lower(e))?);
                Ok(Expr { kind: ExprKind::Case { operand: operand.is_some() }, args, at })
            }
            other => self.refuse(other),
        }
    }

    fn refuse<T>(self, form: impl std::fmt::Display) -> Parsing<T> {
        let text: String = form.to_string().chars().take(60).collect();
        unsupported(self.at, format_args!("`{text}`"))
    }

    fn access(self, of: Expr, access: &AccessExpr) -> Parsing<Expr> {
        match access {
            AccessExpr::Dot(sql::Expr::Identifier(name)) => Ok(field(of, name)),
            AccessExpr::Subscript(Subscript::Index { index }) => {
                let at = of.at;
                Ok(Expr::call("index", vec![of, self.lower(index)?], at))
            }
            other => self.refuse(other),
        }
    }

    fn table_star(self, table: &ObjectName) -> Parsing<Expr> {
        let table = self.single_name(table)?;
        Ok(Expr::leaf(ExprKind::Star(Some(lower_case(table))), table.span.start))
    }

    fn single_name(self, name: &ObjectName) -> Parsing<&Ident> {
        match &name.0[..] {
            [sql::ObjectNamePart::Identifier(name)] => Ok(name),
            _ => unsupported(self.at, format_args!("the qualified name `{name}`")),
        }
    }

    fn binary(self, mut left: &sql::Expr, op: &BinaryOperator, right: &sql::Expr) -> Parsing<Expr> {
        // Generated SQL has thousands of ANDs or ORs in a row, and they need no nesting.
        let flat = matches!(op, BinaryOperator::And | BinaryOperator::Or);
        let mut operands = vec![right];
        while let sql::Expr::BinaryOp { left: earlier, op: same, right } = left
            && flat
            && same == op
        {
            operands.push(right);
            left = earlier;
        }
        operands.push(left);
        let args = self.all(operands.into_iter().rev())?;
        let name = match op {
            BinaryOperator::StringConcat => "concat".to_owned(),
            op => op.to_string().to_lowercase(),
        };
        let at = self.operator_before(&args[1]);
        Ok(Expr::call(&name, args, at))
    }

    /// `sqlparser` keeps no place for an operator, so it is found among the tokens.
    fn operator_before(self, mut operand: &Expr) -> Location {
        while let Some(first) = operand.args.first().filter(|first| first.at <= operand.at) {
            operand = first;
        }
        let (mut low, mut high) = (0, self.parser.index());
        while low < high {
            let middle = low.midpoint(high);
            if self.parser.token_at(middle).span.start < operand.at {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let mut before = (0..low).rev().map(|index| self.parser.token_at(index));
        before.find(|token| token.token != Token::LParen).map_or(self.at, |token| token.span.start)
    }

    fn function(mut self, function: &sql::Function) -> Parsing<Expr> {
        let name = self.single_name(&function.name)?;
        self.at = name.span.start;
        let FunctionArguments::List(list) = &function.args else { return self.refuse(function) };
        if let Some(clause) = list.clauses.first() {
            return self.refuse(clause);
        }
        let args = list.args.iter().map(|arg| match arg {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.lower(expr),
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => {
                Ok(Expr::leaf(ExprKind::Star(None), self.at))
            }
            FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(table)) => {
                self.table_star(table)
            }
            other => self.refuse(other),
        });
        let distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        let kind = ExprKind::Call { name: lower_case(name), distinct };
        Ok(Expr { kind, args: args.collect::<Parsing<_>>()?, at: self.at })
    }
}

fn lower_case(name: &Ident) -> String {
    name.value.to_lowercase()
}

fn field(of: Expr, name: &Ident) -> Expr {
    Expr { kind: ExprKind::Field(lower_case(name)), at: of.at, args: vec![of] }
}

fn value_literal(value: &sql::Value, at: Location) -> Parsing<Expr> {
    let kind = match value {
        sql::Value::Null => return Ok(Expr::null(at)),
        sql::Value::SingleQuotedString(text) => return Ok(Expr::string(text.clone(), at)),
        sql::Value::Boolean(truth) => {
            ExprKind::Literal(SqlType::Boolean, Some(Value::Boolean(*truth)))
        }
        sql::Value::Number(text, _) => literal::number(text).or_else(|error| fail(at, error))?,
        other => return unsupported(at, format_args!("the literal {other}")),
    };
    Ok(Expr::leaf(kind, at))
}
