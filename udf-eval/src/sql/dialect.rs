//! Hive's expressions for `sqlparser`: its precedence, and its few special forms.

use sqlparser::ast::{
    DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentList,
    FunctionArguments, Ident, ObjectName, TypedString, Value,
};
use sqlparser::dialect::{Dialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Span, Token, Word};
use udfkit_core::SqlType;

use super::cursor::{Cursor, Parsing, fail, reserved, unsupported};

const OR: u8 = 10;
const AND: u8 = 20;
const NOT: u8 = 30;
const IS: u8 = 40;
const COMPARISON: u8 = 50;
const MEMBERSHIP: u8 = 55;
const BIT_OR: u8 = 60;
const BIT_AND: u8 = 65;
const CONCATENATION: u8 = 70;
const SUM: u8 = 75;
const PRODUCT: u8 = 80;
const BIT_XOR: u8 = 85;
const UNARY: u8 = 90;

#[derive(Debug)]
pub(super) struct Hive;

impl Dialect for Hive {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        c == '`'
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        true
    }

    fn prec_value(&self, precedence: Precedence) -> u8 {
        match precedence {
            Precedence::UnaryNot => NOT,
            Precedence::Is => IS,
            _ => MEMBERSHIP,
        }
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Parsing<u8>> {
        use Keyword::{BETWEEN, IN, LIKE, REGEXP, RLIKE};
        let negated = parser.peek_keyword(Keyword::NOT);
        Some(Ok(match &parser.peek_nth_token_ref(usize::from(negated)).token {
            Token::Word(Word { keyword: BETWEEN | IN | LIKE | REGEXP | RLIKE, .. }) => MEMBERSHIP,
            _ if negated => 0,
            Token::Word(Word { keyword: Keyword::OR, .. }) => OR,
            Token::Word(Word { keyword: Keyword::AND, .. }) => AND,
            Token::Word(Word { keyword: Keyword::IS, .. }) => IS,
            Token::Eq | Token::DoubleEq | Token::Neq | Token::Spaceship => COMPARISON,
            Token::Lt | Token::LtEq | Token::Gt | Token::GtEq => COMPARISON,
            Token::Pipe => BIT_OR,
            Token::Ampersand => BIT_AND,
            Token::StringConcat => CONCATENATION,
            Token::Plus | Token::Minus => SUM,
            Token::Mul | Token::Div | Token::Mod | Token::CustomBinaryOperator(_) => PRODUCT,
            Token::Caret => BIT_XOR,
            _ => 0,
        }))
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Parsing<Expr>> {
        prefix(parser).transpose()
    }
}

/// Reads an operand, or leaves it to `sqlparser`. Special forms come out as plain calls, and
/// nothing is read twice, so an error is reported where it is.
fn prefix(parser: &mut Parser) -> Parsing<Option<Expr>> {
    let [first, second] = parser.peek_tokens_with_location();
    let unary = match &first.token {
        Token::Minus => Some(("negative", UNARY)),
        Token::Plus => Some(("positive", UNARY)),
        Token::Tilde => Some(("~", UNARY)),
        Token::Word(word) if word.keyword == Keyword::NOT => Some(("not", NOT)),
        _ => None,
    };
    if let Some((name, precedence)) = unary {
        parser.advance_token();
        return Ok(Some(call(name, first.span, vec![parser.parse_subexpr(precedence)?])));
    }
    let word = match (&first.token, &second.token) {
        (Token::LParen, Token::Word(Word { keyword: Keyword::SELECT | Keyword::WITH, .. })) => {
            return unsupported(first.span.start, "a sub-query outside FROM");
        }
        (Token::Word(word), _) => word,
        _ => return Ok(None),
    };
    let name = Ident::with_span(first.span, &word.value);
    let bare = if word.quote_style.is_none() { word.value.to_uppercase() } else { String::new() };
    let before = &parser.get_current_token().token;
    let after_like = matches!(before, Token::Word(Word { keyword: Keyword::LIKE, .. }));
    parser.advance_token();
    Ok(Some(match (&*bare, second.token) {
        ("NULL", _) => Expr::Value(Value::Null.with_span(first.span)),
        ("TRUE" | "FALSE", _) => Expr::Value(Value::Boolean(bare == "TRUE").with_span(first.span)),
        ("CASE", _) => parser.parse_case_expr()?,
        ("CAST", Token::LParen) => parser.in_parentheses(|parser| cast(parser, first.span))?,
        ("EXTRACT", Token::LParen) if keyword(parser, 2) == Keyword::FROM => {
            parser.in_parentheses(|parser| extract(parser, first.span))?
        }
        ("DATE" | "TIMESTAMP", Token::SingleQuotedString(_)) => Expr::TypedString(TypedString {
            data_type: if bare == "DATE" { DataType::Date } else { DataType::TimestampNtz(None) },
            value: Value::SingleQuotedString(parser.string()?).with_span(first.span),
            uses_odbc_syntax: false,
        }),
        ("INTERVAL", Token::SingleQuotedString(_) | Token::Number(..))
        | ("EXISTS", Token::LParen) => return unsupported(first.span.start, bare),
        ("LEFT" | "RIGHT" | "LIKE" | "RLIKE" | "REGEXP", Token::LParen) => {
            parser.parse_function(ObjectName::from(vec![name]))?
        }
        ("ANY" | "ALL" | "SOME", Token::LParen) if after_like => {
            return unsupported(first.span.start, format_args!("LIKE {bare}"));
        }
        ("TRIM" | "FLOOR" | "POSITION", Token::LParen) => {
            parser.in_parentheses(|parser| with_keywords(parser, &bare, first.span))?
        }
        _ if reserved(word) => {
            let found = format!("{word}, which needs backquotes if it is a name");
            let message = format!("syntax error: expected an expression, found {found}");
            return fail(first.span.start, message);
        }
        (_, Token::LParen) => parser.parse_function(ObjectName::from(vec![name]))?,
        ("CURRENT_DATE" | "CURRENT_TIMESTAMP", _) => call(&bare, first.span, Vec::new()),
        _ => Expr::Identifier(name),
    }))
}

fn keyword(parser: &Parser, ahead: usize) -> Keyword {
    match &parser.peek_nth_token_ref(ahead).token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

fn cast(parser: &mut Parser, span: Span) -> Parsing<Expr> {
    let value = parser.parse_expr()?;
    parser.expect("AS")?;
    let ty = Value::SingleQuotedString(sql_type(parser)?.to_string());
    Ok(call("cast", span, vec![value, Expr::Value(ty.with_span(span))]))
}

fn extract(parser: &mut Parser, span: Span) -> Parsing<Expr> {
    let at = parser.here();
    let field = parser.name()?;
    let function = match &*field {
        "year" | "quarter" | "month" | "day" | "dayofweek" | "hour" | "minute" | "second" => &field,
        "week" => "weekofyear",
        _ => return unsupported(at, format_args!("EXTRACT of {field}")),
    };
    parser.expect("FROM")?;
    Ok(call(function, span, vec![parser.parse_expr()?]))
}

/// `TRIM(BOTH x FROM y)`, `FLOOR(t TO DAY)` and `POSITION(a IN b)`, or a plain call of one of them.
fn with_keywords(parser: &mut Parser, name: &str, span: Span) -> Parsing<Expr> {
    // A column may be called `leading`, but no operand follows a column.
    let is_value = |t| matches!(t, Token::Word(_) | Token::SingleQuotedString(_) | Token::LParen);
    let has_side = name == "TRIM" && is_value(parser.peek_nth_token(1).token);
    let sides = [("BOTH", "trim"), ("LEADING", "ltrim"), ("TRAILING", "rtrim")];
    let side = sides.iter().find(|(side, _)| has_side && parser.eat(side));
    let mut function = side.map_or(name, |side| side.1).to_owned();
    let operand = |p: &mut Parser| p.parse_subexpr(if name == "POSITION" { MEMBERSHIP } else { 0 });
    let end = if parser.sees("FROM") { parser.peek_token().token } else { Token::RParen };
    let mut args = parser.parse_comma_separated0(operand, end)?;
    match name {
        "TRIM" if parser.eat("FROM") => args.insert(0, parser.parse_expr()?),
        "POSITION" if parser.eat("IN") => args.push(parser.parse_expr()?),
        "FLOOR" if parser.eat("TO") => function = format!("floor_{}", parser.name()?),
        _ => {}
    }
    Ok(call(&function, span, args))
}

fn call(name: &str, span: Span, args: Vec<Expr>) -> Expr {
    let args = args.into_iter().map(|arg| FunctionArg::Unnamed(FunctionArgExpr::Expr(arg)));
    Expr::Function(Function {
        name: ObjectName::from(vec![Ident::with_span(span, name)]),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList {
            duplicate_treatment: None,
            args: args.collect(),
            clauses: Vec::new(),
        }),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    })
}

/// Finds where a type ends, and leaves the reading to [`SqlType`].
pub(super) fn sql_type(parser: &mut Parser) -> Parsing<SqlType> {
    let at = parser.here();
    let mut text = parser.name()?;
    let mut open = 0;
    loop {
        if text.ends_with("double") {
            parser.eat("PRECISION");
        }
        if open > 0 && !text.ends_with(['<', ',']) && parser.eat("COMMENT") {
            parser.string()?;
        }
        let next = parser.peek_token();
        open += match next.token {
            Token::Lt | Token::LParen => 1,
            Token::Neq => 0,
            _ if open <= 0 => break,
            Token::Gt | Token::RParen => -1,
            Token::ShiftRight => -2,
            Token::EOF => return parser.expected("the end of the type", next),
            Token::Word(_) if text.ends_with(char::is_alphanumeric) => {
                return parser.expected("a comma or the end of the type", next);
            }
            _ => 0,
        };
        text += &parser.next_token().to_string().to_lowercase();
    }
    text.parse().or_else(|error| fail(at, error))
}
