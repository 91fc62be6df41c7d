//! Reads one primitive value from its text.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};
use chrono::{NaiveDate, NaiveDateTime};
use udfkit_core::{Column, Decimal, Result, SqlType, text};

/// Appends the value that `text` spells. Returns `false`, having appended nothing, if it spells
/// none, or if a strict read would lose part of it.
pub(super) fn push(out: &mut Column, ty: &SqlType, text: &str, lenient: bool) -> Result<bool> {
    macro_rules! push {
        ($value:expr) => {
            $value.map_or(Ok(false), |value| out.push(value).map(|()| true))
        };
    }
    // Hive's reader is its CAST, but that it allows no spaces around a value.
    let forgiven = (lenient && text.trim_ascii() == text).then_some(text);
    let whole = || integer(text).or_else(|| text::parse_integer(forgiven?));
    match *ty {
        SqlType::String => push!(Some(text)),
        SqlType::Varchar(length) => push!(shorten(text, length.into(), lenient)),
        SqlType::Char(length) => {
            push!(
                shorten(text.trim_end_matches(' '), length.into(), lenient)
                    .map(|t| t.trim_end_matches(' '))
            )
        }
        SqlType::Binary => push!(binary(text, lenient)),
        _ if text.is_empty() => {
            out.push_null();
            Ok(true)
        }
        SqlType::Boolean => push!(
            [false, true]
                .into_iter()
                .find(|&value| { text.eq_ignore_ascii_case(if value { "true" } else { "false" }) })
        ),
        SqlType::TinyInt => push!(whole().and_then(|value| i8::try_from(value).ok())),
        SqlType::SmallInt => push!(whole().and_then(|value| i16::try_from(value).ok())),
        SqlType::Int => push!(whole().and_then(|value| i32::try_from(value).ok())),
        SqlType::BigInt => push!(whole()),
        SqlType::Float => push!(text::parse_float(text)),
        SqlType::Double => push!(text::parse_double(text)),
        SqlType::Decimal(precision, scale) => push!(decimal(text, precision, scale)),
        SqlType::Date => match date(text) {
            None => push!(forgiven.filter(|text| !text.contains(' ')).and_then(text::parse_date)),
            exact => push!(exact),
        },
        SqlType::Timestamp => match timestamp(text, ' ') {
            None => {
                push!(forgiven.filter(|text| text.contains(' ')).and_then(text::parse_timestamp))
            }
            exact => push!(exact),
        },
        _ => Ok(false),
    }
}

/// Also `12.0`, as data frames write it; but not `12.000`, which may be twelve thousand.
pub(super) fn integer(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        let (whole, fraction) = text.split_once('.')?;
        let is_zero = fraction.len() != 3 && fraction.bytes().all(|digit| digit == b'0');
        whole.parse().ok().filter(|_| is_zero)
    })
}

pub(super) fn decimal(text: &str, precision: u8, scale: u8) -> Option<Decimal> {
    let value: Decimal = text.parse().ok().filter(|_| text.trim_ascii() == text)?;
    value.fit(precision, scale)
}

/// A real day, as `yyyy-M-d`. Hive rolls the 30th of February over into March.
pub(super) fn date(text: &str) -> Option<NaiveDate> {
    let (year, month, day) = match text.as_bytes() {
        all @ [_, _, _, _, b'-', _, _, b'-', ..] => (&all[..4], &all[5..7], &all[8..]),
        all @ [_, _, _, _, b'-', _, b'-', ..] => (&all[..4], &all[5..6], &all[7..]),
        _ => return None,
    };
    NaiveDate::from_ymd_opt(number(year, 4)? as i32, number(month, 2)?, number(day, 2)?)
}

pub(super) fn timestamp(text: &str, before_time: char) -> Option<NaiveDateTime> {
    let (day, time) = text.split_once(before_time)?;
    let mut parts = time.as_bytes().splitn(3, |&byte| byte == b':');
    let (hour, minute) = (number(parts.next()?, 2)?, number(parts.next()?, 2)?);
    let mut parts = parts.next()?.splitn(2, |&byte| byte == b'.');
    let second = number(parts.next()?, 2)?;
    let nanos = match parts.next() {
        Some(fraction) => number(fraction, 9)? * 10u32.pow(9 - fraction.len() as u32),
        None => 0,
    };
    date(day)?.and_hms_nano_opt(hour, minute, second, nanos)
}

fn number(digits: &[u8], most: usize) -> Option<u32> {
    let is_number = (1..=most).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_number.then(|| digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')))
}

fn shorten(text: &str, length: usize, lenient: bool) -> Option<&str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => lenient.then(|| &text[..end]),
        None => Some(text),
    }
}

/// Hive decodes whatever has only base64's characters, and keeps the rest as it is.
fn binary(text: &str, lenient: bool) -> Option<Vec<u8>> {
    const FORGIVING: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_ \t".contains(&byte)) {
        return Some(text.into());
    }
    if !lenient {
        return STANDARD.decode(text).ok();
    }
    let mut symbols =
        text.split('=').next()?.replace([' ', '\t'], "").replace('-', "+").replace('_', "/");
    symbols.truncate(symbols.len() - usize::from(symbols.len() % 4 == 1));
    FORGIVING.decode(symbols).ok()
}

/// Whether a field is written as CSV quotes one, or as the first part of one.
pub(super) fn is_quoted(field: &[u8]) -> bool {
    let [b'"', inner @ ..] = field else { return false };
    let body = inner.strip_suffix(b"\"").unwrap_or(inner);
    let mut runs = body.split(|&byte| byte != b'"');
    !inner.is_empty() && runs.all(|quotes| quotes.len() % 2 == 0)
}
