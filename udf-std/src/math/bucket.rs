//! `width_bucket`.

use arrow_buffer::i256;
use udfkit::prelude::*;

use crate::coercion::{alike, unify};

trait Measure: Copy + PartialOrd {
    /// How many whole buckets lie between `start` and `self`, which is on the way to `end`.
    fn buckets_passed(self, start: Self, end: Self, buckets: i32) -> i32;
}

impl Measure for i64 {
    #[inline(always)]
    fn buckets_passed(self, start: Self, end: Self, buckets: i32) -> i32 {
        share(self.abs_diff(start).into(), end.abs_diff(start).into(), buckets)
    }
}

/// The three have one type, and so one scale.
impl Measure for Decimal {
    #[inline(always)]
    fn buckets_passed(self, start: Self, end: Self, buckets: i32) -> i32 {
        let distance = |to: Self| to.unscaled().abs_diff(start.unscaled());
        share(distance(self), distance(end), buckets)
    }
}

macro_rules! floating {
    ($($ty:ty),*) => {$(
        impl Measure for $ty {
            #[inline(always)]
            fn buckets_passed(self, start: Self, end: Self, buckets: i32) -> i32 {
                let (scaled, whole) = (buckets as Self * (self - start), end - start);
                let passed = if scaled.is_finite() && whole.is_finite() {
                    scaled / whole
                } else {
                    // Halves cannot overflow.
                    (self / 2.0 - start / 2.0) / (end / 2.0 - start / 2.0) * buckets as Self
                };
                // The 1 is added before the rounding, as in Hive.
                (passed + 1.0) as i32 - 1
            }
        }
    )*};
}
floating!(f32, f64);

/// `buckets * part / whole`, rounded down and without overflow.
#[inline(always)]
fn share(part: u128, whole: u128, buckets: i32) -> i32 {
    match part.checked_mul(buckets as u128) {
        Some(product) => (product / whole) as i32,
        None => {
            let [part, whole] = [part, whole].map(|size| i256::from_parts(size, 0));
            (part * i256::from(buckets) / whole).as_i128() as i32
        }
    }
}

fn three_alike_numbers(call: &Call) -> Result<Vec<SqlType>> {
    let [x, start, end, buckets] = call.types() else { return Ok(call.types().to_vec()) };
    let common = match unify([x, start, end], alike)? {
        ty if ty.is_integer() || ty == SqlType::Void => SqlType::BigInt,
        ty => ty,
    };
    Ok(vec![common.clone(), common.clone(), common, buckets.clone()])
}

/// The number of the bucket that holds `x`, of so many equal ones from `start` to `end`.
///
/// They count from 1. What lies before `start` gives 0, and what lies at or past `end` one more than
/// the last. `start` may be the greater.
///
/// ```sql
/// SELECT width_bucket(5, 0, 10, 4), width_bucket(-1, 0, 10, 4), width_bucket(10, 0, 10, 4);
/// -- 3	0	5
/// ```
#[udf(T = [i64, Decimal, f32, f64], argument_types = three_alike_numbers)]
fn width_bucket<T: Measure>(x: T, start: T, end: T, buckets: i64) -> Result<i32, &'static str> {
    if !(1..i64::from(i32::MAX)).contains(&buckets) {
        return Err("the number of buckets must be from 1 to 2147483646");
    }
    let buckets = buckets as i32;
    if start == end {
        return Err("the start and the end must differ");
    }
    let (is_before, is_past) =
        if end > start { (x < start, x >= end) } else { (x > start, x <= end) };
    Ok(match (is_before, is_past) {
        (true, _) => 0,
        (_, true) => buckets + 1,
        _ => x.buckets_passed(start, end, buckets) + 1,
    })
}
