//! Tells statements apart, and reads those that are not queries.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use udfkit_core::Result;

use super::ast::Statement;
use super::cursor::{Cursor, Parsing, unsupported};
use super::{create_table, query, resource};

/// The first words of the statements whose text is not SQL.
const COMMANDS: [&str; 4] = ["SET", "ADD", "DELETE", "LIST"];

/// The first words of the statements that Hive has, to tell them from misspellings.
const STATEMENTS: &str = "ABORT ADD ALTER ANALYZE COMMIT CREATE DELETE DFS DROP EXPORT GRANT \
    IMPORT INSERT LIST LOAD LOCK MERGE MSCK RELOAD RESET REVOKE ROLLBACK SHOW SOURCE START \
    TRUNCATE UNLOCK UPDATE USE VALUES";

/// The command that `text` starts with, and the text after it.
fn split_command(text: &str) -> Option<(&'static str, &str)> {
    COMMANDS.into_iter().find_map(|command| {
        let (word, rest) = text.split_at_checked(command.len())?;
        let ends = !rest.starts_with(|c: char| !c.is_whitespace() && c != ';');
        (ends && word.eq_ignore_ascii_case(command)).then_some((command, rest))
    })
}

pub(super) fn is_command(text: &str) -> bool {
    split_command(text).is_some()
}

/// Reads a statement that takes the rest of its text as it is.
pub(super) fn command(text: &str) -> Option<Result<Statement>> {
    match split_command(text.trim())? {
        ("SET", rest) => Some(set(rest.trim())),
        (verb, rest) => Some(resource::command(verb, rest.trim())?.map(Statement::Resource)),
    }
}

fn set(text: &str) -> Result<Statement> {
    let (key, value) = text.split_once('=').map_or((text, None), |(k, v)| (k.trim(), Some(v)));
    match value {
        _ if key.contains(char::is_whitespace) => {
            bail!(Syntax, "syntax error: expected SET key=value")
        }
        Some(_) if key.is_empty() => bail!(Syntax, "syntax error: expected a key before `=`"),
        Some(value) => Ok(Statement::Set { key: key.to_owned(), value: value.trim().to_owned() }),
        None => Ok(Statement::ShowSettings((!key.is_empty()).then(|| key.to_owned()))),
    }
}

pub(super) fn parse(parser: &mut Parser) -> Parsing<Statement> {
    if query::comes_next(parser) {
        query::parse(parser).map(Statement::Query)
    } else if parser.eat("EXPLAIN") {
        parser.refuse(&["EXTENDED", "FORMATTED", "DEPENDENCY", "AUTHORIZATION", "ANALYZE"])?;
        query::parse(parser).map(Statement::Explain)
    } else if parser.eat("DESCRIBE") || parser.eat("DESC") {
        describe(parser)
    } else if parser.eat("SHOW FUNCTIONS") {
        pattern(parser).map(Statement::ShowFunctions)
    } else if parser.eat("SHOW TABLES") {
        pattern(parser).map(Statement::ShowTables)
    } else if ["TABLE", "EXTERNAL TABLE", "TEMPORARY TABLE", "TEMPORARY EXTERNAL TABLE"]
        .iter()
        .any(|table| parser.eat(&format!("CREATE {table}")))
    {
        create_table::parse(parser)
    } else if parser.eat("DROP TABLE") {
        // As in Hive, dropping a table that is not there is no error. No file is ever deleted.
        parser.eat("IF EXISTS");
        let name = parser.table_name()?;
        parser.eat("PURGE");
        Ok(Statement::DropTable(name))
    } else if parser.eat("LOAD DATA") {
        load_data(parser)
    } else if let Some(statement) = resource::function(parser)? {
        Ok(Statement::Resource(statement))
    } else {
        refuse(parser)
    }
}

fn refuse(parser: &Parser) -> Parsing<Statement> {
    let Some(first) = STATEMENTS.split(' ').find(|word| parser.sees(word)) else {
        return parser.expected_ref("a statement, such as SELECT", parser.peek_token_ref());
    };
    let word = |n| parser.peek_nth_token_ref(n).to_string().to_uppercase();
    let name = match (first, word(1)) {
        ("CREATE" | "DROP", second) if second == "TEMPORARY" => {
            format!("{first} {second} {}", word(2))
        }
        ("ADD" | "ALTER" | "CREATE" | "DROP" | "LOAD" | "SHOW", second) if second != "EOF" => {
            format!("{first} {second}")
        }
        _ => first.to_owned(),
    };
    unsupported(parser.here(), name)
}

fn describe(parser: &mut Parser) -> Parsing<Statement> {
    let more = parser.peek_nth_token_ref(1).token != Token::EOF;
    if parser.eat("FUNCTION") {
        let extended = parser.eat("EXTENDED");
        let found = parser.next_token();
        let name = match found.token {
            Token::EOF => return parser.expected("a function's name", found),
            Token::Word(word) => word.value,
            Token::SingleQuotedString(name) => name,
            operator => operator.to_string(),
        };
        Ok(Statement::DescribeFunction { name, extended })
    } else if (more && parser.eat("QUERY")) || query::comes_next(parser) {
        query::parse(parser).map(Statement::DescribeQuery)
    } else {
        if more {
            parser.refuse(&["EXTENDED", "FORMATTED", "DATABASE", "SCHEMA"])?;
        }
        parser.table_name().map(Statement::DescribeTable)
    }
}

fn pattern(parser: &mut Parser) -> Parsing<Option<String>> {
    let like = parser.eat("LIKE");
    match parser.peek_token_ref().token {
        Token::EOF if !like => Ok(None),
        Token::Word(_) => parser.name().map(Some),
        _ => parser.string().map(Some),
    }
}

fn load_data(parser: &mut Parser) -> Parsing<Statement> {
    // Every path is local.
    parser.eat("LOCAL");
    parser.expect("INPATH")?;
    let path = parser.string()?;
    let overwrite = parser.eat("OVERWRITE");
    parser.expect("INTO TABLE")?;
    let table = parser.table_name()?;
    parser.refuse(&["PARTITION"])?;
    Ok(Statement::LoadData { path, table, overwrite })
}
