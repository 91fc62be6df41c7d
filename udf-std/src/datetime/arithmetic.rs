//! Steps and distances in the calendar.

use udfkit::prelude::*;
use udfkit::text::write_date;

use super::argument::Temporal;
use super::calendar::{Civil, SECONDS_PER_DAY, add_days, split_moment, weekday};
use super::pattern::WEEKDAYS;

/// The date so many days later.
///
/// ```sql
/// SELECT date_add('2020-02-28', 2);
/// -- 2020-03-01
/// ```
#[udf(T = [Days, Moment, &str])]
fn date_add<T: Temporal>(date: T, days: i32) -> Option<Days> {
    add_days(date.date()?, days.into())
}

/// The date so many days earlier.
///
/// ```sql
/// SELECT date_sub('2020-03-01', 1);
/// -- 2020-02-29
/// ```
#[udf(T = [Days, Moment, &str])]
fn date_sub<T: Temporal>(date: T, days: i32) -> Option<Days> {
    add_days(date.date()?, -i64::from(days))
}

/// The days from `start` to `end`, whatever their times of day.
///
/// ```sql
/// SELECT datediff('2020-03-01', '2020-02-01');
/// -- 29
/// ```
#[udf(T = [Days, Moment, &str], U = [Days, Moment, &str])]
fn datediff<T: Temporal, U: Temporal>(end: T, start: U) -> Option<i32> {
    Some(end.date()?.0.wrapping_sub(start.date()?.0))
}

struct MonthsBetween;

/// The months from `start` to `end`, to eight decimal places unless `round` is false.
///
/// The result is whole if both fall on the same day of the month, or both on the last. Otherwise
/// a month counts 31 days.
///
/// ```sql
/// SELECT months_between('1997-02-28 10:30:00', '1996-10-30');
/// -- 3.94959677
/// ```
#[udf(T = [Days, Moment, &str], U = [Days, Moment, &str])]
impl MonthsBetween {
    fn evaluate<T: Temporal, U: Temporal>(end: T, start: U) -> Option<f64> {
        Some(months_between(end.moment()?, start.moment()?, true))
    }

    fn evaluate<T: Temporal, U: Temporal>(end: T, start: U, round: bool) -> Option<f64> {
        Some(months_between(end.moment()?, start.moment()?, round))
    }
}

fn months_between(end: Moment, start: Moment, round: bool) -> f64 {
    let [(end, end_time), (start, start_time)] = [end, start].map(|moment| {
        let (date, time) = split_moment(moment);
        let date = Civil::from_days(date);
        (date, i64::from(date.day) * SECONDS_PER_DAY + i64::from(time))
    });
    let whole = (month_number(end) - month_number(start)) as f64;
    if end.day == start.day || (end.is_end_of_month() && start.is_end_of_month()) {
        return whole;
    }
    let months = whole + (end_time - start_time) as f64 / (31 * SECONDS_PER_DAY) as f64;
    if round { (months * 1e8).round() / 1e8 } else { months }
}

fn month_number(date: Civil) -> i64 {
    i64::from(date.year) * 12 + i64::from(date.month) - 1
}

/// The date so many months later, as a string. The last day of a month stays the last.
///
/// ```sql
/// SELECT add_months('2020-02-29', 1);
/// -- 2020-03-31
/// ```
#[udf(T = [Days, Moment, &str])]
fn add_months<T: Temporal>(date: T, months: i32, out: &mut Text) -> Option<()> {
    let date = date.civil()?;
    let target = month_number(date) + i64::from(months);
    let first = Civil::new(target.div_euclid(12) as i32, target.rem_euclid(12) as u32 + 1, 1)?;
    let day = if date.is_end_of_month() { 31 } else { date.day };
    push_date(Civil { day: day.min(first.month_length()), ..first }, out)
}

/// The last day of the month, as a string.
///
/// ```sql
/// SELECT last_day('2020-02-04');
/// -- 2020-02-29
/// ```
#[udf(T = [Days, Moment, &str])]
fn last_day<T: Temporal>(date: T, out: &mut Text) -> Option<()> {
    let date = date.civil()?;
    push_date(Civil { day: date.month_length(), ..date }, out)
}

/// The first later date that falls on a day of the week, as a string.
///
/// The day is its English name, or the first two or three letters, in any case.
///
/// ```sql
/// SELECT next_day('2020-02-29', 'MO');
/// -- 2020-03-02
/// ```
#[udf(T = [Days, Moment, &str])]
fn next_day<T: Temporal>(date: T, day_of_week: &str, out: &mut Text) -> Option<()> {
    let wanted = WEEKDAYS.iter().position(|name| {
        [&name[..2], &name[..3], name].iter().any(|name| name.eq_ignore_ascii_case(day_of_week))
    })?;
    let date = date.date()?;
    let step = (wanted as u32 + 6 - weekday(date)) % 7 + 1;
    push_date(Civil::from_days(add_days(date, step.into())?), out)
}

/// Hive 2 gives these functions' dates as strings.
pub(super) fn push_date(date: Civil, out: &mut Text) -> Option<()> {
    write_date(NaiveDate::from_ymd_opt(date.year, date.month, date.day)?, out).ok()
}
