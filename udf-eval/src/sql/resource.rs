//! The statements about libraries, files and temporary functions.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use udfkit_core::{Error, ErrorKind, Result};

use super::ast::{Resource, ResourceStatement};
use super::cursor::{Cursor, Parsing, fail, unsupported};

/// Reads what follows ADD, DELETE or LIST, if it is about JARs or files.
pub(super) fn command(verb: &str, text: &str) -> Option<Result<ResourceStatement>> {
    let (word, paths) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let resource = match word.to_uppercase().as_str() {
        "JAR" | "JARS" => Resource::Jar,
        "FILE" | "FILES" => Resource::File,
        _ => return None,
    };
    let syntax = |expected| Error::new(format!("syntax error: expected {expected} {word}"));
    Some(match (verb, paths.trim()) {
        ("ADD", "") => Err(syntax("a path after ADD").with_kind(ErrorKind::Syntax)),
        ("ADD", paths) => Ok(ResourceStatement::Add(resource, paths.to_owned())),
        ("DELETE", paths) => Ok(ResourceStatement::Delete(resource, paths.to_owned())),
        (_, "") => Ok(ResourceStatement::List(resource)),
        _ => Err(syntax("nothing after LIST").with_kind(ErrorKind::Syntax)),
    })
}

/// Reads CREATE or DROP FUNCTION, if one comes next.
pub(super) fn function(parser: &mut Parser) -> Parsing<Option<ResourceStatement>> {
    if parser.sees("CREATE FUNCTION") || parser.sees("DROP FUNCTION") {
        return unsupported(parser.here(), "a permanent function (write TEMPORARY FUNCTION)");
    }
    if parser.eat("DROP TEMPORARY FUNCTION") {
        let if_exists = parser.eat("IF EXISTS");
        return Ok(Some(ResourceStatement::DropFunction { name: name(parser)?, if_exists }));
    }
    if !parser.eat("CREATE TEMPORARY FUNCTION") {
        return Ok(None);
    }
    let name = name(parser)?;
    parser.expect("AS")?;
    let class = parser.string()?;
    let using = if parser.eat("USING") { parser.parse_comma_separated(used)? } else { Vec::new() };
    Ok(Some(ResourceStatement::CreateFunction { name, class, using }))
}

fn name(parser: &mut Parser) -> Parsing<String> {
    let (at, name) = (parser.here(), parser.name()?);
    if parser.consume_token(&Token::Period) {
        fail(at, "a temporary function belongs to no database")
    } else {
        Ok(name)
    }
}

fn used(parser: &mut Parser) -> Parsing<(Resource, String)> {
    let words = [("JAR", Resource::Jar), ("FILE", Resource::File)];
    match words.into_iter().find(|(word, _)| parser.eat(word)) {
        Some((_, resource)) => Ok((resource, parser.string()?)),
        None => parser.expected_ref("JAR or FILE", parser.peek_token_ref()),
    }
}
