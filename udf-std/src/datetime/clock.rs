//! Functions that involve a time zone or the clock.

use std::convert::Infallible;
use std::str::FromStr;

use udfkit::prelude::*;

use super::argument::{DATE_AND_TIME, Temporal, read_date_and_time};
use super::{DatePattern, Zone};
use crate::coercion::primitives_as;

struct CurrentTimestamp(Option<Moment>);

/// The time at which the query began, in the session's zone.
///
/// ```sql
/// SELECT current_timestamp() > timestamp '2020-01-01 00:00:00';
/// -- true
/// ```
#[udf]
impl CurrentTimestamp {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(Zone::of(call)?.at_millis(call.query_start()?)))
    }

    fn evaluate(&self) -> Option<Moment> {
        self.0
    }
}

struct CurrentDate(Option<Days>);

/// The date on which the query began, in the session's zone.
///
/// ```sql
/// SELECT current_date() = to_date(current_timestamp());
/// -- true
/// ```
#[udf]
impl CurrentDate {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(Zone::of(call)?.at_millis(call.query_start()?).and_then(Temporal::date)))
    }

    fn evaluate(&self) -> Option<Days> {
        self.0
    }
}

struct UnixTimestamp {
    zone: Zone,
    query_start: i64,
}

/// The seconds from 1970 to a time in the session's zone, or to the start of the query.
///
/// A string is read in a pattern of Java's `SimpleDateFormat`, by default `yyyy-MM-dd HH:mm:ss`.
/// One that does not fit gives NULL.
///
/// ```sql
/// SELECT unix_timestamp('02/01/2020', 'dd/MM/yyyy');
/// -- 1577923200
/// ```
#[udf(aliases = ["to_unix_timestamp"], T = [Days, Moment])]
impl UnixTimestamp {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { zone: Zone::of(call)?, query_start: call.query_start()? })
    }

    fn evaluate(&self) -> i64 {
        self.query_start / 1000
    }

    fn evaluate(&self, time: &str) -> Option<i64> {
        Some(whole_seconds(read_date_and_time(time)?, self.zone))
    }

    fn evaluate(&self, time: &str, pattern: Parsed<DatePattern>) -> Option<i64> {
        let reading = pattern.read(time)?;
        Some(whole_seconds(reading.local, reading.zone(self.zone)))
    }

    fn evaluate<T: Temporal>(&self, time: T) -> Option<i64> {
        Some(whole_seconds(time.moment()?, self.zone))
    }

    fn evaluate<T: Temporal>(&self, time: T, _pattern: Option<&str>) -> Option<i64> {
        Some(whole_seconds(time.moment()?, self.zone))
    }
}

/// Hive divides milliseconds by 1000, which rounds towards 1970.
#[inline]
fn whole_seconds(local: Moment, zone: Zone) -> i64 {
    let seconds = zone.to_epoch(local);
    seconds + i64::from((seconds < 0) & (local.nanos() >= 1_000_000))
}

struct FromUnixtime(Zone);

/// The time so many seconds after 1970, as a string in the session's zone.
///
/// The pattern is one of Java's `SimpleDateFormat`, by default `yyyy-MM-dd HH:mm:ss`.
///
/// ```sql
/// SELECT from_unixtime(86400), from_unixtime(86400, 'yyyyMMdd');
/// -- 1970-01-02 00:00:00	19700102
/// ```
#[udf]
impl FromUnixtime {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(Zone::of(call)?))
    }

    fn evaluate(&self, seconds: i64, out: &mut Text) -> Option<()> {
        DATE_AND_TIME.write_instant(seconds, self.0, out)
    }

    fn evaluate(&self, seconds: i64, pattern: Parsed<DatePattern>, out: &mut Text) -> Option<()> {
        pattern.write_instant(seconds, self.0, out)
    }
}

/// `date_format` gives NULL for a bad pattern, where the others fail.
struct PatternOrNull(Option<DatePattern>);

impl FromStr for PatternOrNull {
    type Err = Infallible;

    fn from_str(pattern: &str) -> Result<Self, Infallible> {
        Ok(Self(pattern.parse().ok()))
    }
}

struct DateFormat(Zone);

/// Writes a date or a time in a pattern of Java's `SimpleDateFormat`. A bad pattern gives NULL.
///
/// ```sql
/// SELECT date_format('2021-01-03 13:04:05', 'EEE, d MMM yyyy, h:mm a');
/// -- Sun, 3 Jan 2021, 1:04 PM
/// ```
#[udf(T = [Days, Moment, &str])]
impl DateFormat {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(Zone::of(call)?))
    }

    fn evaluate<T: Temporal>(
        &self,
        time: T,
        pattern: Parsed<PatternOrNull>,
        out: &mut Text,
    ) -> Option<()> {
        let PatternOrNull(pattern) = &*pattern;
        pattern.as_ref()?.write_local(time.moment()?, self.0, out)
    }
}

fn time_and_zone(call: &Call) -> Result<Vec<SqlType>> {
    Ok(primitives_as(call, |place| [SqlType::Timestamp, SqlType::String].get(place).cloned()))
}

/// The wall-clock time in a zone, at a time in UTC.
///
/// The zone is a name such as `Europe/Paris` or `PST`, or an offset such as `GMT+05:30`. As in
/// Hive, any other name stands for UTC, and a whole number is milliseconds since 1970.
///
/// ```sql
/// SELECT from_utc_timestamp('2020-07-01 12:00:00', 'America/New_York');
/// -- 2020-07-01 08:00:00
/// ```
#[udf(argument_types = time_and_zone)]
fn from_utc_timestamp(time: Moment, zone: Parsed<Zone>) -> Option<Moment> {
    zone.to_local(time.seconds(), time.nanos())
}

/// The time in UTC, at a wall-clock time in a zone. The inverse of `from_utc_timestamp`.
///
/// ```sql
/// SELECT to_utc_timestamp('2020-07-01 12:00:00', 'America/New_York');
/// -- 2020-07-01 16:00:00
/// ```
#[udf(argument_types = time_and_zone)]
fn to_utc_timestamp(time: Moment, zone: Parsed<Zone>) -> Option<Moment> {
    // Hive reads a time in a repeated hour as the later instant.
    Moment::new(zone.to_epoch_in_pass(time, true), time.nanos())
}
