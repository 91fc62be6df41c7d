//! Signs, and rounding.

use udfkit::prelude::*;

use crate::coercion::{DecimalType, converting, same_number};
use crate::first_column;
use crate::shifter::nearest_integer;

struct Abs;

/// The number without its sign.
///
/// ```sql
/// SELECT abs(-3);
/// -- 3
/// ```
#[udf(return_type = same_number)]
impl Abs {
    fn evaluate(x: i32) -> i32 {
        x.wrapping_abs()
    }

    fn evaluate(x: i64) -> i64 {
        x.wrapping_abs()
    }

    fn evaluate(x: f64) -> f64 {
        x.abs()
    }

    fn evaluate(x: Decimal) -> Decimal {
        x.abs()
    }
}

struct Sign;

/// -1, 0 or 1, as the number is negative, zero or positive: an int for a decimal, else a double.
///
/// ```sql
/// SELECT sign(-3), sign(2.5);
/// -- -1.0	1
/// ```
#[udf]
impl Sign {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        converting(call, |ty| ty.is_integer().then_some(SqlType::Double))
    }

    fn evaluate(x: f64) -> f64 {
        if x == 0.0 { 0.0 } else { x.signum() }
    }

    fn evaluate(x: Decimal) -> i32 {
        x.unscaled().signum() as i32
    }
}

/// A decimal loses its fraction, and may gain a digit.
fn whole_type(call: &Call) -> Result<SqlType> {
    match call.types() {
        &[SqlType::Decimal(precision, scale)] => {
            SqlType::decimal((precision - scale + 1).min(Decimal::MAX_DIGITS), 0)
        }
        _ => Ok(call.result_type().clone()),
    }
}

/// `whole as i64`, in steps that vectorise, which that saturating cast does not.
#[inline(always)]
fn whole_to_bigint(whole: f64) -> i64 {
    const HALF: f64 = (1_u64 << 32) as f64;
    const LIMIT: f64 = -(i64::MIN as f64);
    let high = (whole * (1.0 / HALF)).floor();
    let exact = (nearest_integer(high) << 32).wrapping_add(nearest_integer(whole - high * HALF));
    let beyond = if whole > 0.0 { i64::MAX } else { i64::from(whole < 0.0) << 63 };
    if whole.abs() < LIMIT { exact } else { beyond }
}

struct Floor;

/// The largest whole number that is not above `x`.
///
/// ```sql
/// SELECT floor(-2.5);
/// -- -3
/// ```
#[udf(return_type = whole_type)]
impl Floor {
    fn evaluate(x: i64) -> i64 {
        x
    }

    fn evaluate(x: f64) -> i64 {
        whole_to_bigint(x.floor())
    }

    fn evaluate(x: Decimal) -> Option<Decimal> {
        x.round(0, Rounding::Floor)
    }
}

struct Ceil;

/// The smallest whole number that is not below `x`.
///
/// ```sql
/// SELECT ceil(2.1);
/// -- 3
/// ```
#[udf(aliases = ["ceiling"], return_type = whole_type)]
impl Ceil {
    fn evaluate(x: i64) -> i64 {
        x
    }

    fn evaluate(x: f64) -> i64 {
        whole_to_bigint(x.ceil())
    }

    fn evaluate(x: Decimal) -> Option<Decimal> {
        x.round(0, Rounding::Ceiling)
    }
}

/// Rounding to the nearest, where `ties` is one of the two ways of halves.
trait Nearest {
    fn nearest(self, places: i32, ties: Rounding) -> Self;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Nearest for $ty {
            #[inline]
            fn nearest(self, places: i32, ties: Rounding) -> Self {
                Decimal::from(self).round(places, ties).map_or(0, |x| x.unscaled() as Self)
            }
        }
    )*};
}
integers!(i8 i16 i32 i64);

impl Nearest for f32 {
    #[inline(always)]
    fn nearest(self, places: i32, ties: Rounding) -> Self {
        f64::from(self).nearest(places, ties) as f32
    }
}

/// Rounds the digits that the double prints as: 2.675 is a tie, though its bits are a little less.
impl Nearest for f64 {
    #[inline(always)]
    fn nearest(self, places: i32, ties: Rounding) -> Self {
        let size = self.abs();
        let rounded = match SCALES.get(places as usize) {
            _ if places == 0 && ties == Rounding::HalfUp => size.round(),
            _ if places == 0 => size.round_ties_even(),
            Some(&scale) if has_few_digits(size, scale) => nearest_by_scale(size, scale, ties),
            _ => nearest_by_text(size, places, ties).unwrap_or(size),
        };
        signed_like(self, rounded)
    }
}

const SCALES: [f64; 12] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11];

/// A tie of at most 15 digits is what its nearest double prints as.
#[inline(always)]
fn has_few_digits(size: f64, scale: f64) -> bool {
    size * scale < 1e14
}

#[inline(always)]
fn nearest_by_scale(size: f64, scale: f64, ties: Rounding) -> f64 {
    let below = (size * scale).floor();
    let tie = (below + 0.5) / scale;
    let ties_go_up = (ties == Rounding::HalfUp) | ((below * 0.5).floor() != below * 0.5);
    (if (size > tie) | (size == tie) & ties_go_up { below + 1.0 } else { below }) / scale
}

/// The sum turns -0.0 into 0.0.
#[inline(always)]
fn signed_like(x: f64, size: f64) -> f64 {
    size.copysign(x) + 0.0
}

/// Doubles to constant places, in a loop that vectorises as it never needs their text.
#[inline(always)]
fn nearest_doubles(batch: &Batch, ties: Rounding) -> Option<Column> {
    let doubles = first_column(batch).filter(|x| *x.sql_type() == SqlType::Double)?;
    let &[places] = batch.columns.get(1)?.values::<i64>() else { return None };
    let &scale = SCALES.get(usize::try_from(places).ok()?)?;
    let sizes = doubles.values::<f64>().iter().map(|x| x.abs());
    sizes.fold(true, |all, size| all & has_few_digits(size, scale)).then(|| {
        let mut rounded = Column::new(&SqlType::Double);
        rounded.map_from(
            doubles,
            #[inline(always)]
            |x: f64| signed_like(x, nearest_by_scale(x.abs(), scale, ties)),
        );
        rounded
    })
}

/// `None` for infinity and NaN.
#[cold]
fn nearest_by_text(size: f64, places: i32, ties: Rounding) -> Option<f64> {
    let text = format!("{size:e}");
    let (digits, exponent) = text.split_once('e')?;
    let places = places.saturating_add(exponent.parse().ok()?);
    let digits = digits.parse::<Decimal>().ok()?.round(places, ties)?;
    format!("{digits}e{exponent}").parse().ok()
}

/// A decimal takes the places as its scale, and a digit more if it loses any.
fn rounded_type(call: &Call) -> Result<SqlType> {
    let SqlType::Decimal(precision, scale) = call.types()[0] else { return same_number(call) };
    let places = if call.len() > 1 { call.constant::<Option<i64>>(1)?.unwrap_or(0) } else { 0 };
    let whole = precision - scale + u8::from(places < scale.into());
    let scale = places.clamp(0, Decimal::MAX_DIGITS.into()) as u8;
    SqlType::decimal((whole + scale).min(Decimal::MAX_DIGITS), scale)
}

#[inline]
fn clamped(places: i64) -> i32 {
    places.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

macro_rules! rounding {
    ($(#[$doc:meta])* $Name:ident, $ties:expr) => {
        struct $Name(DecimalType);

        $(#[$doc])*
        #[udf(T = [i8, i16, i32, i64, f32, f64], return_type = rounded_type)]
        impl $Name {
            fn initialize(call: &Call) -> Result<Self> {
                Ok(Self(DecimalType::of_result(call)))
            }

            fn evaluate<T: Nearest>(x: T) -> T {
                x.nearest(0, $ties)
            }

            fn evaluate<T: Nearest>(x: T, places: i64) -> T {
                x.nearest(clamped(places), $ties)
            }

            fn evaluate(x: Decimal) -> Option<Decimal> {
                x.round(0, $ties)
            }

            fn evaluate(&self, x: Decimal, places: i64) -> Option<Decimal> {
                self.0.fit(x.round(clamped(places), $ties)?)
            }

            fn evaluate_batch(batch: &Batch) -> Option<Column> {
                nearest_doubles(batch, $ties)
            }
        }
    };
}

rounding! {
    /// `x` rounded to `places` after the point, or to a whole number. Halves go away from zero.
    ///
    /// ```sql
    /// SELECT round(2.5), round(2.675D, 2), round(1250, -2);
    /// -- 3	2.68	1300
    /// ```
    Round, Rounding::HalfUp
}

rounding! {
    /// Like `round`, but halves go to the even neighbour.
    ///
    /// ```sql
    /// SELECT bround(2.5), bround(3.5);
    /// -- 2	4
    /// ```
    Bround, Rounding::HalfEven
}
