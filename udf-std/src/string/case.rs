//! Upper and lower case.

use udfkit::prelude::*;

use super::needle::find;
use crate::textual::all_as_text;

/// A char or a varchar keeps its type.
fn same_kind(call: &Call) -> Result<SqlType> {
    Ok(call.given_types().iter().find(|ty| ty.is_string()).cloned().unwrap_or(SqlType::String))
}

struct Lower;

/// A string in lower case.
///
/// ```sql
/// SELECT lower('HÉllo');
/// -- héllo
/// ```
#[udf(aliases = ["lcase"], argument_types = all_as_text, return_type = same_kind)]
impl Lower {
    fn evaluate(text: Str, out: &mut Text) {
        push_lower(text, out);
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        batch.columns[0].map_ascii(|byte| byte.to_ascii_lowercase())
    }
}

#[inline(always)]
fn push_lower(text: Str, out: &mut Text) {
    // Only a sigma's lower case depends on its neighbours.
    if find(text, "Σ").is_some() {
        return out.push_str(&text.to_lowercase());
    }
    push_mapped(text, |byte| byte.to_ascii_lowercase(), char::to_lowercase, out);
}

#[inline(always)]
fn push_mapped<I: Iterator<Item = char>>(
    text: Str,
    ascii: impl Fn(u8) -> u8,
    other: impl Fn(char) -> I,
    out: &mut Text,
) {
    for c in text.chars() {
        if c.is_ascii() {
            out.push_ascii(&[ascii(c as u8)])
        } else {
            other(c).for_each(|c| out.push(c))
        }
    }
}

struct Upper;

/// A string in upper case.
///
/// ```sql
/// SELECT upper('straße');
/// -- STRASSE
/// ```
#[udf(aliases = ["ucase"], argument_types = all_as_text, return_type = same_kind)]
impl Upper {
    fn evaluate(text: Str, out: &mut Text) {
        push_mapped(text, |byte| byte.to_ascii_uppercase(), char::to_uppercase, out);
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        batch.columns[0].map_ascii(|byte| byte.to_ascii_uppercase())
    }
}

/// A string in lower case, but for the first letter after each white space.
///
/// ```sql
/// SELECT initcap('hello wORLD');
/// -- Hello World
/// ```
#[udf]
fn initcap(text: Str, out: &mut Text) {
    let mut starts_word = true;
    let mut push = |c: char| {
        out.push(if starts_word { title_case(c) } else { c });
        starts_word = is_java_whitespace(c);
    };
    if text.contains('Σ') {
        text.to_lowercase().chars().for_each(push);
    } else {
        text.chars().flat_map(char::to_lowercase).for_each(&mut push);
    }
}

/// As `Character.toTitleCase`, which never turns one character into two.
fn title_case(lower: char) -> char {
    let mut upper = lower.to_uppercase();
    match lower {
        'ǆ' => 'ǅ',
        'ǉ' => 'ǈ',
        'ǌ' => 'ǋ',
        'ǳ' => 'ǲ',
        _ if upper.len() > 1 => lower,
        _ => upper.next().unwrap_or(lower),
    }
}

/// Java leaves out the spaces that forbid a line break.
fn is_java_whitespace(c: char) -> bool {
    matches!(c, '\x1c'..='\x1f')
        || (c.is_whitespace() && !"\u{85}\u{a0}\u{2007}\u{202f}".contains(c))
}
