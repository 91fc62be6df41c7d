//! Numbers and booleans.

use std::fmt::{self, Write};

use fast_float2::FastFloat;

use crate::Decimal;
use crate::digits::{split_digits, split_sign};

/// Reads a boolean as `CAST` does in current Hive: the empty string and the usual words for "no"
/// are false, in any case, and all else is true.
pub(crate) fn parse_boolean(text: &str) -> bool {
    !["", "false", "no", "off", "0"].iter().any(|no| text.eq_ignore_ascii_case(no))
}

/// Reads a whole number, and drops its fraction. Spaces and exponents are refused.
///
/// ```
/// use udfkit::text::parse_integer;
///
/// assert_eq!(parse_integer("-12.9"), Some(-12));
/// assert_eq!(parse_integer("1e2"), None);
/// ```
#[inline]
pub fn parse_integer(text: &str) -> Option<i64> {
    let (negative, digits) = split_sign(text.as_bytes());
    let mut size = 0_u64;
    for (position, &byte) in digits.iter().enumerate() {
        let digit = u64::from(byte.wrapping_sub(b'0'));
        if digit > 9 {
            let is_fraction = byte == b'.' && split_digits(&digits[position + 1..]).1.is_empty();
            if is_fraction && digits.len() > 1 {
                break;
            }
            return None;
        }
        size = size.checked_mul(10)?.checked_add(digit)?;
    }
    match (digits, negative) {
        ([], _) => None,
        (_, true) => 0_i64.checked_sub_unsigned(size),
        (_, false) => i64::try_from(size).ok(),
    }
}

/// Reads a decimal, with an exponent or without. A fraction past 38 digits is rounded.
///
/// ```
/// use udfkit::{Decimal, text::parse_decimal};
///
/// assert_eq!(parse_decimal(" 1.5e1 "), Some(Decimal::from(15)));
/// ```
pub fn parse_decimal(text: &str) -> Option<Decimal> {
    Decimal::parse(text)
}

/// Reads a double as Java does.
///
/// ```
/// use udfkit::text::parse_double;
///
/// assert_eq!(parse_double(" 1.5e3d "), Some(1500.0));
/// assert_eq!(parse_double("-Infinity"), Some(f64::NEG_INFINITY));
/// assert_eq!(parse_double("inf"), None);
/// ```
#[inline]
pub fn parse_double(text: &str) -> Option<f64> {
    parse_java(text, |wide| wide)
}

/// Reads a float as Java does.
///
/// ```
/// assert_eq!(udfkit::text::parse_float("0.1f"), Some(0.1));
/// ```
#[inline]
pub fn parse_float(text: &str) -> Option<f32> {
    parse_java(text, |wide| wide as f32)
}

#[inline]
fn parse_java<F: FastFloat>(text: &str, narrow: fn(f64) -> F) -> Option<F> {
    // The last character tells numbers from the library's `inf` and `nan`, which Java refuses.
    let plain = |text: &str| match text.as_bytes().last()? {
        b'0'..=b'9' | b'.' => fast_float2::parse(text).ok(),
        _ => None,
    };
    plain(text).or_else(|| {
        let text = text.trim_matches(|c| c <= ' ');
        let number = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
        plain(number).or_else(|| {
            let size = match text.strip_prefix(['-', '+']).unwrap_or(text) {
                "NaN" => return Some(narrow(f64::NAN)),
                "Infinity" => f64::INFINITY,
                _ => parse_hexadecimal(number.strip_prefix(['-', '+']).unwrap_or(number))?,
            };
            Some(narrow(if text.starts_with('-') { -size } else { size }))
        })
    })
}

/// Reads the likes of `0x1.8p3`, of up to 32 digits.
fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) =
        text.strip_prefix('0')?.strip_prefix(['x', 'X'])?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let bits = whole.chars().chain(fraction.chars()).try_fold(0_u128, |bits, digit| {
        Some(bits.checked_mul(16)? + u128::from(digit.to_digit(16)?))
    })?;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    // In two steps, as the whole power of two may be out of range while the product is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(bits as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2))
}

/// Writes a double as Java does: the fewest digits that read back (a few more for some very large
/// whole numbers, such as 1e23), with an exponent outside 0.001 to 10,000,000.
///
/// ```
/// let mut out = String::new();
/// udfkit::text::write_double(1e10, &mut out).unwrap();
/// assert_eq!(out, "1.0E10");
/// ```
pub fn write_double(value: f64, out: &mut impl Write) -> fmt::Result {
    write_java(value, f64::MANTISSA_DIGITS, zmij::Buffer::new().format(value.abs()), out)
}

/// Writes a float as Java does: see [`write_double`].
///
/// ```
/// let mut out = String::new();
/// udfkit::text::write_float(0.1, &mut out).unwrap();
/// assert_eq!(out, "0.1");
/// ```
pub fn write_float(value: f32, out: &mut impl Write) -> fmt::Result {
    write_java(value.into(), f32::MANTISSA_DIGITS, zmij::Buffer::new().format(value.abs()), out)
}

/// The digits that Java up to 18 prints for a large whole number of so many `bits`, which are
/// not always the fewest that read back.
pub(crate) fn whole_digits(size: f64, bits: u32) -> Option<u128> {
    if !((1_u64 << bits) as f64..u128::MAX as f64).contains(&size) {
        return None;
    }
    let whole = size as u128;
    if whole < 1 << 63 {
        // Only the digits that lie well under the last bit are rounded away.
        let unit = 10_u64.pow((1_u64 << whole.ilog2().saturating_sub(bits + 1)).ilog10());
        return Some(((whole as u64 + unit / 2) / unit * unit).into());
    }
    // Digits are added until they are nearer than halfway to a neighbouring number. Exactly
    // halfway, as 1e23 is, counts only above the number and from 1e26 on.
    let below = 1_u128 << (whole.ilog2() - bits - u32::from(whole.is_power_of_two()));
    let above = below + u128::from(whole.ilog10() >= 26);
    (0..whole.ilog10()).rev().map(|power| 10_u128.pow(power)).find_map(|unit| {
        let (kept, rest) = (whole / unit, whole % unit);
        let is_up = match (rest < below, unit - rest < above) {
            (false, false) => return None,
            (true, true) => 2 * rest + kept % 2 > unit,
            (_, is_up) => is_up,
        };
        (kept + u128::from(is_up)).checked_mul(unit)
    })
}

/// `shortest` spells the size of `value`, with an exponent only far outside Java's plain range.
fn write_java(value: f64, bits: u32, shortest: &str, out: &mut impl Write) -> fmt::Result {
    if value.is_nan() {
        return out.write_str("NaN");
    }
    if value.is_sign_negative() {
        out.write_char('-')?;
    }
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        return out.write_str(shortest);
    }
    let mut whole = itoa::Buffer::new();
    let shortest = match shortest {
        _ if let Some(digits) = whole_digits(value.abs(), bits) => whole.format(digits),
        _ if value.is_infinite() => return out.write_str("Infinity"),
        // Java always has room for two digits, and takes the nearest pair.
        "5e-324" => "4.9e-324",
        "1e-45" if value.abs() > 1e-45 => "1.4e-45",
        _ => shortest,
    };
    let (number, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let whole_length = number.find('.').unwrap_or(number.len());
    let significant = number.trim_start_matches(['0', '.']);
    let leading_zeros = number[..number.len() - significant.len()].matches('0').count();
    let (first, rest) = significant.trim_end_matches(['0', '.']).split_at(1);
    let (before_point, after_point) = rest.split_once('.').unwrap_or((rest, ""));
    let filler = if rest.is_empty() { "0" } else { "" };
    let exponent = exponent.parse::<i32>().map_err(|_| fmt::Error)? + whole_length as i32
        - leading_zeros as i32
        - 1;
    [first, ".", before_point, after_point, filler, "E", itoa::Buffer::new().format(exponent)]
        .into_iter()
        .try_for_each(|part| out.write_str(part))
}
