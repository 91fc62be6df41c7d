//! The functions that cut a timestamp to the start of its year, its day and so on.

use udfkit::prelude::*;

use super::calendar::{Civil, add_days, midnight, split_moment, weekday};
use crate::coercion::converting;

fn as_timestamp(call: &Call) -> Result<Vec<SqlType>> {
    converting(call, |ty| (ty.is_string() || *ty == SqlType::Date).then_some(SqlType::Timestamp))
}

/// The start of a span of so many months, counted from January.
#[inline(always)]
fn floor_months(time: Moment, months: u32) -> Option<Moment> {
    let date = Civil::from_days(split_moment(time).0);
    let first = Civil { month: date.month - (date.month - 1) % months, day: 1, ..date };
    Moment::new(midnight(first.days()), 0)
}

/// The start of a span of so many seconds, counted from midnight.
#[inline(always)]
fn floor_seconds(time: Moment, seconds: u32) -> Option<Moment> {
    Moment::new(time.seconds() - i64::from(split_moment(time).1 % seconds), 0)
}

/// The start of a timestamp's year.
///
/// ```sql
/// SELECT floor_year(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-01-01 00:00:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_year(time: Moment) -> Option<Moment> {
    floor_months(time, 12)
}

/// The start of a timestamp's quarter.
///
/// ```sql
/// SELECT floor_quarter(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-07-01 00:00:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_quarter(time: Moment) -> Option<Moment> {
    floor_months(time, 3)
}

/// The start of a timestamp's month.
///
/// ```sql
/// SELECT floor_month(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-08-01 00:00:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_month(time: Moment) -> Option<Moment> {
    floor_months(time, 1)
}

/// The start of a timestamp's week, which begins on Monday.
///
/// ```sql
/// SELECT floor_week(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-08-09 00:00:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_week(time: Moment) -> Option<Moment> {
    let date = split_moment(time).0;
    let since_monday = (weekday(date) + 6) % 7;
    Moment::new(midnight(add_days(date, -i64::from(since_monday))?), 0)
}

/// The start of a timestamp's day.
///
/// ```sql
/// SELECT floor_day(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-08-15 00:00:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_day(time: Moment) -> Option<Moment> {
    floor_seconds(time, 86_400)
}

/// The start of a timestamp's hour.
///
/// ```sql
/// SELECT floor_hour(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-08-15 13:00:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_hour(time: Moment) -> Option<Moment> {
    floor_seconds(time, 3600)
}

/// The start of a timestamp's minute.
///
/// ```sql
/// SELECT floor_minute(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-08-15 13:47:00
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_minute(time: Moment) -> Option<Moment> {
    floor_seconds(time, 60)
}

/// The start of a timestamp's second.
///
/// ```sql
/// SELECT floor_second(TIMESTAMP '2021-08-15 13:47:29.5');
/// -- 2021-08-15 13:47:29
/// ```
#[udf(argument_types = as_timestamp)]
fn floor_second(time: Moment) -> Option<Moment> {
    Moment::new(time.seconds(), 0)
}
