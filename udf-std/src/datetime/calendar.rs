//! The Gregorian calendar in branch-free 32-bit arithmetic, so that loops over it vectorise.
//!
//! The conversions are Neri and Schneider's ("Euclidean affine functions and their application to
//! calendar algorithms"). They count years from March, so that the leap day comes last.

use udfkit::prelude::*;

use crate::shifter::{exact_double, nearest_integer};

pub(crate) const SECONDS_PER_DAY: i64 = 86_400;

/// Whole 400-year cycles, added to keep the counts positive for every date that chrono has.
const CYCLES: u32 = 660;
const YEAR_SHIFT: u32 = 400 * CYCLES;
const DAY_SHIFT: u32 = 719_468 + 146_097 * CYCLES;

/// 0000-01-01 and 9999-12-31, the ends of SQL's dates.
const FIRST_DAY: i32 = -719_528;
const LAST_DAY: i32 = 2_932_896;

/// A date as people write it.
#[derive(Clone, Copy)]
pub(crate) struct Civil {
    pub year: i32,
    pub month: u32,
    pub day: u32,
}

impl Civil {
    /// `None` if there is no such date.
    #[inline(always)]
    pub fn new(year: i32, month: u32, day: u32) -> Option<Self> {
        let date = Self { year, month, day };
        let exists = (0..=9999).contains(&year)
            & (1..=12).contains(&month)
            & (1..=date.month_length()).contains(&day);
        exists.then_some(date)
    }

    #[inline(always)]
    pub fn from_days(days: Days) -> Self {
        let quarter_days = (days.0 as u32).wrapping_add(DAY_SHIFT).wrapping_mul(4) | 3;
        let (century, in_century) = (quarter_days / 146_097, (quarter_days % 146_097) | 3);
        let (year, since_march) = (in_century / 1461, in_century % 1461 / 4);
        let month_and_day = 2141 * since_march + 197_913;
        let in_next_year = u32::from(since_march >= 306);
        Self {
            year: (100 * century + year + in_next_year) as i32 - YEAR_SHIFT as i32,
            month: (month_and_day >> 16) - 12 * in_next_year,
            day: (month_and_day & 0xffff) / 2141 + 1,
        }
    }

    #[inline(always)]
    pub fn days(self) -> Days {
        let before_march = u32::from(self.month <= 2);
        let year = (self.year as u32).wrapping_add(YEAR_SHIFT - before_march);
        let leap_days = year / 4 - year / 100 + year / 400;
        let since_march = (979 * (self.month + 12 * before_march) - 2919) / 32 + self.day - 1;
        Days((year * 365 + leap_days + since_march).wrapping_sub(DAY_SHIFT) as i32)
    }

    #[inline(always)]
    pub fn month_length(self) -> u32 {
        let is_leap = self.year & (if self.year % 25 == 0 { 15 } else { 3 }) == 0;
        if self.month == 2 {
            28 + u32::from(is_leap)
        } else {
            30 | ((self.month ^ self.month >> 3) & 1)
        }
    }

    #[inline(always)]
    pub fn is_end_of_month(self) -> bool {
        self.day == self.month_length()
    }

    /// From 1.
    #[inline(always)]
    pub fn day_of_year(self) -> u32 {
        self.days().0.wrapping_sub(Self { month: 1, day: 1, ..self }.days().0) as u32 + 1
    }
}

/// Sunday is 0.
#[inline(always)]
pub(crate) fn weekday(date: Days) -> u32 {
    (date.0 as u32).wrapping_add(DAY_SHIFT + 3) % 7
}

/// The year and number of the week that holds `date`. Weeks begin on weekday `first`, and belong
/// to the year in which their day `deciding` (from 0) falls.
#[inline(always)]
pub(crate) fn week(date: Days, first: u32, deciding: i32) -> (i32, u32) {
    let into_week = (weekday(date) + 7 - first) % 7;
    let decider = Civil::from_days(Days(date.0.wrapping_add(deciding - into_week as i32)));
    (decider.year, (decider.day_of_year() - 1) / 7 + 1)
}

/// `None` outside the years 0 to 9999.
#[inline(always)]
pub(crate) fn add_days(date: Days, days: i64) -> Option<Days> {
    let sum = i64::from(date.0) + days;
    (FIRST_DAY.into()..=LAST_DAY.into()).contains(&sum).then_some(Days(sum as i32))
}

/// A timestamp's date, and its seconds since midnight. A 64-bit division does not vectorise, so the
/// day is estimated in a double and then corrected.
#[inline(always)]
pub(crate) fn split_moment(moment: Moment) -> (Days, u32) {
    const DAY: i32 = SECONDS_PER_DAY as i32;
    let seconds = moment.seconds();
    let nearest = nearest_integer(exact_double(seconds) * (1.0 / f64::from(DAY))) as i32;
    let rest = (seconds as i32).wrapping_sub(nearest.wrapping_mul(DAY));
    let (day, time) =
        if rest < 0 { (nearest.wrapping_sub(1), rest + DAY) } else { (nearest, rest) };
    (Days(day), time as u32)
}

#[inline(always)]
pub(crate) fn midnight(date: Days) -> i64 {
    i64::from(date.0) * SECONDS_PER_DAY
}
