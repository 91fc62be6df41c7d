//! Dates and timestamps, as they are held in a column.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Offset, TimeDelta, TimeZone};
use serde::{Deserialize, Serialize};

use crate::panic::raise;
use crate::{Error, Result};

/// A date as its days since 1970-01-01. Unlike a `NaiveDate` it costs nothing to read or write.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn week_later(day: Days) -> Days {
///     Days(day.0 + 7)
/// }
///
/// assert_sql!("SELECT week_later(DATE '2024-02-25')", "2024-03-03");
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Days(pub i32);

impl Days {
    #[inline]
    pub(crate) fn checked_date(self) -> Result<NaiveDate> {
        NaiveDate::from_epoch_days(self.0).ok_or_else(outside_calendar)
    }
}

impl From<NaiveDate> for Days {
    #[inline]
    fn from(date: NaiveDate) -> Self {
        Self(date.to_epoch_days())
    }
}

/// Panics outside chrono's 262,000 years.
impl From<Days> for NaiveDate {
    #[inline]
    fn from(days: Days) -> Self {
        days.checked_date().unwrap_or_else(|error| raise(error))
    }
}

/// A timestamp as wall-clock seconds since 1970 and nanoseconds. Unlike a `NaiveDateTime` it costs
/// nothing to read or write.
///
/// When clocks go back, an hour passes twice. A `Moment` that came from an instant in the second
/// pass remembers that, and compares as the instant does. Any other stands for the first pass.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn whole_minute(time: Moment) -> Option<Moment> {
///     Moment::new(time.seconds().div_euclid(60) * 60, 0)
/// }
///
/// assert_sql!("SELECT whole_minute(TIMESTAMP '2024-01-01 10:20:30.4')", "2024-01-01 10:20:00");
/// ```
// From the top, the bits are 64 of seconds, 32 that mark a second pass, and 32 of nanoseconds. In a
// second pass the seconds are the last of the first pass, so that the bits sort in order of time,
// and the mark is `SECOND_PASS` less how far the clock is behind those.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(into = "MomentParts", try_from = "MomentParts")]
pub struct Moment(i128);

/// More seconds than any clock has gone back, and a power of two.
const SECOND_PASS: u64 = 1 << 20;

const SECONDS_IN_DAY: i64 = 86_400;

/// A moment's three groups of bits, as not every format has 128-bit numbers.
#[derive(Serialize, Deserialize)]
struct MomentParts(i64, u32, u32);

impl From<Moment> for MomentParts {
    fn from(Moment(bits): Moment) -> Self {
        Self((bits >> 64) as i64, (bits >> 32) as u32, bits as u32)
    }
}

impl TryFrom<MomentParts> for Moment {
    type Error = Error;

    fn try_from(MomentParts(seconds, mark, nanos): MomentParts) -> Result<Self> {
        let first_pass = Self::new(seconds, nanos).filter(|_| u64::from(mark) <= SECOND_PASS);
        Ok(Self(first_pass.ok_or_else(outside_calendar)?.0 | i128::from(mark) << 32))
    }
}

impl Moment {
    /// `None` if `nanos` is a second or more, or the time is outside chrono's 262,000 years.
    #[inline]
    pub fn new(seconds: i64, nanos: u32) -> Option<Self> {
        const RANGE: Range<i64> =
            NaiveDateTime::MIN.and_utc().timestamp()..NaiveDateTime::MAX.and_utc().timestamp();
        (RANGE.contains(&seconds) && nanos < 1_000_000_000).then(|| Self::pack(seconds, nanos))
    }

    /// Whole seconds since 1970-01-01 00:00:00, rounded down.
    #[inline(always)]
    pub fn seconds(self) -> i64 {
        let behind = (self.0 as u64 >> 32).wrapping_neg() % SECOND_PASS;
        ((self.0 >> 64) as i64).wrapping_sub(behind as i64)
    }

    /// Whether this is a time in the second pass of an hour that the clocks repeat.
    #[inline(always)]
    pub fn is_second_pass(self) -> bool {
        self.0 as u64 >> 32 != 0
    }

    /// Nanoseconds past the second.
    #[inline(always)]
    pub fn nanos(self) -> u32 {
        self.0 as u32
    }

    /// The wall-clock time in `zone` at this time in UTC. [`local_to_utc`](Self::local_to_utc) undoes it exactly.
    #[must_use]
    pub fn utc_to_local(self, zone: &impl TimeZone) -> Self {
        let offset_before = |seconds: i64| {
            let offset = self.shifted(-seconds).offset_in(zone);
            offset.map_or(0, |offset| i64::from(offset.fix().local_minus_utc()))
        };
        let offset = offset_before(0);
        let (local, repeated) = (self.shifted(offset), offset_before(SECONDS_IN_DAY) - offset);
        if repeated <= 0 || offset_before(repeated) == offset {
            return local;
        }
        // Bisects for the number of seconds since the clocks went back.
        let (mut since, mut too_many) = (0, repeated);
        while too_many - since > 1 {
            let middle = since.midpoint(too_many);
            if offset_before(middle) == offset { since = middle } else { too_many = middle }
        }
        let behind = repeated - 1 - since;
        Self(local.shifted(behind).0 | i128::from(SECOND_PASS - behind as u64) << 32)
    }

    /// The time in UTC at this wall-clock time in `zone`. A time that happens twice is the first,
    /// unless it [is the second](Self::is_second_pass). One that the clocks skip takes the offset from before.
    #[must_use]
    pub fn local_to_utc(self, zone: &impl TimeZone) -> Self {
        self.local_to_utc_in_pass(zone, self.is_second_pass())
    }

    /// As [`local_to_utc`](Self::local_to_utc), where the caller says which pass of a repeated hour is meant.
    #[must_use]
    pub fn local_to_utc_in_pass(self, zone: &impl TimeZone, is_second: bool) -> Self {
        let Some(local) = self.listed() else { return self };
        let day_before = || {
            let earlier = local.checked_sub_signed(TimeDelta::days(1)).unwrap_or(local);
            zone.offset_from_utc_datetime(&earlier)
        };
        let offsets = zone.offset_from_local_datetime(&local);
        let offset = if is_second { offsets.latest() } else { offsets.earliest() };
        self.shifted(-i64::from(offset.unwrap_or_else(day_before).fix().local_minus_utc()))
    }

    /// The offset of `zone` at this time in UTC. `None` outside chrono's years.
    pub fn offset_in<Z: TimeZone>(self, zone: &Z) -> Option<Z::Offset> {
        Some(zone.offset_from_utc_datetime(&self.listed()?))
    }

    /// The zone database lists changes of clocks up to 2099, but its rules go on. So a later time
    /// is looked up in a listed year with the same calendar.
    #[inline]
    fn listed(self) -> Option<NaiveDateTime> {
        const LAST_YEAR: i32 = 2099;
        let time = DateTime::from_timestamp(self.seconds(), 0)?.naive_utc();
        if time.year() <= LAST_YEAR {
            return Some(time);
        }
        let calendar =
            |year| NaiveDate::from_yo_opt(year, 1).map(|day| (day.weekday(), day.leap_year()));
        time.with_year((0..=LAST_YEAR).rfind(|&year| calendar(year) == calendar(time.year()))?)
    }

    #[inline]
    fn shifted(self, seconds: i64) -> Self {
        Self::pack(self.seconds().saturating_add(seconds), self.nanos())
    }

    #[inline(always)]
    pub(crate) fn pack(seconds: i64, nanos: u32) -> Self {
        Self(i128::from(seconds) << 64 | i128::from(nanos))
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> i128 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: i128) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) fn checked_date_time(self) -> Result<NaiveDateTime> {
        DateTime::from_timestamp(self.seconds(), self.nanos())
            .map(|time| time.naive_utc())
            .ok_or_else(outside_calendar)
    }
}

impl From<NaiveDateTime> for Moment {
    #[inline]
    fn from(time: NaiveDateTime) -> Self {
        // Hive has no leap seconds.
        Self::pack(
            time.and_utc().timestamp(),
            time.and_utc().timestamp_subsec_nanos().min(999_999_999),
        )
    }
}

/// Panics outside chrono's 262,000 years.
impl From<Moment> for NaiveDateTime {
    #[inline]
    fn from(moment: Moment) -> Self {
        moment.checked_date_time().unwrap_or_else(|error| raise(error))
    }
}

#[cold]
fn outside_calendar() -> Error {
    Error::new("a date or timestamp lies outside the years -262,143 to 262,142")
}
