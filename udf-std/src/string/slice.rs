//! Functions that return a part of their argument.

use std::ops::Range;

use udfkit::prelude::*;

use crate::needle::{find, rfind};

struct Trim;

/// A string without the spaces at either end. Tabs and line breaks stay.
///
/// A second argument gives the characters to remove instead.
///
/// ```sql
/// SELECT concat('[', trim('  a b '), ']'), trim('xyaxby', 'xy');
/// -- [a b]	axb
/// ```
#[udf]
impl Trim {
    fn evaluate(text: Str) -> Str {
        let kept = unspaced(text);
        text.slice(kept.start.min(kept.end)..kept.end)
    }

    fn evaluate<'a>(text: Str<'a>, characters: &str) -> Str<'a> {
        text.narrow(text.as_str().trim_matches(is_among(characters)))
    }
}

struct Ltrim;

/// A string without the spaces at its start.
///
/// A second argument gives the characters to remove instead.
///
/// ```sql
/// SELECT concat('[', ltrim('  a b '), ']'), ltrim('0070', '0');
/// -- [a b ]	70
/// ```
#[udf]
impl Ltrim {
    fn evaluate(text: Str) -> Str {
        text.slice(unspaced(text).start..)
    }

    fn evaluate<'a>(text: Str<'a>, characters: &str) -> Str<'a> {
        text.narrow(text.as_str().trim_start_matches(is_among(characters)))
    }
}

struct Rtrim;

/// A string without the spaces at its end.
///
/// A second argument gives the characters to remove instead.
///
/// ```sql
/// SELECT concat('[', rtrim('  a b '), ']'), rtrim('1.500', '0.');
/// -- [  a b]	1.5
/// ```
#[udf]
impl Rtrim {
    fn evaluate(text: Str) -> Str {
        text.slice(..unspaced(text).end)
    }

    fn evaluate<'a>(text: Str<'a>, characters: &str) -> Str<'a> {
        text.narrow(text.as_str().trim_end_matches(is_among(characters)))
    }
}

/// A plain loop beats a search on the few characters that are usual.
#[inline(always)]
fn is_among(characters: &str) -> impl Fn(char) -> bool {
    move |wanted| characters.chars().any(|character| character == wanted)
}

/// Where the leading spaces end and the trailing ones begin. If all is space, that is `len..0`.
#[inline(always)]
fn unspaced(text: Str) -> Range<usize> {
    match text.mask(|byte| byte != b' ') {
        Some(kept) => {
            text.len().min(kept.trailing_zeros() as usize)..64 - kept.leading_zeros() as usize
        }
        None => text.len() - text.trim_start_matches(' ').len()..text.trim_end_matches(' ').len(),
    }
}

struct Substr;

/// The characters of a string, or bytes of a binary, from a position on: all, or so many.
///
/// A negative position counts from the end, and 0 is the same as 1.
///
/// ```sql
/// SELECT substr('hello', 2, 3), substr('hello', -2);
/// -- ell	lo
/// ```
#[udf(aliases = ["mid", "substring"])]
impl Substr {
    fn evaluate(text: Str, start: i32) -> Str {
        substring(text, start, i32::MAX)
    }

    fn evaluate(text: Str, start: i32, length: i32) -> Str {
        substring(text, start, length)
    }

    fn evaluate(data: &[u8], start: i32) -> &[u8] {
        &data[window(data.len(), start, i32::MAX)]
    }

    fn evaluate(data: &[u8], start: i32, length: i32) -> &[u8] {
        &data[window(data.len(), start, length)]
    }
}

#[inline(always)]
fn substring(text: Str, start: i32, length: i32) -> Str {
    let count = if start < 0 { text.char_count() } else { text.len() };
    let chars = window(count, start, length);
    text.split_at_char(chars.start).1.split_at_char(chars.len()).0
}

/// A position before the first item or after the last gives nothing.
#[inline(always)]
fn window(count: usize, start: i32, length: i32) -> Range<usize> {
    let distance = start.unsigned_abs() as usize;
    let from = if start < 0 { count.wrapping_sub(distance) } else { distance.saturating_sub(1) };
    let from = from.min(count);
    from..count.min(from + length.max(0) as usize)
}

/// What comes before the nth occurrence of a delimiter; for a negative n, what comes after the nth
/// from the end.
///
/// ```sql
/// SELECT substring_index('www.apache.org', '.', 2), substring_index('www.apache.org', '.', -1);
/// -- www.apache	org
/// ```
#[udf]
fn substring_index<'a>(text: Str<'a>, delimiter: &str, count: i32) -> Str<'a> {
    let (Some(first), Some(last)) = (delimiter.chars().next(), delimiter.chars().next_back())
    else {
        return text.slice(..0);
    };
    if let (&[byte], 1..64) = (delimiter.as_bytes(), count)
        && let Some(places) = text.mask(|other| other == byte)
    {
        let places = (1..count).fold(places, |left, _| left & left.wrapping_sub(1));
        return text.slice(..text.len().min(places.trailing_zeros() as usize));
    }
    // As in Hive, occurrences may overlap.
    let (mut part, mut unread) = (0..0, 0..text.len());
    for _ in 0..count.unsigned_abs() {
        if count > 0 {
            let Some(at) = find(text.slice(unread.clone()), delimiter) else { return text };
            part = 0..unread.start + at;
            unread.start += at + first.len_utf8();
        } else {
            let Some(at) = rfind(text.slice(unread.clone()), delimiter) else { return text };
            part = at + delimiter.len()..text.len();
            unread.end = at + delimiter.len() - last.len_utf8();
        }
    }
    text.slice(part)
}
