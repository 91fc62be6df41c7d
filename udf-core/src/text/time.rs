//! Dates and timestamps.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

use crate::digits::split_digits;

/// Reads `yyyy-M-d`, or the date of a timestamp. A date that does not exist is refused.
///
/// ```
/// use udfkit::text::parse_date;
///
/// assert_eq!(parse_date("2020-2-29 13:00:00").unwrap().to_string(), "2020-02-29");
/// assert_eq!(parse_date("2021-02-29"), None);
/// ```
#[inline]
pub fn parse_date(text: &str) -> Option<NaiveDate> {
    parse_timestamp(text).map(|timestamp| timestamp.date())
}

/// Reads `yyyy-M-d[ H:m:s[.fraction]]`. Digits past the nanosecond are dropped.
///
/// ```
/// use udfkit::text::parse_timestamp;
///
/// let noon = parse_timestamp("2020-01-02 12:00:00.5").unwrap();
/// assert_eq!(noon.to_string(), "2020-01-02 12:00:00.500");
/// assert_eq!(parse_timestamp("2020-01-02T12:00:00"), None);
/// ```
pub fn parse_timestamp(text: &str) -> Option<NaiveDateTime> {
    let mut rest = text.as_bytes().trim_ascii();
    let year = field(&mut rest, b"", 4..=4)?;
    let month = field(&mut rest, b"-", 1..=2)?;
    let date = NaiveDate::from_ymd_opt(year as i32, month, field(&mut rest, b"-", 1..=2)?)?;
    if rest.is_empty() {
        return Some(date.and_time(NaiveTime::MIN));
    }
    let hour = field(&mut rest, b" ", 1..=9)?;
    let minute = field(&mut rest, b":", 1..=9)?;
    let second = field(&mut rest, b":", 1..=9)?;
    let nanos = match rest {
        [] => 0,
        [b'.', fraction @ ..] if !fraction.is_empty() && split_digits(fraction).1.is_empty() => {
            let kept = &fraction[..fraction.len().min(9)];
            number(kept) * 10_u32.pow(9 - kept.len() as u32)
        }
        _ => return None,
    };
    date.and_hms_nano_opt(hour, minute, second, nanos)
}

/// Takes a separator and then a number of so many digits.
#[inline(always)]
fn field(rest: &mut &[u8], separator: &[u8], width: RangeInclusive<usize>) -> Option<u32> {
    let digits;
    (digits, *rest) = split_digits(rest.strip_prefix(separator)?);
    width.contains(&digits.len()).then(|| number(digits))
}

#[inline]
fn number(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
}

/// Writes `yyyy-MM-dd`.
///
/// ```
/// use udfkit::text::{parse_date, write_date};
///
/// let mut out = String::new();
/// write_date(parse_date("2020-1-2").unwrap(), &mut out).unwrap();
/// assert_eq!(out, "2020-01-02");
/// ```
#[inline]
pub fn write_date(date: NaiveDate, out: &mut impl Write) -> fmt::Result {
    let year @ 0..=9999 = date.year() else {
        return write!(out, "{:04}-{:02}-{:02}", date.year(), date.month(), date.day());
    };
    write_digits::<4>(year as u32, out)?;
    [date.month(), date.day()].into_iter().try_for_each(|field| write_field('-', field, out))
}

/// Writes `yyyy-MM-dd HH:mm:ss`, and the fraction without its trailing zeros.
///
/// ```
/// use udfkit::text::{parse_timestamp, write_timestamp};
///
/// let mut out = String::new();
/// write_timestamp(parse_timestamp("2020-1-2 3:4:5.60").unwrap(), &mut out).unwrap();
/// assert_eq!(out, "2020-01-02 03:04:05.6");
/// ```
pub fn write_timestamp(timestamp: NaiveDateTime, out: &mut impl Write) -> fmt::Result {
    write_date(timestamp.date(), out)?;
    write_field(' ', timestamp.hour(), out)?;
    write_field(':', timestamp.minute(), out)?;
    write_field(':', timestamp.second(), out)?;
    let mut fraction = timestamp.nanosecond() % 1_000_000_000;
    if fraction > 0 {
        out.write_char('.')?;
    }
    while fraction > 0 {
        write_digits::<1>(fraction / 100_000_000, out)?;
        fraction = fraction % 100_000_000 * 10;
    }
    Ok(())
}

#[inline(always)]
fn write_field(separator: char, value: u32, out: &mut impl Write) -> fmt::Result {
    out.write_char(separator)?;
    write_digits::<2>(value, out)
}

#[inline(always)]
fn write_digits<const N: u32>(value: u32, out: &mut impl Write) -> fmt::Result {
    let digit = |place| char::from(b'0' + (value / 10_u32.pow(place) % 10) as u8);
    (0..N).rev().try_for_each(|place| out.write_char(digit(place)))
}
