//! `count`, `sum` and `avg`.

use udfkit::prelude::*;

use super::timestamps_as_doubles;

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
        // A sum that gave up some of its fraction is no longer exact.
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
fn digits(call: &Call) -> Result<(u8, u8)> {
    Ok(call.types()[0].as_decimal().ok_or("takes a decimal")?)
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
        let (precision, scale) = digits(call)?;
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
        Some(self.0.sum()? / self.0.count as f64)
    }
}

#[derive(Default, UdfType)]
struct DecimalAverage(DecimalTotal);

#[udaf(name = "avg")]
impl DecimalAverage {
    fn return_type(call: &Call) -> Result<SqlType> {
        let (precision, scale) = digits(call)?;
        let added = (Decimal::MAX_DIGITS - precision).min(4);
        SqlType::decimal(precision + added, scale + added)
    }

    fn iterate(&mut self, x: Decimal) {
        self.0.add(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn terminate(&self) -> Option<Decimal> {
        self.0.sum()?.checked_div(self.0.count.into())
    }
}
