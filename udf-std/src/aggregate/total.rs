//! `count`, `sum`, and the averages.

use udfkit::prelude::*;

use super::{timestamps_as_doubles, without_strings};

#[derive(Default, UdfType)]
struct Count(i64);

/// The number of rows in which no argument is NULL. `count(*)` counts every row.
///
/// ```sql
/// SELECT count(*), count(x) FROM (SELECT explode(array(1, NULL)) AS x) t;
/// -- 2	1
/// ```
#[udaf]
impl Count {
    fn iterate(&mut self, _values: Variadic<AnyType>) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> i64 {
        self.0
    }
}

#[derive(Default, UdfType)]
struct IntegerSum {
    sum: i64,
    has_rows: bool,
}

/// The total. Integers add up as a bigint, which wraps; a decimal total past 38 digits is NULL.
///
/// ```sql
/// SELECT sum(x) FROM (SELECT explode(array(1, 2, NULL)) AS x) t;
/// -- 3
/// ```
#[udaf(name = "sum", T = [i32, i64], argument_types = timestamps_as_doubles)]
impl IntegerSum {
    fn iterate<T: Into<i64>>(&mut self, x: T) {
        self.merge(Self { sum: x.into(), has_rows: true });
    }

    fn merge(&mut self, other: Self) {
        self.sum = self.sum.wrapping_add(other.sum);
        self.has_rows |= other.has_rows;
    }

    fn terminate(&self) -> Option<i64> {
        self.has_rows.then_some(self.sum)
    }
}

#[derive(Default, UdfType)]
struct DoubleTotal {
    sum: f64,
    count: i64,
}

impl DoubleTotal {
    #[inline]
    fn add(&mut self, x: f64) {
        self.merge(Self { sum: x, count: 1 });
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn sum(&self) -> Option<f64> {
        (self.count > 0).then_some(self.sum)
    }

    fn mean(&self) -> Option<f64> {
        Some(self.sum()? / self.count as f64)
    }
}

#[derive(Default, UdfType)]
struct DecimalTotal {
    sum: Decimal,
    count: i64,
    has_overflowed: bool,
}

impl DecimalTotal {
    #[inline]
    fn add(&mut self, x: Decimal) {
        self.merge(Self { sum: x, count: 1, has_overflowed: false });
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        // A sum that had to drop fractional digits to fit is no longer exact.
        let scale = self.sum.scale().max(other.sum.scale());
        match self.sum.checked_add(other.sum) {
            Some(sum) if sum.scale() == scale && !other.has_overflowed => self.sum = sum,
            _ => self.has_overflowed = true,
        }
        self.count += other.count;
    }

    fn sum(&self) -> Option<Decimal> {
        (self.count > 0 && !self.has_overflowed).then_some(self.sum)
    }
}

/// The argument's precision and scale.
fn digits(decimal: &SqlType) -> Result<(u8, u8)> {
    Ok(decimal.as_decimal().ok_or("takes a decimal")?)
}

#[derive(Default, UdfType)]
struct DoubleSum(DoubleTotal);

#[udaf(name = "sum")]
impl DoubleSum {
    fn iterate(&mut self, x: f64) {
        self.0.add(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn terminate(&self) -> Option<f64> {
        self.0.sum()
    }
}

#[derive(Default, UdfType)]
struct DecimalSum(DecimalTotal);

#[udaf(name = "sum")]
impl DecimalSum {
    fn return_type(call: &Call) -> Result<SqlType> {
        let (precision, scale) = digits(&call.types()[0])?;
        SqlType::decimal((precision + 10).min(Decimal::MAX_DIGITS), scale)
    }

    fn iterate(&mut self, x: Decimal) {
        self.0.add(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn terminate(&self) -> Option<Decimal> {
        self.0.sum()
    }
}

#[derive(Default, UdfType)]
struct DoubleAverage(DoubleTotal);

/// The mean: a double, or for decimals a decimal with four more places.
///
/// ```sql
/// SELECT avg(x) FROM (SELECT explode(array(1, 2, NULL)) AS x) t;
/// -- 1.5
/// ```
#[udaf(name = "avg", argument_types = timestamps_as_doubles)]
impl DoubleAverage {
    fn iterate(&mut self, x: i64) {
        self.0.add(x as f64);
    }

    fn iterate(&mut self, x: i32) {
        self.0.add(x.into());
    }

    fn iterate(&mut self, x: f64) {
        self.0.add(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn terminate(&self) -> Option<f64> {
        self.0.mean()
    }
}

#[derive(UdfType)]
struct DecimalAverage {
    total: DecimalTotal,
    /// The result's.
    scale: i8,
}

#[udaf(name = "avg")]
impl DecimalAverage {
    fn return_type(call: &Call) -> Result<SqlType> {
        average_type(&call.types()[0])
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { total: DecimalTotal::default(), scale: digits(call.result_type())?.1 as i8 })
    }

    fn iterate(&mut self, x: Decimal) {
        self.total.add(x);
    }

    fn merge(&mut self, other: Self) {
        self.total.merge(other.total);
    }

    fn terminate(&self) -> Option<Decimal> {
        self.total.sum()?.div_to_scale(self.total.count.into(), self.scale as u8)
    }
}

fn average_type(decimal: &SqlType) -> Result<SqlType> {
    let (precision, scale) = digits(decimal)?;
    let added = (Decimal::MAX_DIGITS - precision).min(4);
    SqlType::decimal(precision + added, scale + added)
}

/// Every number becomes a double, but for a decimal that is averaged.
fn doubles_but_for(averaged: usize, call: &Call) -> Result<Vec<SqlType>> {
    let convert = |(position, ty): (usize, SqlType)| match ty {
        SqlType::Decimal(..) if position == averaged => ty,
        _ if ty.is_numeric() || ty == SqlType::Void => SqlType::Double,
        _ => ty,
    };
    Ok(without_strings(call)?.into_iter().enumerate().map(convert).collect())
}

/// Declares an average of the x or the y of the pairs that have both.
macro_rules! average_of_pairs {
    ($(#[$doc:meta])* $name:literal, $OfDoubles:ident, $OfDecimals:ident, ($($side:ident: $ty:ty),*)[$position:tt]) => {
        #[derive(Default, UdfType)]
        struct $OfDoubles(DoubleTotal);

        $(#[$doc])*
        #[udaf(name = $name)]
        impl $OfDoubles {
            fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
                doubles_but_for($position, call)
            }

            fn iterate(&mut self, $($side: f64),*) {
                self.0.add(($($side),*).$position);
            }

            fn merge(&mut self, other: Self) {
                self.0.merge(other.0);
            }

            fn terminate(&self) -> Option<f64> {
                self.0.mean()
            }
        }

        #[derive(UdfType)]
        struct $OfDecimals(DecimalAverage);

        #[udaf(name = $name)]
        impl $OfDecimals {
            fn return_type(call: &Call) -> Result<SqlType> {
                average_type(&call.types()[$position])
            }

            fn initialize(call: &Call) -> Result<Self> {
                DecimalAverage::initialize(call).map(Self)
            }

            fn iterate(&mut self, $($side: $ty),*) {
                self.0.iterate(($($side),*).$position);
            }

            fn merge(&mut self, other: Self) {
                self.0.merge(other.0);
            }

            fn terminate(&self) -> Option<Decimal> {
                self.0.terminate()
            }
        }
    };
}

average_of_pairs! {
    /// The mean of `x`, over the pairs without a NULL.
    ///
    /// ```sql
    /// SELECT regr_avgx(y, x) FROM (SELECT stack(4, 1, 0, 1, 0, 5, 2, 5, 2) AS (y, x)) t;
    /// -- 1.0
    /// ```
    "regr_avgx", DoubleAverageX, DecimalAverageX, (y: f64, x: Decimal)[1]
}

average_of_pairs! {
    /// The mean of `y`, over the pairs without a NULL.
    ///
    /// ```sql
    /// SELECT regr_avgy(y, x) FROM (SELECT stack(4, 1, 0, 1, 0, 5, 2, 5, 2) AS (y, x)) t;
    /// -- 3.0
    /// ```
    "regr_avgy", DoubleAverageY, DecimalAverageY, (y: Decimal, x: f64)[0]
}
