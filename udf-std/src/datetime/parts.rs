//! The parts of a date or a time.

use udfkit::prelude::*;

use super::argument::Temporal;
use super::calendar::{week, weekday};

/// The year of a date, a timestamp or a string.
///
/// ```sql
/// SELECT year('2020-07-04');
/// -- 2020
/// ```
#[udf(T = [Days, Moment, &str])]
fn year<T: Temporal>(date: T) -> Option<i32> {
    Some(date.civil()?.year)
}

/// The quarter of the year, from 1 to 4.
///
/// ```sql
/// SELECT quarter('2020-07-04');
/// -- 3
/// ```
#[udf(T = [Days, Moment, &str])]
fn quarter<T: Temporal>(date: T) -> Option<i32> {
    Some(date.civil()?.month.div_ceil(3) as i32)
}

/// The month of the year, from 1 to 12.
///
/// ```sql
/// SELECT month('2020-07-04');
/// -- 7
/// ```
#[udf(T = [Days, Moment, &str])]
fn month<T: Temporal>(date: T) -> Option<i32> {
    Some(date.civil()?.month as i32)
}

/// The day of the month, from 1.
///
/// ```sql
/// SELECT day('2020-07-04');
/// -- 4
/// ```
#[udf(T = [Days, Moment, &str], aliases = ["dayofmonth"])]
fn day<T: Temporal>(date: T) -> Option<i32> {
    Some(date.civil()?.day as i32)
}

/// The day of the week, from 1 for Sunday to 7 for Saturday.
///
/// ```sql
/// SELECT dayofweek('2020-07-04');
/// -- 7
/// ```
#[udf(T = [Days, Moment, &str])]
fn dayofweek<T: Temporal>(date: T) -> Option<i32> {
    Some(weekday(date.date()?) as i32 + 1)
}

/// The ISO week: weeks begin on Monday, and the first holds the year's first Thursday.
///
/// ```sql
/// SELECT weekofyear('2019-12-30');
/// -- 1
/// ```
#[udf(T = [Days, Moment, &str])]
fn weekofyear<T: Temporal>(date: T) -> Option<i32> {
    Some(week(date.date()?, 1, 3).1 as i32)
}

/// The hour of a timestamp, or of a string with a time in it. A date has none.
///
/// ```sql
/// SELECT hour('2020-07-04 13:04:05');
/// -- 13
/// ```
#[udf(T = [Days, Moment, &str])]
fn hour<T: Temporal>(time: T) -> Option<i32> {
    Some((time.time()? / 3600) as i32)
}

/// The minute of a timestamp, or of a string with a time in it.
///
/// ```sql
/// SELECT minute('13:04:05');
/// -- 4
/// ```
#[udf(T = [Days, Moment, &str])]
fn minute<T: Temporal>(time: T) -> Option<i32> {
    Some((time.time()? / 60 % 60) as i32)
}

/// The whole seconds of a timestamp, or of a string with a time in it.
///
/// ```sql
/// SELECT second('13:04:05.9');
/// -- 5
/// ```
#[udf(T = [Days, Moment, &str])]
fn second<T: Temporal>(time: T) -> Option<i32> {
    Some((time.time()? % 60) as i32)
}

/// The date of a timestamp, or the date with which a string begins.
///
/// ```sql
/// SELECT to_date('2020-07-04T13:04');
/// -- 2020-07-04
/// ```
#[udf(T = [Days, Moment, &str])]
fn to_date<T: Temporal>(date: T) -> Option<Days> {
    date.date()
}
