//! How Hive's date functions read a date, a timestamp or a string.

use std::sync::LazyLock;

use udfkit::prelude::*;
use udfkit::text::parse_timestamp;

use super::calendar::{Civil, midnight, split_moment};
use super::pattern::DatePattern;

static DATE: LazyLock<DatePattern> = LazyLock::new(|| DatePattern::fixed("yyyy-MM-dd"));
static TIME: LazyLock<DatePattern> = LazyLock::new(|| DatePattern::fixed("HH:mm:ss"));
pub(super) static DATE_AND_TIME: LazyLock<DatePattern> =
    LazyLock::new(|| DatePattern::fixed("yyyy-MM-dd HH:mm:ss"));

/// A date, a timestamp, or a string that may spell one.
pub(super) trait Temporal: Copy {
    fn date(self) -> Option<Days>;

    #[inline(always)]
    fn civil(self) -> Option<Civil> {
        self.date().map(Civil::from_days)
    }

    /// Seconds since midnight, if a time is given.
    fn time(self) -> Option<u32>;

    /// The date and time; midnight if no time is given.
    fn moment(self) -> Option<Moment>;
}

impl Temporal for Days {
    #[inline(always)]
    fn date(self) -> Option<Days> {
        Some(self)
    }

    #[inline(always)]
    fn time(self) -> Option<u32> {
        None
    }

    #[inline(always)]
    fn moment(self) -> Option<Moment> {
        Moment::new(midnight(self), 0)
    }
}

impl Temporal for Moment {
    #[inline(always)]
    fn date(self) -> Option<Days> {
        Some(split_moment(self).0)
    }

    #[inline(always)]
    fn time(self) -> Option<u32> {
        Some(split_moment(self).1)
    }

    #[inline(always)]
    fn moment(self) -> Option<Moment> {
        Some(self)
    }
}

/// Unlike `CAST`, the functions read a date from the start of a string and ignore what follows.
impl Temporal for &str {
    #[inline]
    fn date(self) -> Option<Days> {
        self.civil().map(Civil::days)
    }

    #[inline]
    fn civil(self) -> Option<Civil> {
        padded_date(self.as_bytes()).or_else(|| DATE.read(self)?.local.civil())
    }

    #[inline]
    fn time(self) -> Option<u32> {
        read_date_and_time(self).or_else(|| Some(TIME.read(self)?.local))?.time()
    }

    #[inline]
    fn moment(self) -> Option<Moment> {
        if self.len() == 19 && matches!(self.as_bytes(), [.., b' ', _, _, b':', _, _, b':', _, _]) {
            return read_date_and_time(self);
        }
        parse_timestamp(self).map(Moment::from).or_else(|| self.date()?.moment())
    }
}

/// Reads `yyyy-MM-dd HH:mm:ss`, and ignores what follows.
#[inline]
pub(super) fn read_date_and_time(text: &str) -> Option<Moment> {
    let padded = || {
        let (date, time) = text.as_bytes().split_at_checked(11)?;
        let [hour, minute, second] = fields(time, b"00:00:00")?;
        let is_usual = (date[10] == b' ') & (hour < 24) & (minute < 60) & (second < 60);
        let date = padded_date(date).filter(|_| is_usual)?.days();
        Moment::new(midnight(date) + i64::from(hour * 3600 + minute * 60 + second), 0)
    };
    padded().or_else(|| Some(DATE_AND_TIME.read(text)?.local))
}

#[inline(always)]
fn padded_date(text: &[u8]) -> Option<Civil> {
    let (&[thousands, hundreds], rest) = text.split_first_chunk()?;
    let [year, month, day] = fields(rest, b"00-00-00")?;
    let century = char::from(thousands).to_digit(10)? * 10 + char::from(hundreds).to_digit(10)?;
    Civil::new((century * 100 + year) as i32, month, day)
}

/// Three two-digit numbers laid out as in `zeros`, all checked in one word.
#[inline(always)]
fn fields(text: &[u8], zeros: &[u8; 8]) -> Option<[u32; 3]> {
    let (word, rest) = text.split_first_chunk()?;
    let digits = u64::from_le_bytes(*word) ^ u64::from_le_bytes(*zeros);
    // The sum sets a byte's top bit if a digit is above 9, or a separator is above 0.
    let faults = (digits.wrapping_add(0x7676_7f76_767f_7676) | digits) & 0x8080_8080_8080_8080;
    if faults != 0 || rest.first().is_some_and(u8::is_ascii_digit) {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)).to_le_bytes();
    Some([pairs[0], pairs[3], pairs[6]].map(u32::from))
}
