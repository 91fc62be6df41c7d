//! Upper and lower case.

use udfkit::prelude::*;

use crate::block::ascii_block;
use crate::coercion::all_as_text;
use crate::needle::find;

/// A char or a varchar keeps its type.
fn same_kind(call: &Call) -> Result<SqlType> {
    Ok(call.given_types().iter().find(|ty| ty.is_string()).cloned().unwrap_or(SqlType::String))
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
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
        out.push_lowercase(text);
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        let other = |c: char| only(c.to_lowercase()).filter(|_| c != 'Σ');
        batch.columns[0].map_chars(|byte| byte.to_ascii_lowercase(), other)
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
        out.push_uppercase(text);
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        batch.columns[0].map_chars(|byte| byte.to_ascii_uppercase(), |c| only(c.to_uppercase()))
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
    if let Some(block) = ascii_block(text) {
        let mut result = [block[0].to_ascii_uppercase(); 48];
        for ((new, byte), &before) in result[1..].iter_mut().zip(&block[1..]).zip(block) {
            *new = if is_ascii_space(before) {
                byte.to_ascii_uppercase()
            } else {
                byte.to_ascii_lowercase()
            };
        }
        return out.push_ascii_prefix(&result, text.len());
    }
    let lowered = find(text, "Σ").map(|_| text.to_lowercase());
    let mut starts_word = true;
    for c in lowered.as_deref().unwrap_or(&text).chars() {
        if c.is_ascii() {
            let cases = [c.to_ascii_lowercase(), c.to_ascii_uppercase()];
            out.push_ascii(&[cases[usize::from(starts_word)] as u8]);
            starts_word = is_ascii_space(c as u8);
        } else {
            for c in c.to_lowercase() {
                out.push(if starts_word { title_case(c) } else { c });
                // Java leaves out the spaces that forbid a line break.
                starts_word = c.is_whitespace() && !"\u{85}\u{a0}\u{2007}\u{202f}".contains(c);
            }
        }
    }
}

/// As `Character.toTitleCase`, which never turns one character into two.
fn title_case(lower: char) -> char {
    match lower {
        'ǆ' => 'ǅ',
        'ǉ' => 'ǈ',
        'ǌ' => 'ǋ',
        'ǳ' => 'ǲ',
        _ => only(lower.to_uppercase()).unwrap_or(lower),
    }
}

/// As `Character.isWhitespace`.
#[inline(always)]
fn is_ascii_space(byte: u8) -> bool {
    (byte.wrapping_sub(b'\t') < 5) | (byte.wrapping_sub(0x1c) < 5)
}
