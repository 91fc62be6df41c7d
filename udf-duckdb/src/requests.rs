//! Reads the calls that a user names: `top_k(VARCHAR, 3)`, `top_k(DATE, 3) AS top_days` or `mean AS my_mean`.

use udfkit_core::{Error, Result};
use udfkit_host::ArrowArgument;

use crate::connection::Connection;

pub struct Request {
    /// One of the function's names in the library.
    pub function: String,
    /// The name that it is to have in DuckDB.
    pub name: String,
    /// `None` if the function is only renamed.
    pub arguments: Option<Vec<ArrowArgument>>,
}

pub fn parse(calls: &str, connection: &Connection) -> Result<Vec<Request>> {
    let calls = split(calls, ';').into_iter().filter(|call| !call.is_empty());
    calls.map(|call| request(call, connection).map_err(|error| error.context(call))).collect()
}

fn request(call: &str, connection: &Connection) -> Result<Request> {
    let misspelt = || Error::new("expected `name(TYPE, constant)`, `name AS other`, or both");
    let (function, rest) =
        call.split_at(call.find(|c: char| c == '(' || c.is_whitespace()).ok_or_else(misspelt)?);
    let (arguments, rest) = match rest.trim_start().strip_prefix('(') {
        Some(rest) => {
            rest.rsplit_once(')').map(|(inside, rest)| (Some(inside), rest)).ok_or_else(misspelt)?
        }
        None => (None, rest),
    };
    let name = match rest.split_whitespace().collect::<Vec<_>>()[..] {
        [] => function,
        [word, name]
            if word.eq_ignore_ascii_case("as")
                && name.chars().all(|c| c.is_alphanumeric() || c == '_') =>
        {
            name
        }
        _ => return Err(misspelt()),
    };
    let read = |inside: &str| {
        let texts = if inside.trim().is_empty() { Vec::new() } else { split(inside, ',') };
        texts.into_iter().map(|text| argument(text, connection)).collect::<Result<_>>()
    };
    let arguments = arguments.map(read).transpose()?;
    Ok(Request { function: function.to_lowercase(), name: name.to_lowercase(), arguments })
}

/// DuckDB itself reads the text: as a type if it can, and else as a constant.
fn argument(text: &str, connection: &Connection) -> Result<ArrowArgument> {
    let value = |sql: String| Ok(connection.query(&sql)?.pop().ok_or("it has no value")?);
    let as_type: Result<_> = value(format!("SELECT CAST(NULL AS {text})"));
    match as_type {
        Ok(null) => Ok(ArrowArgument::Column(null.data_type().clone())),
        Err(error) if error.kind() == udfkit_core::ErrorKind::Unsupported => Err(error),
        Err(_) => value(format!("SELECT ({text})")).map(ArrowArgument::Constant).map_err(
            |error: Error| error.context(format_args!("`{text}` is neither a type nor a constant")),
        ),
    }
}

/// Splits outside quotes and brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let is_separator = |c: char| {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => return c == separator && depth == 0,
        }
        false
    };
    text.split(is_separator).map(str::trim).collect()
}
