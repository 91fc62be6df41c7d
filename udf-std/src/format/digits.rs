//! A number as decimal digits, which is how Java rounds and lays out every number that it formats.

use std::cmp::Ordering;

use udfkit::prelude::*;
use udfkit::text::write_double;

/// `mantissa` × 10 ^ `exponent`, without its sign.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    mantissa: u128,
    exponent: i32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub least_whole_digits: usize,
    pub least_places: usize,
    /// Digits between commas; 0 for none.
    pub group: usize,
    pub always_point: bool,
}

impl Digits {
    pub fn of_decimal(number: Decimal) -> Self {
        Self { mantissa: number.unscaled().unsigned_abs(), exponent: -i32::from(number.scale()) }
    }

    /// The digits that Java prints for a finite `number`.
    pub fn shortest(number: f64) -> Self {
        const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        if number.abs() < EXACT_INTEGERS {
            return Self::parse(zmij::Buffer::new().format_finite(number.abs()));
        }
        let mut text = String::new();
        write_double(number.abs(), &mut text).expect("a string takes any text");
        Self::parse(&text)
    }

    /// Enough digits to tell on which side of a tie a finite `number` lies.
    pub fn precise(number: f64) -> Self {
        Self::parse(&format!("{:.37e}", number.abs()))
    }

    fn parse(text: &str) -> Self {
        let (mut mantissa, mut places, mut exponent) = (0, None, 0);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'.' => places = Some(0),
                b'e' | b'E' => {
                    exponent = text[at + 1..].parse().unwrap_or(0);
                    break;
                }
                _ => {
                    mantissa = mantissa * 10 + u128::from(byte - b'0');
                    places = places.map(|places| places + 1);
                }
            }
        }
        Self { mantissa, exponent: exponent - places.unwrap_or(0) }
    }

    pub fn is_zero(self) -> bool {
        self.mantissa == 0
    }

    /// The power of ten of the first digit; 0 for zero.
    pub fn magnitude(self) -> i32 {
        self.mantissa.checked_ilog10().map_or(0, |power| power as i32 + self.exponent)
    }

    /// Multiplies by a power of ten.
    pub fn shifted(self, power: i32) -> Self {
        Self { exponent: self.exponent + power, ..self }
    }

    /// The digits that stay within `places`, and how those dropped compare with a half.
    fn cut(self, places: i32) -> (Self, Ordering) {
        let Ok(dropped @ 1..) = u32::try_from(-i64::from(places) - i64::from(self.exponent)) else {
            return (self, Ordering::Less);
        };
        let unit = 10_u128.checked_pow(dropped).unwrap_or(u128::MAX);
        let kept = Self { mantissa: self.mantissa / unit, exponent: -places };
        (kept, (self.mantissa - kept.mantissa * unit).cmp(&(unit / 2)))
    }

    pub fn is_tie(self, places: i32) -> bool {
        self.cut(places).1.is_eq()
    }

    pub fn half_up(self, places: i32) -> Self {
        let (kept, rest) = self.cut(places);
        Self { mantissa: kept.mantissa + u128::from(rest.is_ge()), ..kept }
    }

    pub fn half_even(self, places: i32) -> Self {
        let (kept, rest) = self.cut(places);
        let is_up = rest.is_gt() || (rest.is_eq() && kept.mantissa % 2 == 1);
        Self { mantissa: kept.mantissa + u128::from(is_up), ..kept }
    }

    pub fn write(self, layout: Layout, out: &mut Text) -> Result<()> {
        let mut buffer = itoa::Buffer::new();
        let all = match u64::try_from(self.mantissa) {
            Ok(small) => buffer.format(small),
            Err(_) => buffer.format(self.mantissa),
        };
        let digits = all.trim_end_matches('0').as_bytes();
        let before_point =
            if self.is_zero() { 0 } else { all.len() as isize + self.exponent as isize };
        let digit = |place: isize| *digits.get(place as usize).unwrap_or(&b'0');
        let places =
            layout.least_places.max((digits.len() as isize - before_point).max(0) as usize);
        let whole = (before_point.max(0) as usize).max(layout.least_whole_digits);
        let whole = whole.max(usize::from(places == 0));
        out.reserve(whole + places)?;
        for left in (0..whole).rev() {
            out.push_ascii(&[digit(before_point - 1 - left as isize)]);
            if left > 0 && left.is_multiple_of(layout.group) {
                out.push_ascii(b",");
            }
        }
        if places > 0 || layout.always_point {
            out.push_ascii(b".");
        }
        (0..places).for_each(|place| out.push_ascii(&[digit(before_point + place as isize)]));
        Ok(())
    }
}
