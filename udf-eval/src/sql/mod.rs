//! The SQL front end: from a script's text to [`ast`]. It knows no tables and no functions.
//!
//! `sqlparser` reads tokens and expressions, under a dialect that has Hive's operators. Clauses
//! and statements are read here, with its parser's cursor, because Hive orders them its own way.

pub(crate) mod ast;
mod create_table;
mod cursor;
mod dialect;
mod expression;
mod literal;
mod query;
mod resource;
mod script;
mod source;
mod statement;
mod tokens;
mod transform;

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use udfkit_core::Result;

pub(crate) use script::{split, substitute};
pub(crate) use source::{Location, Source};

/// Enough stack to walk any tree that is within the limits. Only the part in use takes memory.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// Extra stack for a long statement: a chain of operators is dropped recursively.
const STACK_BYTES_A_TOKEN: usize = 512;

/// Parses one statement. The caller has a stack of [`STACK_BYTES`] for the result.
pub(crate) fn parse(source: &Source) -> Result<ast::Statement> {
    if let Some(command) = statement::command(source.text()) {
        return command.map_err(|error| source.blame_statement(error));
    }
    let tokens = tokens::tokenize(source.text()).map_err(|error| source.syntax_error(error))?;
    let parsed = stacker::grow(STACK_BYTES + tokens.len() * STACK_BYTES_A_TOKEN, || {
        let mut parser = Parser::new(&dialect::Hive)
            .with_recursion_limit(source::MAX_EXPRESSION_DEPTH)
            .with_tokens_with_locations(tokens);
        let statement = statement::parse(&mut parser)?;
        match parser.peek_token_ref() {
            end if end.token == Token::EOF => Ok(statement),
            found => parser.expected_ref("the end of the statement", found),
        }
    });
    parsed.map_err(|error| source.syntax_error(error))
}
