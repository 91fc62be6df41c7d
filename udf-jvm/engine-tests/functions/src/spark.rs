//! Functions for the tests of Spark's native expressions.

use std::time::Duration;

use udfkit::chrono::{DateTime, Utc};
use udfkit::prelude::*;

#[udf]
fn checked_div(dividend: i64, divisor: i64) -> Result<i64, &'static str> {
    dividend.checked_div(divisor).ok_or("division by zero")
}

struct Times(i64);

/// Multiplies by a constant, which only the instance holds.
#[udf]
impl Times {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        call.constant::<i64>(1).map(Self)
    }

    fn evaluate(&self, number: i64, _factor: i64) -> i64 {
        number * self.0
    }
}

struct QueryStart(i64);

#[udf]
impl QueryStart {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        call.query_start().map(Self)
    }

    fn evaluate(&self, _row: i64) -> i64 {
        self.0
    }
}

#[udtf(columns = ["i"])]
fn forever(first: i64) -> impl Iterator<Item = i64> {
    first..
}

#[udf]
fn hour_later(instant: DateTime<Utc>) -> DateTime<Utc> {
    instant + Duration::from_secs(3600)
}
