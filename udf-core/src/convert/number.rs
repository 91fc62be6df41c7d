//! Casts among booleans, integers, floats and decimals.

use super::{Step, by_row, share};
use crate::text::whole_digits;
use crate::{Column, Decimal, SqlType};

/// The step of a cast that every value survives. A boolean's lane is a `u8`.
macro_rules! by_lane {
    ($cast:expr) => {
        Box::new(move |input: &Column, out: &mut Column| {
            out.map_from(input, $cast);
            Ok(())
        }) as Step
    };
}

/// Java takes a float to a narrow integer by way of `int`, so it saturates first and then wraps.
macro_rules! from_lane {
    ($from:ty, $to:expr, |$precision:ident, $scale:ident| $to_decimal:expr) => {
        match *$to {
            SqlType::Boolean => by_lane!(|x: $from| u8::from(x != <$from>::default())),
            SqlType::TinyInt => by_lane!(|x: $from| x as i32 as i8),
            SqlType::SmallInt => by_lane!(|x: $from| x as i32 as i16),
            SqlType::Int => by_lane!(|x: $from| x as i32),
            SqlType::BigInt => by_lane!(|x: $from| x as i64),
            SqlType::Float => by_lane!(|x: $from| x as f32),
            SqlType::Double => by_lane!(|x: $from| x as f64),
            SqlType::Decimal($precision, $scale) => $to_decimal,
            _ => return None,
        }
    };
}

pub(super) fn plan(from: &SqlType, to: &SqlType) -> Option<Step> {
    macro_rules! integer {
        ($from:ty, $lane:ty) => {
            from_lane!($lane, to, |precision, scale| match widening(from, precision, scale) {
                Some(factor) => by_lane!(|x: $lane| i128::from(x).wrapping_mul(factor)),
                None => by_row!($from, |x| Decimal::new(x.into(), 0).fit(precision, scale)),
            })
        };
    }
    macro_rules! float {
        ($from:ty) => {
            from_lane!($from, to, |precision, scale| {
                by_row!($from, |x| as_printed(x, <$from>::MANTISSA_DIGITS)?.fit(precision, scale))
            })
        };
    }
    Some(match *from {
        SqlType::Boolean => integer!(bool, u8),
        SqlType::TinyInt => integer!(i8, i8),
        SqlType::SmallInt => integer!(i16, i16),
        SqlType::Int => integer!(i32, i32),
        SqlType::BigInt => integer!(i64, i64),
        SqlType::Float => float!(f32),
        SqlType::Double => float!(f64),
        SqlType::Decimal(_, scale) => from_decimal(from, scale, to)?,
        _ => return None,
    })
}

/// Hive takes a float to a decimal by way of Java's text for it.
fn as_printed<F: zmij::Float + Into<f64> + Copy>(x: F, bits: u32) -> Option<Decimal> {
    let wide: f64 = x.into();
    let Some(digits) = whole_digits(wide.abs(), bits) else { return Decimal::from_float(x) };
    let size = i128::try_from(digits).ok()?;
    Some(Decimal::new(if wide < 0.0 { -size } else { size }, 0))
}

/// What the unscaled digits are multiplied by, if the decimal holds every value of `from`.
fn widening(from: &SqlType, precision: u8, scale: u8) -> Option<i128> {
    let (from_precision, from_scale) = from.as_decimal()?;
    let added = scale.checked_sub(from_scale)?;
    (precision >= from_precision + added).then(|| 10_i128.pow(added.into()))
}

/// Unlike other numbers, a decimal that is out of an integer's range gives NULL.
fn from_decimal(from: &SqlType, scale: u8, to: &SqlType) -> Option<Step> {
    Some(match *to {
        SqlType::Boolean => by_lane!(|x: i128| u8::from(x != 0)),
        SqlType::TinyInt => by_row!(Decimal, |x| i8::try_from(x.whole_part()).ok()),
        SqlType::SmallInt => by_row!(Decimal, |x| i16::try_from(x.whole_part()).ok()),
        SqlType::Int => by_row!(Decimal, |x| i32::try_from(x.whole_part()).ok()),
        SqlType::BigInt => by_row!(Decimal, |x| i64::try_from(x.whole_part()).ok()),
        SqlType::Float => by_row!(Decimal, |x| Some(x.nearest_float::<f32>())),
        SqlType::Double => by_lane!(|x: i128| Decimal::new(x, scale).to_f64()),
        SqlType::Decimal(precision, scale) => match widening(from, precision, scale) {
            Some(1) => share(),
            Some(factor) => by_lane!(|x: i128| x.wrapping_mul(factor)),
            None => by_row!(Decimal, |x| x.fit(precision, scale)),
        },
        _ => return None,
    })
}
