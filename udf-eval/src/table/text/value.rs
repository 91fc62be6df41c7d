//! Reads one primitive value from its text.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};
use chrono::{NaiveDate, NaiveDateTime};
use udfkit_core::{Column, Decimal, Result, SqlType, text};

const DATE_LENGTH: usize = "yyyy-MM-dd".len();

/// Appends the value that `text` spells. Returns `false`, having appended nothing, if it spells
/// none, or if a strict read would lose part of it.
pub(super) fn push(out: &mut Column, ty: &SqlType, text: &str, lenient: bool) -> Result<bool> {
    macro_rules! push {
        ($value:expr) => {
            $value.map_or(Ok(false), |value| out.push(value).map(|()| true))
        };
    }
    let whole = || if lenient { text::parse_integer(text) } else { integer(text) };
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
        SqlType::Float => push!(text::parse_float(text).filter(|&x| lenient || spells(text, x))),
        SqlType::Double => push!(text::parse_double(text).filter(|&x| lenient || spells(text, x))),
        SqlType::Decimal(precision, scale) => push!(decimal(text, precision, scale)),
        SqlType::Date => push!(date(text)),
        SqlType::Timestamp => push!(timestamp(text)),
        _ => Ok(false),
    }
}

/// Whether `text` really spells the `value` that Java reads in it. Java takes the unit in `72F` or
/// `5d` for a suffix, and a number that is too large for infinity.
pub(super) fn spells(text: &str, value: impl Into<f64>) -> bool {
    match text.trim_ascii_end().as_bytes().last() {
        Some(b'y' | b'N') => true,
        last => last.is_some_and(|last| !last.is_ascii_alphabetic()) && value.into().is_finite(),
    }
}

/// Reads an integer, or `12.0` as data frames write one. `12.000` may be twelve thousand.
pub(super) fn integer(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        let (whole, fraction) = text.split_once('.')?;
        let is_zero = fraction.len() != 3 && fraction.bytes().all(|digit| digit == b'0');
        whole.parse().ok().filter(|_| is_zero)
    })
}

pub(super) fn decimal(text: &str, precision: u8, scale: u8) -> Option<Decimal> {
    text::parse_decimal(text).filter(|_| text.trim_ascii() == text)?.fit(precision, scale)
}

/// Unlike CAST, the reader takes no timestamp for a date, and no date for a timestamp.
pub(super) fn date(text: &str) -> Option<NaiveDate> {
    text::parse_date(text).filter(|_| text.len() <= DATE_LENGTH && text.trim_ascii() == text)
}

pub(super) fn timestamp(text: &str) -> Option<NaiveDateTime> {
    text::parse_timestamp(text).filter(|_| text.len() > DATE_LENGTH && text.trim_ascii() == text)
}

fn shorten(text: &str, length: usize, lenient: bool) -> Option<&str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => lenient.then(|| &text[..end]),
        None => Some(text),
    }
}

/// Reads a binary. Hive decodes text that has only base64's characters, and keeps other text as it is.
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
