//! Reads a time in a pattern.

use std::sync::LazyLock;

use chrono::{Datelike, Utc};
use udfkit::prelude::*;

use super::{DatePattern, Item, MONTHS, WEEKDAYS};
use crate::datetime::calendar::{Civil, add_days, midnight, weekday};
use crate::datetime::zone::{Zone, parse_offset};

/// A two-digit year falls in the hundred years from this one.
static FIRST_SHORT_YEAR: LazyLock<u32> = LazyLock::new(|| Utc::now().year() as u32 - 80);

/// Minutes east of Greenwich, for the abbreviations in common use. Where several zones share one,
/// this is Java's choice: `IST` is Israel's.
const ZONE_NAMES: [(i32, &[&str]); 25] = [
    (-660, &["SST"]),
    (-600, &["HST"]),
    (-540, &["AKST"]),
    (-480, &["PST", "AKDT"]),
    (-420, &["MST", "PDT"]),
    (-360, &["CST", "MDT"]),
    (-300, &["EST", "CDT", "ACT", "ECT"]),
    (-240, &["EDT", "AST"]),
    (-210, &["NST"]),
    (-180, &["ADT", "ART", "BRT"]),
    (-150, &["NDT"]),
    (0, &["UTC", "WET"]),
    (60, &["CET", "BST", "WEST", "WAT"]),
    (120, &["EET", "CEST", "CAT", "IST", "SAST"]),
    (180, &["MSK", "EEST", "EAT", "IDT"]),
    (240, &["GST"]),
    (300, &["PKT"]),
    (420, &["ICT", "WIB"]),
    (480, &["HKT", "SGT", "AWST", "MYT"]),
    (540, &["JST", "KST"]),
    (570, &["ACST"]),
    (600, &["AEST"]),
    (660, &["AEDT"]),
    (720, &["NZST"]),
    (780, &["NZDT"]),
];

pub(crate) struct Reading {
    pub local: Moment,
    /// Seconds east of Greenwich, if the text names a zone.
    offset: Option<i32>,
    abbreviation: Option<&'static str>,
}

impl Reading {
    /// The zone that the text names, or else `session`, which has the first claim to an abbreviation.
    #[inline]
    pub fn zone(&self, session: Zone) -> Zone {
        let own = |name| session.offset_called(name, self.local.seconds());
        self.abbreviation.and_then(own).or(self.offset).map_or(session, Zone::Fixed)
    }
}

#[derive(Default)]
struct Fields {
    year: Option<u32>,
    is_week_year: bool,
    month: Option<u32>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    /// The letter that gave it (`w`, `W` or `F`), and its number.
    week: Option<(u8, u32)>,
    weekday: Option<u32>,
    hour_of_day: Option<u32>,
    hour_of_half_day: u32,
    half_day: u32,
    minute: u32,
    second: u32,
    millis: u32,
    offset: Option<i32>,
    abbreviation: Option<&'static str>,
}

impl DatePattern {
    /// Reads the start of `text`. `None` if it does not fit, or names a time that does not exist.
    pub fn read(&self, text: &str) -> Option<Reading> {
        let mut fields = Fields::default();
        let mut rest = text;
        for (position, item) in self.0.iter().enumerate() {
            match *item {
                Item::Literal(ref literal) => rest = rest.strip_prefix(literal.as_str())?,
                Item::Field(letter, count) if item.is_number() => {
                    let abuts = self.0.get(position + 1).is_some_and(Item::is_number);
                    fields.set_number(
                        letter,
                        count,
                        take_digits(&mut rest, abuts.then_some(count))?,
                    )?;
                }
                Item::Field(letter, count) => fields.read_name(letter, count, &mut rest)?,
            }
        }
        if rest.len() == text.len() {
            return None;
        }
        let seconds = midnight(fields.date()?) + i64::from(fields.time()?);
        Some(Reading {
            local: Moment::new(seconds, fields.millis * 1_000_000)?,
            offset: fields.offset,
            abbreviation: fields.abbreviation,
        })
    }
}

impl Fields {
    #[inline]
    fn set_number(&mut self, letter: u8, count: usize, digits: &str) -> Option<()> {
        let digits = if letter == b'S' { &digits[..digits.len().min(3)] } else { digits };
        let number = digits.parse::<u16>().ok()?.into();
        match letter {
            b'y' | b'Y' => {
                let widen = |first: u32| first + (number + 100 - first % 100) % 100;
                let is_short = count <= 2 && digits.len() == 2;
                self.year = Some(if is_short { widen(*FIRST_SHORT_YEAR) } else { number });
                self.is_week_year = letter == b'Y';
            }
            b'M' | b'L' => self.month = Some(number),
            b'd' => (self.day, self.day_of_year) = (Some(number), None),
            b'D' => self.day_of_year = Some(number),
            b'w' | b'W' | b'F' => self.week = Some((letter, number)),
            b'u' => self.weekday = Some((1..=7).contains(&number).then_some(number % 7)?),
            b'H' => self.hour_of_day = Some(number),
            b'k' => self.hour_of_day = Some(if number == 24 { 0 } else { number }),
            b'K' => self.hour_of_half_day = number,
            b'h' => self.hour_of_half_day = if number == 12 { 0 } else { number },
            b'm' => self.minute = number,
            b's' => self.second = number,
            _ => self.millis = number,
        }
        Some(())
    }

    fn read_name(&mut self, letter: u8, count: usize, rest: &mut &str) -> Option<()> {
        match letter {
            b'M' | b'L' => self.month = Some(take_name(rest, &MONTHS)? + 1),
            b'E' => self.weekday = Some(take_name(rest, &WEEKDAYS)?),
            b'a' => self.half_day = take_name(rest, &["AM", "PM"])?,
            b'G' => take_word(rest, "AD").then_some(())?,
            b'X' if take_word(rest, "Z") => self.offset = Some(0),
            b'X' => self.offset = Some(take_offset(rest, [3, 5, 6][count - 1])?),
            _ => match take_abbreviation(rest) {
                Some((name, offset)) => {
                    (self.abbreviation, self.offset) = (Some(name), Some(offset))
                }
                None => self.offset = Some(take_zone(rest)?),
            },
        }
        Some(())
    }

    #[inline]
    fn date(&self) -> Option<Days> {
        let year = self.year.unwrap_or(1970) as i32;
        let month = self.month.unwrap_or(1);
        let has_day = self.day.is_some() || self.day_of_year.is_some();
        let (counted_by, week) = match (self.week, self.weekday, self.day_of_year) {
            (week, ..) if self.is_week_year => week.unwrap_or((b'w', 1)),
            (Some(week), weekday, _) if weekday.is_some() || !has_day => week,
            (None, Some(_), _) if !has_day => (b'F', 1),
            (_, _, Some(day)) => {
                let date = add_days(Civil::new(year, 1, 1)?.days(), i64::from(day) - 1)?;
                return (Civil::from_days(date).year == year).then_some(date);
            }
            _ => return Some(Civil::new(year, month, self.day.unwrap_or(1))?.days()),
        };
        let first = Civil::new(year, if counted_by == b'w' { 1 } else { month }, 1)?.days();
        let shift = i64::from(self.weekday.unwrap_or(0)) - i64::from(weekday(first));
        let shift = if counted_by == b'F' { shift.rem_euclid(7) } else { shift };
        add_days(first, shift + 7 * (i64::from(week) - 1)).filter(|_| (1..=53).contains(&week))
    }

    /// A leap second and 24:00:00 exist, and run into the next minute and day.
    #[inline]
    fn time(&self) -> Option<u32> {
        let hour = self.hour_of_day.unwrap_or(self.half_day * 12 + self.hour_of_half_day);
        let time = hour * 3600 + self.minute * 60 + self.second;
        (self.minute < 60 && self.second <= 60 && time <= 24 * 3600).then_some(time)
    }
}

/// A number that another follows at once has `width` characters; any other takes all its digits.
#[inline]
fn take_digits<'a>(rest: &mut &'a str, width: Option<usize>) -> Option<&'a str> {
    let field = width.map_or(Some(*rest), |width| rest.get(..width))?.as_bytes();
    let start = field.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let length = field[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let digits;
    (digits, *rest) = rest[start..].split_at(length);
    Some(digits)
}

fn take_word(rest: &mut &str, word: &str) -> bool {
    let found =
        rest.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word));
    found.map(|(_, after)| *rest = after).is_some()
}

/// Takes one of `names`, or its first three letters, and gives its place.
fn take_name(rest: &mut &str, names: &[&str]) -> Option<u32> {
    let is_next = |name: &&str| {
        take_word(rest, name) || name.get(..3).is_some_and(|short| take_word(rest, short))
    };
    names.iter().position(is_next).map(|place| place as u32)
}

fn take_offset(rest: &mut &str, length: usize) -> Option<i32> {
    let offset;
    (offset, *rest) = rest.split_at_checked(length)?;
    parse_offset(offset)
}

fn take_zone(rest: &mut &str) -> Option<i32> {
    if take_word(rest, "GMT") {
        if !rest.starts_with(['+', '-']) {
            return Some(0);
        }
        return take_offset(rest, rest.find(':')? + 3);
    }
    take_offset(rest, 5)
}

/// Takes one of `ZONE_NAMES`, and gives it with its seconds east of Greenwich.
fn take_abbreviation(rest: &mut &str) -> Option<(&'static str, i32)> {
    ZONE_NAMES.iter().find_map(|(minutes, names)| {
        Some((*names.iter().find(|name| take_word(rest, name))?, minutes * 60))
    })
}
