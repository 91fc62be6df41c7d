//! `SELECT TRANSFORM(…) USING 'command' AS (…)`.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use udfkit_core::SqlType;

use super::ast::{Item, Transform};
use super::cursor::{Cursor, Parsing, fail};
use super::{create_table, dialect, expression};

const SHELL_WORDS: [&str; 9] = ["|", "||", "&", "&&", ";", "<", ">", ">>", "2>&1"];

pub(super) fn comes_next(parser: &Parser) -> bool {
    parser.sees("TRANSFORM") && parser.peek_nth_token_ref(1).token == Token::LParen
}

/// The select list that feeds the program, and the program.
pub(super) fn parse(parser: &mut Parser) -> Parsing<(Vec<Item>, Transform)> {
    let at = parser.here();
    parser.expect("TRANSFORM")?;
    let item = |parser: &mut Parser| {
        Ok(Item { expr: expression::parse_item(parser)?, aliases: Vec::new() })
    };
    let items = parser.in_parentheses(|parser| parser.parse_comma_separated(item))?;
    let row_format = |parser: &mut Parser| {
        let format =
            parser.eat("ROW FORMAT").then(|| create_table::row_format(parser)).transpose()?;
        parser.refuse(&["RECORDWRITER", "RECORDREADER"]).map(|()| format)
    };
    let input_format = row_format(parser)?;
    parser.expect("USING")?;
    let command_at = parser.here();
    let command = words(&parser.string()?).or_else(|message| fail(command_at, message))?;
    let columns = match parser.eat("AS") {
        false => Vec::new(),
        true if parser.peek_token_ref().token == Token::LParen => parser.in_parentheses(columns)?,
        true => columns(parser)?,
    };
    let output_format = row_format(parser)?;
    Ok((items, Transform { command, input_format, columns, output_format, at }))
}

fn columns(parser: &mut Parser) -> Parsing<Vec<(String, SqlType)>> {
    parser.parse_comma_separated(|parser| {
        let name = parser.name()?;
        Ok((name, if parser.sees_name() { dialect::sql_type(parser)? } else { SqlType::String }))
    })
}

/// Splits a command as Hive does: at spaces outside quotes, with no shell and no escapes.
fn words(command: &str) -> Result<Vec<String>, &'static str> {
    let (mut words, mut rest) = (Vec::new(), command.trim_start());
    while !rest.is_empty() {
        if rest.split_whitespace().next().is_some_and(|word| SHELL_WORDS.contains(&word)) {
            return Err("as in Hive, no shell runs the command: write USING 'sh -c \"…\"'");
        }
        let (mut word, mut quote, mut characters) = (String::new(), None, rest.chars());
        for character in characters.by_ref() {
            match (quote, character) {
                (None, '"' | '\'') => quote = Some(character),
                (None, ' ' | '\n') => break,
                _ if quote == Some(character) => quote = None,
                _ => word.push(character),
            }
        }
        if quote.is_some() {
            return Err("a quote in the command is never closed");
        }
        words.push(word);
        rest = characters.as_str().trim_start_matches([' ', '\n']);
    }
    if words.is_empty() { Err("the command is empty") } else { Ok(words) }
}
