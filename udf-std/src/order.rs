//! Hive's order of values, in a form that vectorises.

use std::hint::select_unpredictable;

use arrow_ord::cmp::eq;
use udfkit::Context;
use udfkit::arrow_array::{BooleanArray, Scalar};
use udfkit::prelude::*;

/// A total order: NaN equals itself and follows every other number, and the two zeros are equal.
pub trait Ordered: Copy {
    fn equals(self, other: Self) -> bool;
    fn precedes(self, other: Self) -> bool;

    /// The greater one, or `self` in a tie.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        select_unpredictable(self.precedes(other), other, self)
    }

    /// The lesser one, or `self` in a tie.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        select_unpredictable(other.precedes(self), other, self)
    }
}

macro_rules! as_in_rust {
    ($($ty:ty),*) => {$(
        impl Ordered for $ty {
            #[inline(always)] fn equals(self, other: Self) -> bool { self == other }
            #[inline(always)] fn precedes(self, other: Self) -> bool { self.cmp(&other).is_lt() }
        }
    )*};
}
as_in_rust!(i32, i64, Days, Moment, Decimal, Str<'_>, Any<'_>);

macro_rules! with_nan {
    ($($ty:ty),*) => {$(
        impl Ordered for $ty {
            #[inline]
            fn equals(self, other: Self) -> bool {
                (self == other) | (self.is_nan() & other.is_nan())
            }

            #[inline]
            fn precedes(self, other: Self) -> bool {
                (self < other) | (!self.is_nan() & other.is_nan())
            }
        }
    )*};
}
with_nan!(f32, f64);

/// Whether each of `values` equals its row of `others`, which may be a constant. `None` where
/// Arrow's comparison is not Hive's.
pub fn equal_rows(values: &Column, others: &Column) -> Option<BooleanArray> {
    let ty = values.sql_type();
    // Arrow compares floats by their bits, and Hive by their values.
    let is_float = matches!(ty, SqlType::Float | SqlType::Double);
    if ty != others.sql_type() || !ty.is_primitive() || is_float {
        return None;
    }
    let values = values.to_arrow();
    if others.len() == values.len() {
        return eq(&values, &others.to_arrow()).ok();
    }
    let constant = others.clone().take_arrow_as(values.data_type(), &Context::default()).ok()?;
    eq(&values, &Scalar::new(constant)).ok()
}
