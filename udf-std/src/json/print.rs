//! Prints valid JSON as Hive does: without spaces, with Java's numbers and few escapes.

use std::borrow::Cow;
use std::fmt::{self, Write};

use udfkit::text::write_double;

use super::document::{tokens, unescape};

/// A function's result: a string loses its quotes and escapes.
#[inline]
pub(super) fn value(json: &str, out: &mut impl Write) -> fmt::Result {
    match (verbatim(json), json.as_bytes()[0]) {
        (Some(text), _) => out.write_str(text),
        (_, b'"') => each_unescaped(json, |text| out.write_str(text)),
        (_, b'[' | b'{') => nested(json, out),
        _ => number(json, "", out),
    }
}

/// As `value`, borrowed from `source` where `json` is a part of it that needs no change.
pub(super) fn cell<'a>(json: &str, source: &'a str) -> Option<Cow<'a, str>> {
    if json == "null" {
        return None;
    }
    let in_source = |text: &str| {
        let start = text.as_ptr().addr().checked_sub(source.as_ptr().addr())?;
        source.get(start..start + text.len())
    };
    verbatim(json).and_then(in_source).map(Cow::Borrowed).or_else(|| {
        let mut text = String::new();
        value(json, &mut text).ok().map(|()| text.into())
    })
}

pub(super) fn list(items: &[&str], out: &mut impl Write) -> fmt::Result {
    for (place, item) in items.iter().enumerate() {
        out.write_char(if place == 0 { '[' } else { ',' })?;
        nested(item, out)?;
    }
    out.write_char(']')
}

/// The text of a value that is printed as it stands.
#[inline]
fn verbatim(json: &str) -> Option<&str> {
    match json.as_bytes()[0] {
        b'"' => Some(&json[1..json.len() - 1]).filter(|text| !text.contains('\\')),
        b'[' | b'{' => None,
        b't' | b'f' | b'n' => Some(json),
        _ => Some(json).filter(|&number| number != "-0" && !number.contains(['.', 'e', 'E'])),
    }
}

fn nested(json: &str, out: &mut impl Write) -> fmt::Result {
    tokens(json).try_for_each(|token| match token.as_bytes()[0] {
        b'"' if verbatim(token).is_none() => string(token, out),
        b'-' | b'0'..=b'9' if verbatim(token).is_none() => number(token, "\"", out),
        _ => out.write_str(token),
    })
}

/// JSON has no infinity, so inside a document one is written in quotes.
fn number(json: &str, infinity_quote: &str, out: &mut impl Write) -> fmt::Result {
    if json == "-0" {
        return out.write_char('0');
    }
    let number: f64 = json.parse().map_err(|_| fmt::Error)?;
    let quote = if number.is_finite() { "" } else { infinity_quote };
    out.write_str(quote)?;
    write_double(number, out)?;
    out.write_str(quote)
}

fn string(json: &str, out: &mut impl Write) -> fmt::Result {
    out.write_char('"')?;
    each_unescaped(json, |text| {
        text.chars().try_for_each(|c| match "\"\\\x08\x0c\n\r\t".find(c) {
            Some(place) => write!(out, "\\{}", &"\"\\bfnrt"[place..=place]),
            None if c < ' ' => write!(out, "\\u{:04X}", u32::from(c)),
            None => out.write_char(c),
        })
    })?;
    out.write_char('"')
}

/// Hands over a quoted string's text in pieces, with Java's `?` for half a surrogate pair.
fn each_unescaped(json: &str, mut write: impl FnMut(&str) -> fmt::Result) -> fmt::Result {
    unescape(json).map_err(|_| fmt::Error)?.utf8_chunks().try_for_each(|chunk| {
        write(chunk.valid())?;
        write(if chunk.invalid() == [0xed] { "?" } else { "" })
    })
}
