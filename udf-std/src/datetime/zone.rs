//! Time zones, by Java's names.

use std::convert::Infallible;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::{Tz, TzOffset};
use udfkit::prelude::*;

use super::calendar::{Civil, weekday};

/// The last year for which the time zone database lists changes of clocks.
const LAST_LISTED_YEAR: i32 = 2099;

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

    /// The wall-clock time at an instant.
    #[inline]
    pub fn to_local(self, seconds: i64, nanos: u32) -> Option<Moment> {
        let offset = match self {
            Self::Fixed(offset) => offset,
            Self::Named(_) => self.rule(seconds)?.fix().local_minus_utc(),
        };
        Moment::new(seconds.checked_add(offset.into())?, nanos)
    }

    /// The wall-clock time so many milliseconds after 1970.
    pub fn at_millis(self, millis: i64) -> Option<Moment> {
        self.to_local(millis.div_euclid(1000), millis.rem_euclid(1000) as u32 * 1_000_000)
    }

    /// Seconds east of Greenwich at a wall-clock time. As in Java, a time that comes twice is the
    /// later one, and a time that is skipped has the offset from before the change.
    #[inline]
    pub fn offset(self, local: Moment) -> Option<i32> {
        match self {
            Self::Fixed(offset) => Some(offset),
            Self::Named(zone) => Some(rule_at(zone, local)?.fix().local_minus_utc()),
        }
    }

    /// Seconds since 1970 at a wall-clock time.
    #[inline]
    pub fn to_epoch(self, local: Moment) -> Option<i64> {
        Some(local.seconds() - i64::from(self.offset(local)?))
    }

    /// The database's rule at an instant, which knows its letters (`CEST`).
    pub fn rule(self, seconds: i64) -> Option<TzOffset> {
        let Self::Named(zone) = self else { return None };
        Some(zone.offset_from_utc_datetime(&listed(seconds)?))
    }
}

fn rule_at(zone: Tz, local: Moment) -> Option<TzOffset> {
    let local = listed(local.seconds())?;
    let before_gap = || zone.offset_from_utc_datetime(&(local - TimeDelta::days(1)));
    Some(zone.offset_from_local_datetime(&local).latest().unwrap_or_else(before_gap))
}

/// Moves a time that is past the database's end to a listed year with the same calendar.
fn listed(seconds: i64) -> Option<NaiveDateTime> {
    let time = DateTime::from_timestamp(seconds, 0)?.naive_utc();
    if time.year() <= LAST_LISTED_YEAR {
        return Some(time);
    }
    let layout = |year| {
        let february = Civil { year, month: 2, day: 1 };
        (weekday(february.days()), february.month_length())
    };
    time.with_year((0..=LAST_LISTED_YEAR).rfind(|&year| layout(year) == layout(time.year()))?)
}

/// As `TimeZone.getTimeZone`, which takes every name that it does not know for UTC.
impl FromStr for Zone {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        let named = name.parse().ok().or_else(|| three_letter_zone(name));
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

/// Java's old names that the time zone database does not have.
fn three_letter_zone(name: &str) -> Option<Tz> {
    Some(match name {
        "ACT" => Tz::Australia__Darwin,
        "AET" => Tz::Australia__Sydney,
        "AGT" => Tz::America__Argentina__Buenos_Aires,
        "ART" => Tz::Africa__Cairo,
        "AST" => Tz::America__Anchorage,
        "BET" => Tz::America__Sao_Paulo,
        "BST" => Tz::Asia__Dhaka,
        "CAT" => Tz::Africa__Harare,
        "CNT" => Tz::America__St_Johns,
        "CST" => Tz::America__Chicago,
        "CTT" => Tz::Asia__Shanghai,
        "EAT" => Tz::Africa__Addis_Ababa,
        "ECT" => Tz::Europe__Paris,
        "IET" => Tz::America__Indiana__Indianapolis,
        "IST" => Tz::Asia__Kolkata,
        "JST" => Tz::Asia__Tokyo,
        "MIT" => Tz::Pacific__Apia,
        "NET" => Tz::Asia__Yerevan,
        "NST" => Tz::Pacific__Auckland,
        "PLT" => Tz::Asia__Karachi,
        "PNT" => Tz::America__Phoenix,
        "PRT" => Tz::America__Puerto_Rico,
        "PST" => Tz::America__Los_Angeles,
        "SST" => Tz::Pacific__Guadalcanal,
        "VST" => Tz::Asia__Ho_Chi_Minh,
        _ => return None,
    })
}
