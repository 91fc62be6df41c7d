//! Dropping digits.

use std::cmp::Ordering;

use arrow_buffer::i256;

use super::{Decimal, multiply, power_of_ten, wide_power_of_ten};

/// Which way [`Decimal::round`] goes.
///
/// ```
/// use udfkit::prelude::*;
///
/// let half = Decimal::new(-25, 1);
/// assert_eq!(half.round(0, Rounding::HalfUp), Some(Decimal::from(-3)));
/// assert_eq!(half.round(0, Rounding::HalfEven), Some(Decimal::from(-2)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and a tie away from zero: SQL's `round`.
    HalfUp,
    /// To the nearest, and a tie to the even neighbour: `bround`.
    HalfEven,
    /// Towards zero.
    Down,
    /// Towards negative infinity.
    Floor,
    /// Towards positive infinity.
    Ceiling,
}

/// Quotient and remainder. 128-bit division is a library call, so small values avoid it.
#[inline]
pub(super) fn divide(dividend: i128, divisor: i128) -> (i128, i128) {
    match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(a), Ok(b)) if b > 0 => ((a / b).into(), (a % b).into()),
        _ => (dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)),
    }
}

/// Divides by a positive `divisor`.
#[inline]
pub(super) fn divide_rounding(dividend: i128, divisor: i128, rounding: Rounding) -> i128 {
    let (quotient, remainder) = divide(dividend, divisor);
    let against_half = remainder.abs().cmp(&(divisor - remainder.abs()));
    let away_from_zero = match rounding {
        Rounding::HalfUp => against_half.is_ge(),
        Rounding::HalfEven if against_half == Ordering::Equal => quotient & 1 == 1,
        Rounding::HalfEven => against_half.is_gt(),
        Rounding::Down => false,
        Rounding::Floor => remainder < 0,
        Rounding::Ceiling => remainder > 0,
    };
    quotient + if away_from_zero { remainder.signum() } else { 0 }
}

/// Divides by a positive `divisor`, half up.
pub(super) fn divide_wide(dividend: i256, divisor: i256) -> i256 {
    let (quotient, remainder) = (dividend / divisor, dividend % divisor);
    let size = remainder.wrapping_abs();
    if size >= divisor - size { quotient + remainder.signum() } else { quotient }
}

impl Decimal {
    /// The number as a `decimal(precision, scale)` holds it, rounded half up. `None` if it has too
    /// many digits before the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(1005, 3).fit(3, 2), Some(Decimal::new(101, 2)));
    /// assert_eq!(Decimal::new(9995, 2).fit(3, 1), None);
    /// ```
    #[inline]
    pub fn fit(self, precision: u8, scale: u8) -> Option<Self> {
        let unscaled = match scale.cmp(&self.scale) {
            Ordering::Equal => self.unscaled,
            Ordering::Less => {
                divide_rounding(self.unscaled, power_of_ten(self.scale - scale), Rounding::HalfUp)
            }
            Ordering::Greater if scale > Self::MAX_DIGITS => return None,
            Ordering::Greater => multiply(self.unscaled, power_of_ten(scale - self.scale))?,
        };
        Self { unscaled, scale }.within(precision.min(Self::MAX_DIGITS))
    }

    /// Rounds to at most `places` digits after the point; a negative count rounds to tens,
    /// hundreds and so on. `None` if the result has more than 38 digits.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let total = Decimal::new(15555, 2);
    /// assert_eq!(total.round(1, Rounding::HalfUp).unwrap().to_string(), "155.6");
    /// assert_eq!(total.round(-1, Rounding::Floor).unwrap().to_string(), "150");
    /// ```
    #[inline]
    pub fn round(self, places: i32, rounding: Rounding) -> Option<Self> {
        let dropped = i64::from(self.scale) - i64::from(places);
        if dropped <= 0 {
            return Some(self);
        }
        let kept = if dropped <= Self::MAX_DIGITS.into() {
            divide_rounding(self.unscaled, power_of_ten(dropped as u8), rounding)
        } else {
            // Every digit goes, and they come to less than a half: only their sign matters.
            divide_rounding(self.unscaled.signum(), 10, rounding)
        };
        if places >= 0 || kept == 0 {
            return Some(Self { unscaled: kept, scale: places.max(0) as u8 });
        }
        let unscaled = kept.checked_mul(10_i128.checked_pow(places.unsigned_abs())?)?;
        Self { unscaled, scale: 0 }.within(Self::MAX_DIGITS)
    }

    /// The digits before the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(-199, 2).whole_part(), -1);
    /// ```
    #[inline]
    pub fn whole_part(self) -> i128 {
        divide(self.unscaled, power_of_ten(self.scale)).0
    }

    #[inline]
    pub(super) fn within(self, digits: u8) -> Option<Self> {
        (self.unscaled.unsigned_abs() < power_of_ten(digits) as u128).then_some(self)
    }

    /// Rounds away as little of an exact result's fraction as leaves 38 digits.
    #[cold]
    pub(super) fn from_wide(unscaled: i256, scale: u32) -> Option<Self> {
        (0..=scale.min(Self::MAX_DIGITS.into())).rev().find_map(|kept| {
            let rounded = wide_power_of_ten(scale - kept)
                .map_or(i256::ZERO, |divisor| divide_wide(unscaled, divisor));
            Self { unscaled: rounded.to_i128()?, scale: kept as u8 }.within(Self::MAX_DIGITS)
        })
    }
}
