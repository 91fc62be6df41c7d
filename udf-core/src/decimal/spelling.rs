//! Decimals as text.

use std::fmt;
use std::str::FromStr;

use arrow_buffer::i256;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Decimal, Rounding, power_of_ten};
use crate::Error;
use crate::digits::{split_digits, split_sign};

/// Room for 39 digits, a leading zero and a point.
type Digits = [u8; 41];

impl Decimal {
    /// Reads `[sign]digits[.digits][e[sign]digits]`, and rounds what is past 38 digits.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (negative, rest) = split_sign(text.as_bytes().trim_ascii());
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let exponent: i32 = match rest {
            [] => 0,
            [b'e' | b'E', exponent @ ..] => str::from_utf8(exponent).ok()?.parse().ok()?,
            _ => return None,
        };
        let digits = whole.iter().chain(fraction).map(|digit| digit - b'0');
        let size = match whole.len() + fraction.len() {
            0 => return None,
            1..=19 if exponent == 0 => {
                let unscaled = digits.fold(0, |sum: u64, digit| sum * 10 + u64::from(digit));
                Self { unscaled: unscaled.into(), scale: fraction.len() as u8 }
            }
            _ => Self::from_digits(digits, fraction.len() as i64 - i64::from(exponent))?,
        };
        Some(if negative { -size } else { size })
    }

    fn from_digits(digits: impl Iterator<Item = u8>, scale: i64) -> Option<Self> {
        let mut digits = digits.skip_while(|&digit| digit == 0);
        let first = digits.by_ref().take(Self::MAX_DIGITS.into());
        let kept = first.fold(0, |sum: i128, digit| sum * 10 + i128::from(digit));
        // Rounding half up depends only on the first digit that is dropped.
        let next = digits.next();
        let scale = scale - i64::from(next.is_some()) - digits.count() as i64;
        match (u32::try_from(scale), next) {
            (Ok(scale), None) => Self::from_wide(i256::from_i128(kept), scale),
            (Ok(scale), Some(next)) => {
                let longer = i256::from_i128(kept) * i256::from_i128(10) + i256::from(next as i8);
                Self::from_wide(longer, scale.saturating_add(1))
            }
            (Err(_), _) if kept == 0 || scale > 0 => Some(Self::default()),
            (Err(_), _) => {
                let zeros = u8::try_from(-scale).ok().filter(|&zeros| zeros < Self::MAX_DIGITS)?;
                Self::new(kept.checked_mul(power_of_ten(zeros))?, 0).within(Self::MAX_DIGITS)
            }
        }
    }

    pub(crate) fn from_float(value: impl zmij::Float) -> Option<Self> {
        Self::parse(zmij::Buffer::new().format(value)).map(Self::normalized)
    }

    pub(crate) fn nearest_float<F: fast_float2::FastFloat>(self) -> F {
        let size: F = fast_float2::parse(self.spell_size(&mut [0; _])).expect("digits and a point");
        if self.unscaled < 0 { -size } else { size }
    }

    /// Spells the number without its sign.
    fn spell_size(self, buffer: &mut Digits) -> &str {
        let mut digits = itoa::Buffer::new();
        let digits = match u64::try_from(self.unscaled.unsigned_abs()) {
            Ok(small) => digits.format(small),
            Err(_) => digits.format(self.unscaled.unsigned_abs()),
        };
        let scale = usize::from(self.scale);
        let mut length = digits.len().max(scale + 1);
        buffer.fill(b'0');
        buffer[length - digits.len()..length].copy_from_slice(digits.as_bytes());
        if scale > 0 {
            let point = length - scale;
            buffer.copy_within(point..length, point + 1);
            buffer[point] = b'.';
            length += 1;
        }
        str::from_utf8(&buffer[..length]).expect("digits and a point")
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| {
            Error::new("not a decimal number with at most 38 digits before the point")
        })
    }
}

/// Prints every digit of the scale, or as many as the format asks for (`{:.2}`).
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(places) = f.precision() else {
            return f.pad_integral(self.unscaled >= 0, "", self.spell_size(&mut [0; _]));
        };
        let rounded = self.round(places as i32, Rounding::HalfUp).unwrap_or(*self);
        let point = if rounded.scale == 0 && places > 0 { "." } else { "" };
        let zeros = "0".repeat(places - usize::from(rounded.scale));
        let size = [rounded.spell_size(&mut [0; _]), point, &zeros].concat();
        f.pad_integral(rounded.unscaled >= 0, "", &size)
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
