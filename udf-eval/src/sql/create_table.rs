//! What follows CREATE TABLE.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use udfkit_core::SqlType;

use super::ast::{Definition, RowFormat, Statement};
use super::cursor::{Cursor, Parsing, unsupported};
use super::dialect;

pub(super) fn parse(parser: &mut Parser) -> Parsing<Statement> {
    let refuse_unsupported = |parser: &Parser| {
        if parser.sees("AS") || parser.sees("LIKE") {
            let word = parser.peek_token_ref().to_string().to_uppercase();
            return unsupported(parser.here(), format_args!("CREATE TABLE … {word}"));
        }
        parser.refuse(&["CLUSTERED BY", "SKEWED BY", "STORED BY", "USING"])
    };
    let if_not_exists = parser.eat("IF NOT EXISTS");
    let name = parser.table_name()?;
    refuse_unsupported(parser)?;
    let list =
        |parser: &mut Parser| parser.in_parentheses(|parser| parser.parse_comma_separated(column));
    let has_columns = parser.peek_token_ref().token == Token::LParen;
    let columns = if has_columns { list(parser)? } else { Vec::new() };
    string_after(parser, "COMMENT")?;
    let partitions = if parser.eat("PARTITIONED BY") { list(parser)? } else { Vec::new() };
    refuse_unsupported(parser)?;
    let row_format = parser.eat("ROW FORMAT").then(|| row_format(parser)).transpose()?;
    let stored_as = parser.eat("STORED AS").then(|| file_format(parser)).transpose()?;
    let location = string_after(parser, "LOCATION")?;
    let properties = properties(parser, "TBLPROPERTIES")?;
    refuse_unsupported(parser)?;
    if columns.is_empty() {
        return parser.expected_ref("the table's columns after its name", parser.peek_token_ref());
    }
    let definition =
        Definition { name, columns, partitions, row_format, stored_as, location, properties };
    Ok(Statement::CreateTable { definition: Box::new(definition), if_not_exists })
}

fn column(parser: &mut Parser) -> Parsing<(String, SqlType)> {
    parser.refuse(&["PRIMARY KEY", "FOREIGN KEY", "CONSTRAINT"])?;
    let column = (parser.name()?, dialect::sql_type(parser)?);
    parser.refuse(&["NOT NULL", "PRIMARY KEY", "UNIQUE", "DEFAULT", "CHECK"])?;
    string_after(parser, "COMMENT")?;
    Ok(column)
}

pub(super) fn row_format(parser: &mut Parser) -> Parsing<RowFormat> {
    if let Some(class) = string_after(parser, "SERDE")? {
        let properties = properties(parser, "WITH SERDEPROPERTIES")?;
        return Ok(RowFormat { class, properties });
    }
    parser.expect("DELIMITED")?;
    let mut properties = Vec::new();
    for (clause, key) in [
        ("FIELDS TERMINATED BY", "field.delim"),
        ("ESCAPED BY", "escape.delim"),
        ("COLLECTION ITEMS TERMINATED BY", "collection.delim"),
        ("MAP KEYS TERMINATED BY", "mapkey.delim"),
        ("LINES TERMINATED BY", "line.delim"),
        ("NULL DEFINED AS", "serialization.null.format"),
    ] {
        properties.extend(string_after(parser, clause)?.map(|value| (key.to_owned(), value)));
    }
    Ok(RowFormat { class: "LazySimpleSerDe".to_owned(), properties })
}

fn file_format(parser: &mut Parser) -> Parsing<String> {
    parser.refuse(&["INPUTFORMAT"])?;
    Ok(parser.name()?.to_uppercase())
}

fn string_after(parser: &mut Parser, words: &str) -> Parsing<Option<String>> {
    parser.eat(words).then(|| parser.string()).transpose()
}

fn properties(parser: &mut Parser, words: &str) -> Parsing<Vec<(String, String)>> {
    if !parser.eat(words) {
        return Ok(Vec::new());
    }
    parser.in_parentheses(|parser| {
        parser.parse_comma_separated(|parser| {
            let key = parser.string()?;
            parser.expect_token(&Token::Eq)?;
            Ok((key, parser.string()?))
        })
    })
}
