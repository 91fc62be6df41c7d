//! Time zones, by Java's names.

use std::convert::Infallible;
use std::str::FromStr;

use chrono::{NaiveDateTime, Offset, TimeZone};
use chrono_tz::{OffsetName, Tz, TzOffset};
use udfkit::prelude::*;
use udfkit::text::long_zone_name;

#[derive(Clone, Copy)]
pub(crate) enum Zone {
    /// Seconds east of Greenwich.
    Fixed(i32),
    Named(Tz),
}

impl Zone {
    /// The session's zone.
    pub fn of(call: &Call) -> Result<Self> {
        let zone = call.zone()?;
        let fixed = || {
            Self::Fixed(
                zone.offset_from_utc_datetime(&NaiveDateTime::default()).fix().local_minus_utc(),
            )
        };
        Ok(zone.to_string().parse().map_or_else(|_| fixed(), Self::named))
    }

    fn named(zone: Tz) -> Self {
        if zone == Tz::UTC { Self::Fixed(0) } else { Self::Named(zone) }
    }

    /// What the clocks show at an instant, which does not tell the two passes of a repeated hour apart.
    #[inline]
    pub fn to_local(self, seconds: i64, nanos: u32) -> Option<Moment> {
        let local = match self {
            Self::Fixed(offset) => seconds.checked_add(offset.into())?,
            Self::Named(_) => seconds + i64::from(self.rule(seconds)?.fix().local_minus_utc()),
        };
        Moment::new(local, nanos)
    }

    /// The wall-clock time so many milliseconds after 1970.
    pub fn at_millis(self, millis: i64) -> Option<Moment> {
        let (seconds, nanos) =
            (millis.div_euclid(1000), millis.rem_euclid(1000) as u32 * 1_000_000);
        match self {
            Self::Fixed(_) => self.to_local(seconds, nanos),
            Self::Named(zone) => Some(Moment::new(seconds, nanos)?.utc_to_local(&zone)),
        }
    }

    /// Seconds since 1970 at a wall-clock time.
    #[inline]
    pub fn to_epoch(self, local: Moment) -> i64 {
        self.to_epoch_in_pass(local, local.is_second_pass())
    }

    /// As `to_epoch`, where the caller says which pass of a repeated hour is meant.
    #[inline]
    pub fn to_epoch_in_pass(self, local: Moment, is_second: bool) -> i64 {
        match self {
            Self::Fixed(offset) => local.seconds() - i64::from(offset),
            Self::Named(zone) => local.local_to_utc_in_pass(&zone, is_second).seconds(),
        }
    }

    /// The offset that this zone calls by `abbreviation`, in the season of an instant or the other.
    pub fn offset_called(self, abbreviation: &str, seconds: i64) -> Option<i32> {
        const QUARTER_YEAR: i64 = 91 * 86_400;
        let mut rules = (0..4).filter_map(|quarter| self.rule(seconds + quarter * QUARTER_YEAR));
        let rule = rules.find(|rule| rule.abbreviation() == Some(abbreviation))?;
        Some(rule.fix().local_minus_utc())
    }

    /// The database's rule at an instant, which knows its letters (`CEST`).
    pub fn rule(self, seconds: i64) -> Option<TzOffset> {
        let Self::Named(zone) = self else { return None };
        Moment::new(seconds, 0)?.offset_in(&zone)
    }
}

/// As `TimeZone.getTimeZone`, which takes every name that it does not know for UTC.
impl FromStr for Zone {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        let named = long_zone_name(name).parse().ok();
        let fixed = || Self::Fixed(name.strip_prefix("GMT").and_then(parse_offset).unwrap_or(0));
        Ok(named.map_or_else(fixed, Self::named))
    }
}

/// Reads `+h`, `+hh`, `+hhmm` or `+h:mm`.
pub(super) fn parse_offset(text: &str) -> Option<i32> {
    let digits = text.strip_prefix(['+', '-'])?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b':') {
        return None;
    }
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at(digits.len() - 2),
        None => (digits, "00"),
    };
    let hours = hours.parse::<i32>().ok().filter(|&hours| hours < 24)?;
    let minutes = minutes.parse::<i32>().ok().filter(|&count| count < 60 && minutes.len() == 2)?;
    Some((hours * 60 + minutes) * if text.starts_with('-') { -60 } else { 60 })
}
