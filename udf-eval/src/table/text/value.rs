//! Reads one primitive value from its text.

use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};
use chrono::{DateTime, NaiveDate, NaiveDateTime};
use udfkit_core::{Column, Decimal, Error, Moment, Result, SqlType, Zone, text};

use super::advice;
use crate::settings::LENIENT;
use crate::table::scan::Request;

const DATE_LENGTH: usize = "yyyy-MM-dd".len();

/// Appends the value that `text` spells. A strict read stops if it would lose any part of it.
pub(in crate::table) fn push(
    out: &mut Column,
    ty: &SqlType,
    text: &str,
    request: &Request,
) -> Result<()> {
    macro_rules! push {
        ($value:expr) => {
            match $value {
                Some(value) => out.push(value),
                None => refuse(out, || advice::for_value(ty, text), request),
            }
        };
    }
    let lenient = request.lenient;
    let whole = || if lenient { text::parse_integer(text) } else { integer(text) };
    match *ty {
        SqlType::String => push!(Some(text)),
        SqlType::Varchar(length) => push!(shorten(text, length.into(), lenient)),
        SqlType::Char(length) => {
            let kept = shorten(text.trim_end_matches(' '), length.into(), lenient);
            push!(kept.map(|kept| kept.trim_end_matches(' ')))
        }
        SqlType::Binary => push!(binary(text, lenient)),
        _ if text.is_empty() => {
            out.push_null();
            Ok(())
        }
        SqlType::Boolean => push!(boolean(text)),
        SqlType::TinyInt => push!(whole().and_then(|value| i8::try_from(value).ok())),
        SqlType::SmallInt => push!(whole().and_then(|value| i16::try_from(value).ok())),
        SqlType::Int => push!(whole().and_then(|value| i32::try_from(value).ok())),
        SqlType::BigInt => push!(whole()),
        SqlType::Float => push!(real(text).or_else(|| text::parse_float(text).filter(|_| lenient))),
        SqlType::Double => {
            push!(real(text).or_else(|| text::parse_double(text).filter(|_| lenient)))
        }
        SqlType::Decimal(precision, scale) => push!(decimal(text, precision, scale)),
        SqlType::Date => push!(date(text)),
        SqlType::Timestamp => match timestamp(text) {
            Some(local) => out.push(local),
            None => push!(instant(text, &request.cx.zone()?)),
        },
        _ => refuse(out, || Error::new(format!("the value is not a valid {ty}")), request),
    }
}

/// Stands for a value that does not fit: an error, or NULL in a lenient read.
pub(super) fn refuse(
    out: &mut Column,
    error: impl FnOnce() -> Error,
    request: &Request,
) -> Result<()> {
    if !request.lenient {
        return Err(error().with_note(format!("To read it as NULL: SET {LENIENT}=true.")));
    }
    out.push_null();
    Ok(())
}

/// Whether the last of a map's keys stays. A lenient read drops one that is NULL.
pub(super) fn keeps_key(keys: &mut Column, request: &Request) -> Result<bool> {
    let last = keys.len() - 1;
    match keys.is_null(last) {
        true if request.lenient => keys.truncate(last),
        true => return Err(Error::new("a key of the map is NULL")),
        false => return Ok(true),
    }
    Ok(false)
}

fn boolean(text: &str) -> Option<bool> {
    let words = ["false", "true", "f", "t", "0", "1"];
    Some(words.iter().position(|word| text.eq_ignore_ascii_case(word))? % 2 == 1)
}

/// Unlike Java, takes `inf` and `nan`, but not `72F`, or a number that is too large to be finite.
pub(super) fn real<F: FromStr + Copy + Into<f64>>(text: &str) -> Option<F> {
    let is_word = || !text.contains(|c: char| c.is_ascii_digit());
    text.trim_ascii().parse().ok().filter(|&value: &F| value.into().is_finite() || is_word())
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
    let spaced = || text::parse_timestamp(&text.replacen('T', " ", 1));
    let parsed = text::parse_timestamp(text).or_else(spaced);
    parsed.filter(|_| text.len() > DATE_LENGTH + 1 && text.trim_ascii() == text)
}

/// The time in `zone` of a timestamp that ends with `Z` or an offset.
fn instant(text: &str, zone: &Zone) -> Option<Moment> {
    let time = DateTime::parse_from_str(&text.replacen('T', " ", 1), "%F %T%.f%#z").ok();
    let time = time.filter(|_| text.find('-') == Some("yyyy".len()))?;
    Some(Moment::new(time.timestamp(), time.timestamp_subsec_nanos())?.utc_to_local(zone))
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
