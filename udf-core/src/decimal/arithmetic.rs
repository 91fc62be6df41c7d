//! Arithmetic: in 128 bits where the result fits, and in 256 otherwise.

use std::iter::Sum;
use std::ops;

use arrow_buffer::i256;

use super::rounding::{divide, divide_rounding, divide_wide};
use super::{Decimal, POWERS_OF_TEN, Rounding, multiply, wide_power_of_ten};

impl Decimal {
    /// The sum, or `None` if it has more than 38 digits before the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(1, 1).checked_add(Decimal::new(2, 1)), Some(Decimal::new(3, 1)));
    /// ```
    #[inline]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let sum = self.aligned(other).and_then(|(a, b)| a.checked_add(b));
        Self::exact(sum, scale).or_else(|| {
            let (a, b) = self.aligned_wide(other);
            Self::from_wide(a + b, scale.into())
        })
    }

    /// The difference, or `None` if it has more than 38 digits before the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::from(1).checked_sub(Decimal::new(25, 2)), Some(Decimal::new(75, 2)));
    /// ```
    #[inline]
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(Self { unscaled: other.unscaled.checked_neg()?, ..other })
    }

    /// The product, or `None` if it has more than 38 digits before the point.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let large = Decimal::from(i64::MAX);
    /// assert_eq!(large.checked_mul(Decimal::from(1)), Some(large));
    /// assert_eq!((large * large).checked_mul(large), None);
    /// ```
    #[inline]
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let scale = self.scale + other.scale;
        Self::exact(multiply(self.unscaled, other.unscaled), scale).or_else(|| {
            let product = i256::from_i128(self.unscaled) * i256::from_i128(other.unscaled);
            Self::from_wide(product, scale.into())
        })
    }

    /// The quotient to 38 digits, without trailing zeros. `None` if `other` is zero or the
    /// quotient is too large. [`div_to_scale`](Self::div_to_scale) is much faster.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let one = Decimal::from(1);
    /// assert_eq!(one.checked_div(Decimal::from(8)).unwrap().to_string(), "0.125");
    /// assert_eq!(one.checked_div(Decimal::from(0)), None);
    /// ```
    pub fn checked_div(self, other: Self) -> Option<Self> {
        let magnitude = |side: Self| i32::from(side.digits()) - i32::from(side.scale);
        let fewest_whole_digits = magnitude(self) - magnitude(other);
        let most = i32::from(Self::MAX_DIGITS);
        let largest_scale = (most - fewest_whole_digits).clamp(0, most) as u8;
        let quotient = (0..=largest_scale).rev().find_map(|scale| self.div_to_scale(other, scale));
        quotient.map(Self::normalized)
    }

    /// The quotient with `scale` digits after the point, rounded half up. `None` if `other` is
    /// zero or that takes more than 38 digits.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let share = Decimal::from(2).div_to_scale(Decimal::from(3), 4);
    /// assert_eq!(share.unwrap().to_string(), "0.6667");
    /// ```
    #[inline]
    pub fn div_to_scale(self, other: Self, scale: u8) -> Option<Self> {
        if other.unscaled == 0 || scale > Self::MAX_DIGITS {
            return None;
        }
        let dividend = multiply(self.unscaled, other.unscaled.signum())?;
        let divisor = other.unscaled.checked_abs()?;
        let shift = i32::from(scale) + i32::from(other.scale) - i32::from(self.scale);
        let factor = usize::try_from(shift).ok().and_then(|shift| POWERS_OF_TEN.get(shift));
        let quotient = match factor.and_then(|&factor| multiply(dividend, factor)) {
            Some(shifted) => Some(divide_rounding(shifted, divisor, Rounding::HalfUp)),
            None => shifted_quotient(dividend, divisor, shift),
        };
        Self::exact(quotient, scale)
    }

    /// The remainder, which has the sign of `self`, or `None` if `other` is zero.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(-75, 1).checked_rem(Decimal::from(2)), Some(Decimal::new(-15, 1)));
    /// ```
    #[inline]
    pub fn checked_rem(self, other: Self) -> Option<Self> {
        if other.unscaled == 0 {
            return None;
        }
        let scale = self.scale.max(other.scale);
        Self::exact(self.aligned(other).map(|(a, b)| divide(a, b).1), scale).or_else(|| {
            let (a, b) = self.aligned_wide(other);
            Self::from_wide(a % b, scale.into())
        })
    }

    /// The number without its sign.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// assert_eq!(Decimal::new(-15, 1).abs(), Decimal::new(15, 1));
    /// ```
    #[inline]
    pub fn abs(self) -> Self {
        if self.unscaled < 0 { -self } else { self }
    }

    #[inline]
    fn exact(unscaled: Option<i128>, scale: u8) -> Option<Self> {
        let unscaled = unscaled.filter(|_| scale <= Self::MAX_DIGITS)?;
        Self { unscaled, scale }.within(Self::MAX_DIGITS)
    }
}

/// `dividend` × 10^`shift` / `divisor`. Where 256 bits overflow, so would the quotient's 38 digits.
#[cold]
fn shifted_quotient(dividend: i128, divisor: i128, shift: i32) -> Option<i128> {
    let (dividend, divisor) = (i256::from_i128(dividend), i256::from_i128(divisor));
    let factor = wide_power_of_ten(shift.unsigned_abs())?;
    if shift >= 0 {
        divide_wide(dividend.checked_mul(factor)?, divisor).to_i128()
    } else {
        divide_wide(dividend, divisor.checked_mul(factor)?).to_i128()
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $checked:ident $failure:literal;)*) => {$(
        impl ops::$Op for Decimal {
            type Output = Self;

            #[inline]
            fn $op(self, other: Self) -> Self {
                self.$checked(other).expect($failure)
            }
        }

        impl ops::$Assign for Decimal {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = ops::$Op::$op(*self, other);
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign checked_add "a decimal sum has more than 38 digits";
    Sub sub SubAssign sub_assign checked_sub "a decimal difference has more than 38 digits";
    Mul mul MulAssign mul_assign checked_mul "a decimal product has more than 38 digits";
    Div div DivAssign div_assign checked_div "a decimal division is by zero, or overflows";
    Rem rem RemAssign rem_assign checked_rem "a decimal division is by zero";
}

impl ops::Neg for Decimal {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { unscaled: self.unscaled.saturating_neg(), ..self }
    }
}

impl Sum for Decimal {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::default(), ops::Add::add)
    }
}
