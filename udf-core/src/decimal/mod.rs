//! SQL's exact numbers.

mod arithmetic;
mod rounding;
mod spelling;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use arrow_buffer::i256;

pub use rounding::Rounding;

/// An exact number of up to 38 digits: SQL's `decimal(p,s)`.
///
/// Decimals compare and hash by value, whatever their scales. Arithmetic is exact while the result
/// has at most 38 digits; past that it rounds the fraction, half up. The operators panic where the
/// `checked_` methods give `None`.
///
/// ```
/// use udfkit::prelude::*;
///
/// let price: Decimal = "19.90".parse()?;
/// assert_eq!(price, Decimal::new(199, 1));
/// assert_eq!((price * Decimal::from(3)).to_string(), "59.70");
/// # Ok::<(), udfkit::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Decimal {
    unscaled: i128,
    scale: u8,
}

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

#[inline]
fn power_of_ten(exponent: u8) -> i128 {
    POWERS_OF_TEN[usize::from(exponent)]
}

fn wide_power_of_ten(exponent: u32) -> Option<i256> {
    i256::from_i128(10).checked_pow(exponent)
}

/// Multiplies, sparing the slow 128-bit overflow check where both sides are small.
#[inline]
fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

impl Decimal {
    /// The most digits that a decimal has, and the largest scale.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert!("9".repeat(Decimal::MAX_DIGITS.into()).parse::<Decimal>().is_ok());
    /// ```
    pub const MAX_DIGITS: u8 = 38;

    /// The number `unscaled` × 10<sup>−`scale`</sup>.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(-5, 2).to_string(), "-0.05");
    /// ```
    ///
    /// # Panics
    /// If `scale` is above 38.
    #[inline]
    pub const fn new(unscaled: i128, scale: u8) -> Self {
        assert!(scale <= Self::MAX_DIGITS, "a decimal's scale is at most 38");
        Self { unscaled, scale }
    }

    /// The digits, without the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!("1.50".parse::<Decimal>().unwrap().unscaled(), 150);
    /// ```
    #[inline]
    pub const fn unscaled(self) -> i128 {
        self.unscaled
    }

    /// The number of digits after the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!("1.50".parse::<Decimal>().unwrap().scale(), 2);
    /// ```
    #[inline]
    pub const fn scale(self) -> u8 {
        self.scale
    }

    /// The smallest precision that holds the number at its scale.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(150, 2).precision(), 3);
    /// assert_eq!(Decimal::new(1, 4).precision(), 4);
    /// ```
    pub fn precision(self) -> u8 {
        self.digits().max(self.scale)
    }

    /// The same number without trailing zeros in its fraction.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(1500, 3).normalized().to_string(), "1.5");
    /// ```
    pub fn normalized(mut self) -> Self {
        while self.scale > 0 {
            let (tens, last_digit) = rounding::divide(self.unscaled, 10);
            if last_digit != 0 {
                break;
            }
            self = Self { unscaled: tens, scale: self.scale - 1 };
        }
        self
    }

    /// The nearest double.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(1, 1).to_f64(), 0.1);
    /// ```
    #[inline]
    pub fn to_f64(self) -> f64 {
        // One division is correctly rounded while both of its sides are exact.
        if self.unscaled.unsigned_abs() < 1 << f64::MANTISSA_DIGITS && self.scale <= 18 {
            self.unscaled as i64 as f64 / power_of_ten(self.scale) as i64 as f64
        } else {
            self.nearest_float()
        }
    }

    /// The decimal that a double prints as. `None` if it is not finite, or is too large.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::from_f64(0.1), Some(Decimal::new(1, 1)));
    /// assert_eq!(Decimal::from_f64(f64::NAN), None);
    /// ```
    pub fn from_f64(value: f64) -> Option<Self> {
        Self::from_float(value)
    }

    fn digits(self) -> u8 {
        self.unscaled.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1)
    }

    /// Both numbers' digits at the larger of their scales, if 128 bits hold them.
    #[inline]
    fn aligned(self, other: Self) -> Option<(i128, i128)> {
        let factor = || power_of_ten(self.scale.abs_diff(other.scale));
        Some(match self.scale.cmp(&other.scale) {
            Ordering::Equal => (self.unscaled, other.unscaled),
            Ordering::Less => (multiply(self.unscaled, factor())?, other.unscaled),
            Ordering::Greater => (self.unscaled, multiply(other.unscaled, factor())?),
        })
    }

    #[cold]
    fn aligned_wide(self, other: Self) -> (i256, i256) {
        let scale = self.scale.max(other.scale);
        let widen = |side: Self| {
            i256::from_i128(side.unscaled) * i256::from_i128(power_of_ten(scale - side.scale))
        };
        (widen(self), widen(other))
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.aligned(*other) {
            Some((a, b)) => a.cmp(&b),
            None => {
                let (a, b) = self.aligned_wide(*other);
                a.cmp(&b)
            }
        }
    }
}

impl PartialOrd for Decimal {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { unscaled, scale } = self.normalized();
        (unscaled, scale).hash(state);
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Decimal {
            #[inline]
            fn from(value: $integer) -> Self {
                Self { unscaled: value.into(), scale: 0 }
            }
        }
    )*};
}
from_integers!(i8 i16 i32 i64 u8 u16 u32 u64);
