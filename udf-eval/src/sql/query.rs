//! The clauses of a query.

use std::rc::Rc;

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::ast::{Direction, Expr, ExprKind, FromItem, Item, LateralView, Limit, Query, Relation};
use super::cursor::{Cursor, Parsing, fail, needs_engine, unsupported};
use super::source::Location;
use super::{expression, transform};

const MAX_QUERY_DEPTH: usize = 100;

pub(super) fn comes_next(parser: &Parser) -> bool {
    ["SELECT", "FROM", "WITH"].iter().any(|word| parser.sees(word))
        || parser.peek_token_ref().token == Token::LParen
}

pub(super) fn parse(parser: &mut Parser) -> Parsing<Query> {
    Queries::default().query(parser)
}

#[derive(Default)]
struct Queries {
    /// The queries that WITH has named, innermost last.
    named: Vec<(String, Rc<Query>)>,
    depth: usize,
}

impl Queries {
    fn query(&mut self, parser: &mut Parser) -> Parsing<Query> {
        if self.depth > MAX_QUERY_DEPTH {
            let message = format_args!("a query is nested more than {MAX_QUERY_DEPTH} deep");
            return fail(parser.here(), message);
        }
        self.depth += 1;
        let outer_names = self.named.len();
        if parser.eat("WITH") {
            parser.refuse(&["RECURSIVE"])?;
            parser.parse_comma_separated(|parser| {
                let name = parser.name()?;
                parser.expect("AS")?;
                let query = parser.in_parentheses(|parser| self.query(parser))?;
                self.named.push((name, Rc::new(query)));
                Ok(())
            })?;
        }
        let mut query = self.union(parser)?;
        ordering(parser, &mut query)?;
        self.named.truncate(outer_names);
        self.depth -= 1;
        Ok(query)
    }

    fn union(&mut self, parser: &mut Parser) -> Parsing<Query> {
        let at = parser.here();
        let mut parts = vec![self.select(parser)?];
        // A UNION without ALL takes the duplicates out of everything before it.
        let mut distinct_parts = 0;
        while parser.eat("UNION") {
            if !parser.eat("ALL") {
                parser.eat("DISTINCT");
                distinct_parts = parts.len() + 1;
            }
            parts.push(self.select(parser)?);
        }
        parser.refuse(&["INTERSECT", "EXCEPT", "MINUS"])?;
        if distinct_parts > 0 {
            let input = FromItem::UnionAll(parts.drain(..distinct_parts).collect());
            parts.insert(0, Query { distinct: true, ..everything_of(input, at) });
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => everything_of(FromItem::UnionAll(parts), at),
        })
    }

    fn select(&mut self, parser: &mut Parser) -> Parsing<Query> {
        let at = parser.here();
        if parser.peek_token_ref().token == Token::LParen {
            let inner = parser.in_parentheses(|parser| self.query(parser))?;
            return Ok(everything_of(FromItem::Query(Rc::new(inner)), at));
        }
        let mut query = Query::default();
        self.read_from(parser, &mut query)?;
        parser.refuse(&["INSERT", "MAP", "REDUCE"])?;
        refuse_values(parser)?;
        parser.expect("SELECT")?;
        query.distinct = !parser.eat("ALL") && parser.eat("DISTINCT");
        let mut program = None;
        if transform::comes_next(parser) && !query.distinct {
            let (items, transform) = transform::parse(parser)?;
            (query.items, program) = (items, Some(Box::new(transform)));
        } else {
            query.items = parser.parse_comma_separated(item)?;
        }
        if query.from.is_none() {
            self.read_from(parser, &mut query)?;
        }
        query.filter = parser.eat("WHERE").then(|| expression::parse(parser)).transpose()?;
        if parser.eat("GROUP BY") {
            if parser.peek_nth_token_ref(1).token == Token::LParen {
                parser.refuse(&["ROLLUP", "CUBE"])?;
            }
            parser.refuse(&["GROUPING SETS"])?;
            query.group_by = parser.parse_comma_separated(expression::parse)?;
            parser.refuse(&["WITH ROLLUP", "WITH CUBE", "GROUPING SETS"])?;
        }
        query.having = parser.eat("HAVING").then(|| expression::parse(parser)).transpose()?;
        if parser.sees("WINDOW") {
            return needs_engine(parser.here(), "windows (WINDOW)");
        }
        Ok(match program {
            Some(program) => everything_of(FromItem::Transform(Box::new(query), program), at),
            None => query,
        })
    }

    fn read_from(&mut self, parser: &mut Parser, query: &mut Query) -> Parsing<()> {
        if parser.eat("FROM") {
            query.from = Some(self.relation(parser)?);
        }
        while parser.eat("LATERAL VIEW") {
            query.lateral_views.push(lateral_view(parser)?);
        }
        let joins = ["JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS"];
        if parser.peek_token_ref().token == Token::Comma || joins.iter().any(|w| parser.sees(w)) {
            return needs_engine(parser.here(), "joins (JOIN, or several tables in FROM)");
        }
        Ok(())
    }

    fn relation(&mut self, parser: &mut Parser) -> Parsing<Relation> {
        let at = parser.here();
        refuse_values(parser)?;
        let (input, name) = if parser.peek_token_ref().token == Token::LParen {
            (FromItem::Query(Rc::new(parser.in_parentheses(|parser| self.query(parser))?)), None)
        } else if matches!(parser.peek_token_ref().token, Token::SingleQuotedString(_)) {
            (FromItem::Files(parser.string()?), None)
        } else {
            let name = parser.table_name()?;
            if parser.peek_token_ref().token == Token::LParen {
                return unsupported(at, "a function in FROM, other than in a LATERAL VIEW,");
            }
            match self.named.iter().rfind(|(named, _)| *named == name) {
                Some((_, query)) => (FromItem::Query(Rc::clone(query)), Some(name)),
                None => (FromItem::Table(name.clone()), Some(name)),
            }
        };
        parser.refuse(&["TABLESAMPLE"])?;
        Ok(Relation { input, alias: parser.alias()?.or(name), at })
    }
}

fn refuse_values(parser: &Parser) -> Parsing<()> {
    let message = "VALUES is not supported by the udfkit evaluator: for rows of constants, write \
                   SELECT stack(2, 1, 'a', 2, 'b') AS (n, s)";
    if parser.sees("VALUES") { fail(parser.here(), message) } else { Ok(()) }
}

/// `SELECT * FROM input`.
fn everything_of(input: FromItem, at: Location) -> Query {
    Query {
        items: vec![Item { expr: Expr::leaf(ExprKind::Star(None), at), aliases: Vec::new() }],
        from: Some(Relation { input, alias: None, at }),
        ..Query::default()
    }
}

fn item(parser: &mut Parser) -> Parsing<Item> {
    let expr = expression::parse_item(parser)?;
    let aliases = if parser.sees("AS") && parser.peek_nth_token_ref(1).token == Token::LParen {
        parser.advance_token();
        parser.in_parentheses(|parser| parser.parse_comma_separated(Cursor::name))?
    } else {
        Vec::from_iter(parser.alias()?)
    };
    Ok(Item { expr, aliases })
}

fn lateral_view(parser: &mut Parser) -> Parsing<LateralView> {
    let outer = parser.eat("OUTER");
    let call = expression::parse(parser)?;
    // Hive demands the view's name, and Spark's users leave it out.
    let alias = if parser.sees("AS") { None } else { parser.alias()? };
    let named = parser.eat("AS");
    let columns = if named { parser.parse_comma_separated(Cursor::name)? } else { Vec::new() };
    Ok(LateralView { call, outer, alias, columns })
}

/// All rows meet in one place, as with one reducer, so SORT BY and CLUSTER BY give a total order.
fn ordering(parser: &mut Parser, query: &mut Query) -> Parsing<()> {
    if parser.eat("DISTRIBUTE BY") {
        query.distribute_by = parser.parse_comma_separated(expression::parse)?;
    }
    if parser.eat("ORDER BY") || parser.eat("SORT BY") || parser.eat("CLUSTER BY") {
        query.order_by = parser.parse_comma_separated(|parser| {
            let key = expression::parse(parser)?;
            let descending = !parser.eat("ASC") && parser.eat("DESC");
            let nulls_last = !parser.eat("NULLS FIRST") && (parser.eat("NULLS LAST") || descending);
            Ok((key, Direction { descending, nulls_last }))
        })?;
    }
    if parser.eat("LIMIT") {
        let first = row_count(parser)?;
        query.limit = Some(if parser.consume_token(&Token::Comma) {
            Limit { offset: first, count: row_count(parser)? }
        } else {
            let offset = if parser.eat("OFFSET") { row_count(parser)? } else { 0 };
            Limit { offset, count: first }
        });
    }
    Ok(())
}

fn row_count(parser: &mut Parser) -> Parsing<usize> {
    let found = parser.next_token();
    match &found.token {
        Token::Number(digits, _) if let Ok(count) = digits.parse() => Ok(count),
        _ => parser.expected("a number of rows", found),
    }
}
