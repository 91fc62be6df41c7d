//! Walks JSON text as Hive's parser does, which is a little more forgiving than the standard.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use udfkit::prelude::*;

/// How deep arrays and objects may nest. Hive's parser stops here too.
const MAX_DEPTH: usize = 1000;

pub(super) type Walk<T> = serde_json::Result<T>;

/// Runs `reader` on a document, and again on a mended copy if it has faults that Hive forgives.
/// Text after the first value is ignored.
#[inline]
pub(super) fn read<T>(
    json: &str,
    mut reader: impl FnMut(&str) -> Walk<Option<T>>,
) -> Result<Option<T>> {
    check_depth(json)?;
    let json = json.trim_ascii_start();
    if !json.starts_with(['{', '[']) {
        return Ok(None);
    }
    Ok(reader(json).unwrap_or_else(|_| reader(&mended(json)?).ok()?))
}

#[inline]
fn check_depth(json: &str) -> Result<()> {
    let openings = || memchr::memchr2_iter(b'[', b'{', json.as_bytes());
    if json.len() <= MAX_DEPTH || openings().nth(MAX_DEPTH).is_none() {
        return Ok(());
    }
    let mut depth = 0_usize;
    for token in tokens(json) {
        match token {
            "[" | "{" => depth += 1,
            "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(Error::new(format!("the JSON nests more than {MAX_DEPTH} deep")));
        }
    }
    Ok(())
}

/// In strings, escapes control characters, and drops each backslash that escapes nothing.
#[cold]
fn mended(json: &str) -> Option<String> {
    let mut out = String::with_capacity(json.len());
    for token in tokens(json) {
        let mut chars = token.chars();
        while let Some(mut c) = chars.next() {
            if c == '\\' && token.starts_with('"') {
                c = chars.next()?;
                if "\"\\bfnrtu".contains(c) {
                    out.push('\\');
                }
            }
            match c {
                ..' ' => out += &format!("\\u{:04x}", u32::from(c)),
                _ => out.push(c),
            }
        }
        out.push(' ');
    }
    Some(out)
}

/// The strings (with their quotes), words and punctuation of some JSON, valid or not.
pub(super) fn tokens(json: &str) -> impl Iterator<Item = &str> {
    let is_mark = |byte: &u8| b"[]{},:\"".contains(byte);
    let mut rest = json;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match bytes.first()? {
            b'"' => string_length(bytes),
            first if is_mark(first) => Some(1),
            _ => bytes.iter().position(|byte| is_mark(byte) || byte.is_ascii_whitespace()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    })
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The first value in some JSON.
pub(super) fn whole(json: &str) -> Walk<&str> {
    <&RawValue>::deserialize(&mut Deserializer::from_str(json)).map(RawValue::get)
}

/// Visits the members, if `json` is an object.
#[inline]
pub(super) fn each_member<'a>(json: &'a str, visit: impl FnMut(&[u8], &'a str)) -> Walk<()> {
    if !json.starts_with('{') {
        return Ok(());
    }
    Deserializer::from_str(json).deserialize_map(Members(visit))
}

/// Visits the elements, if `json` is an array.
#[inline]
pub(super) fn each_element<'a>(json: &'a str, visit: impl FnMut(&'a str)) -> Walk<()> {
    if !json.starts_with('[') {
        return Ok(());
    }
    Deserializer::from_str(json).deserialize_seq(Elements(visit))
}

/// What a quoted string says. Half of a surrogate pair comes as three bytes that are not UTF-8.
pub(super) fn unescape(string: &str) -> Walk<Cow<'_, [u8]>> {
    Unescaped::deserialize(&mut Deserializer::from_str(string)).map(|text| text.0)
}

struct Members<F>(F);

impl<'a, F: FnMut(&[u8], &'a str)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    #[inline]
    fn visit_map<M: MapAccess<'a>>(mut self, mut members: M) -> Result<(), M::Error> {
        while let Some((key, value)) = members.next_entry::<Unescaped, &RawValue>()? {
            self.0(&key.0, value.get());
        }
        Ok(())
    }
}

struct Elements<F>(F);

impl<'a, F: FnMut(&'a str)> Visitor<'a> for Elements<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    #[inline]
    fn visit_seq<S: SeqAccess<'a>>(mut self, mut elements: S) -> Result<(), S::Error> {
        while let Some(element) = elements.next_element::<&RawValue>()? {
            self.0(element.get());
        }
        Ok(())
    }
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Unescaped<'a>(#[serde(borrow)] Cow<'a, [u8]>);
