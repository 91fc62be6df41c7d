//! Cuts a script into statements and fills in their variables.
//!
//! Both come before tokens, as in Hive: a variable may hold any piece of SQL, an earlier statement
//! may have set it, and the text of SET is not SQL at all.

use std::iter::from_fn;

use udfkit_core::{Error, Result};

use super::source::{Location, Source, advance, location_after};
use super::statement::is_command;
use super::tokens::{MAX_STATEMENT_BYTES, too_long};

/// The statements of a script, with spaces in place of their comments.
pub(crate) fn split(script: &str) -> impl Iterator<Item = Source> {
    let mut rest = script.strip_prefix('\u{feff}').unwrap_or(script);
    let mut at = Location::new(1, 1);
    from_fn(move || {
        let mut source = Source { text: String::new(), start: at };
        let mut command = false;
        while !rest.is_empty() {
            let started = !source.text.is_empty();
            if !started {
                source.start = at;
                command = is_command(rest);
            }
            // A command's paths and values may hold `--` and `/*`.
            let in_word = command && started && !source.text.ends_with(char::is_whitespace);
            let comment = if in_word { None } else { comment_length(rest) };
            let piece;
            (piece, rest) = rest.split_at(comment.unwrap_or_else(|| piece_length(rest)));
            let comment = comment.is_some() && (piece.starts_with("--") || piece.ends_with("*/"));
            at = advance(at, piece);
            match piece {
                ";" if started => break,
                _ if !started && (comment || piece == ";" || piece.trim().is_empty()) => {}
                // The tokenizer takes this `._` for the start of a number.
                "." if !command && rest.starts_with('_') && source.text.ends_with([')', ']']) => {
                    source.text.push_str(". ");
                }
                _ if comment => source.text.extend(piece.chars().map(blank)),
                _ => source.text.push_str(piece),
            }
        }
        source.text.truncate(source.text.trim_end().len());
        (!source.text.is_empty()).then_some(source)
    })
}

fn blank(c: char) -> char {
    if c == '\n' { c } else { ' ' }
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("--") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    // A comment that is never closed is left for the tokenizer to report.
    Some(text.strip_prefix("/*")?.find("*/").map_or(text.len(), |end| end + "/**/".len()))
}

/// The length of the quoted text or the one character that `text` starts with.
fn piece_length(text: &str) -> usize {
    let mut chars = text.char_indices();
    match chars.next() {
        Some((_, quote @ ('\'' | '"' | '`'))) => {
            while let Some((index, c)) = chars.next() {
                if c == quote {
                    return index + 1;
                } else if c == '\\' && quote != '`' {
                    chars.next();
                }
            }
            text.len()
        }
        first => first.map_or(0, |(_, c)| c.len_utf8()),
    }
}

/// Replaces each `${name}` for which `value` has one. Values are not searched for more names.
pub(crate) fn substitute(
    source: Source,
    value: impl Fn(&str) -> Result<Option<String>>,
) -> Result<Source> {
    let mut pieces = source.text.split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let mut offset = text.len();
    for piece in pieces {
        let blame = |error| source.blame(location_after(&source.text[..offset]), error);
        let found = match piece.split_once('}') {
            Some((name, rest)) => value(name).map_err(blame)?.map(|value| (value, rest)),
            None => None,
        };
        match found {
            Some((value, rest)) => text.extend([&value, rest]),
            None => text.extend(["${", piece]),
        }
        if text.len() > MAX_STATEMENT_BYTES {
            return Err(blame(Error::new(too_long())));
        }
        offset += "${".len() + piece.len();
    }
    Ok(Source { text, start: source.start })
}
