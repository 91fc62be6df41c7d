//! Functions for the tests of Hive's planning and vectorisation.

use std::iter;

use udfkit::chrono::{DateTime, Utc};
use udfkit::prelude::*;

#[udf]
fn is_even(number: i64) -> bool {
    number % 2 == 0
}

/// Has more arguments than Hive passes to a vector expression.
#[udf]
fn divide_sum(a: i64, b: i64, c: i64, divisor: i64) -> Result<i64, &'static str> {
    (a + b + c).checked_div(divisor).ok_or("division by zero")
}

struct StartOfTable(i64);

#[udtf(columns = ["start"])]
impl StartOfTable {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        call.query_start().map(Self)
    }

    fn process(&self, _row: i64) -> impl Iterator<Item = i64> {
        iter::once(self.0)
    }
}

/// The earliest and the latest query start that any of an aggregate's states saw.
#[derive(UdfType)]
struct StartOfAggregate {
    earliest: i64,
    latest: i64,
}

#[udaf]
impl StartOfAggregate {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        call.query_start().map(|start| Self { earliest: start, latest: start })
    }

    fn iterate(&mut self, _row: i64) {}

    fn merge(&mut self, other: Self) {
        self.earliest = self.earliest.min(other.earliest);
        self.latest = self.latest.max(other.latest);
    }

    fn terminate(&self) -> Option<i64> {
        (self.earliest == self.latest).then_some(self.earliest)
    }
}

#[udf]
fn instant_at(seconds: i64) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(seconds, 0)
}

#[udf]
fn seconds_at(instant: DateTime<Utc>) -> i64 {
    instant.timestamp()
}
