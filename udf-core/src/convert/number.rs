//! Casts among booleans, integers, floats and decimals.

use super::{Step, by_row};
use crate::{Column, Decimal, SqlType};

/// The step of a cast that every value survives.
macro_rules! by_lane {
    ($cast:expr) => {
        Box::new(|input: &Column, out: &mut Column| {
            out.map_from(input, $cast);
            Ok(())
        }) as Step
    };
}

/// Java takes a float to a narrow integer by way of `int`, so it saturates first and then wraps.
macro_rules! from_lane {
    ($from:ty, $to:expr, $to_decimal:expr) => {
        match *$to {
            SqlType::Boolean => by_row!($from, |x| Some(x != <$from>::default())),
            SqlType::TinyInt => by_lane!(|x: $from| x as i32 as i8),
            SqlType::SmallInt => by_lane!(|x: $from| x as i32 as i16),
            SqlType::Int => by_lane!(|x: $from| x as i32),
            SqlType::BigInt => by_lane!(|x: $from| x as i64),
            SqlType::Float => by_lane!(|x: $from| x as f32),
            SqlType::Double => by_lane!(|x: $from| x as f64),
            SqlType::Decimal(precision, scale) => {
                by_row!($from, |x| $to_decimal(x)?.fit(precision, scale))
            }
            _ => return None,
        }
    };
}

pub(super) fn plan(from: &SqlType, to: &SqlType) -> Option<Step> {
    Some(match from {
        SqlType::Boolean => from_boolean(to)?,
        SqlType::TinyInt => from_lane!(i8, to, exact),
        SqlType::SmallInt => from_lane!(i16, to, exact),
        SqlType::Int => from_lane!(i32, to, exact),
        SqlType::BigInt => from_lane!(i64, to, exact),
        SqlType::Float => from_lane!(f32, to, Decimal::from_float),
        SqlType::Double => from_lane!(f64, to, Decimal::from_float),
        SqlType::Decimal(..) => from_decimal(to)?,
        _ => return None,
    })
}

fn exact(integer: impl Into<Decimal>) -> Option<Decimal> {
    Some(integer.into())
}

fn from_boolean(to: &SqlType) -> Option<Step> {
    Some(match *to {
        SqlType::TinyInt => by_row!(bool, |x| Some(i8::from(x))),
        SqlType::SmallInt => by_row!(bool, |x| Some(i16::from(x))),
        SqlType::Int => by_row!(bool, |x| Some(i32::from(x))),
        SqlType::BigInt => by_row!(bool, |x| Some(i64::from(x))),
        SqlType::Float => by_row!(bool, |x| Some(f32::from(x))),
        SqlType::Double => by_row!(bool, |x| Some(f64::from(x))),
        SqlType::Decimal(precision, scale) => {
            by_row!(bool, |x| Decimal::from(u8::from(x)).fit(precision, scale))
        }
        _ => return None,
    })
}

/// Unlike other numbers, a decimal that is out of an integer's range gives NULL.
fn from_decimal(to: &SqlType) -> Option<Step> {
    Some(match *to {
        SqlType::Boolean => by_row!(Decimal, |x| Some(x.unscaled() != 0)),
        SqlType::TinyInt => by_row!(Decimal, |x| i8::try_from(x.whole_part()).ok()),
        SqlType::SmallInt => by_row!(Decimal, |x| i16::try_from(x.whole_part()).ok()),
        SqlType::Int => by_row!(Decimal, |x| i32::try_from(x.whole_part()).ok()),
        SqlType::BigInt => by_row!(Decimal, |x| i64::try_from(x.whole_part()).ok()),
        SqlType::Float => by_row!(Decimal, |x| Some(x.nearest_float::<f32>())),
        SqlType::Double => by_row!(Decimal, |x| Some(x.to_f64())),
        SqlType::Decimal(precision, scale) => by_row!(Decimal, |x| x.fit(precision, scale)),
        _ => return None,
    })
}
