//! What a mask puts in the place of letters, digits and the parts of a date.

use std::ops::Range;

use udfkit::prelude::*;

use crate::datetime::Civil;
use crate::string::category::{Category, category};

/// The option that leaves a kind of character, or a part of a date, as it is.
const KEEP: i32 = -1;

/// The options of `mask`, in their order. `None` keeps what is there.
#[derive(Clone, Copy)]
pub(super) struct Style {
    upper: Option<char>,
    lower: Option<char>,
    digit: Option<char>,
    other: Option<char>,
    number: u8,
    day: Option<u32>,
    month: Option<u32>,
    year: Option<i32>,
}

impl Style {
    pub const OPTIONS: usize = 8;

    /// An option that is absent, NULL, empty or out of range takes its default, as in Hive.
    pub fn new<'a>(option: impl Fn(usize) -> Option<AnyType<'a>>) -> Result<Self> {
        let character = |place, default| {
            if let Some(View::String(text)) = option(place).map(Any::view) {
                return Ok(text.chars().next().or(default));
            }
            match integer(option(place))? {
                None => Ok(default),
                Some(KEEP) => Ok(None),
                Some(code) => char::from_u32(code as u32).map(Some).ok_or_else(|| {
                    Error::new("a number that replaces characters must be -1 or the code of one")
                }),
            }
        };
        let part = |place, allowed: Range<i32>, default| -> Result<_> {
            let given = integer(option(place))?;
            let valid = given.filter(|value| allowed.contains(value)).unwrap_or(default);
            Ok((given != Some(KEEP)).then_some(valid))
        };
        Ok(Self {
            upper: character(0, Some('X'))?,
            lower: character(1, Some('x'))?,
            digit: character(2, Some('n'))?,
            other: character(3, None)?,
            number: part(4, 0..10, 1)?.unwrap_or(1) as u8,
            day: part(5, 1..32, 1)?.map(i32::cast_unsigned),
            // Java counts months from 0, and years from 1900.
            month: part(6, 0..12, 0)?.map(|month| month as u32 + 1),
            year: part(7, i32::MIN..i32::MAX, 0)?.map(|year| year.saturating_add(1900)),
        })
    }

    #[inline(always)]
    pub fn push_masked(&self, text: Str, out: &mut Text) {
        let Self { upper, lower, digit, other, .. } = *self;
        if text.is_ascii() {
            return out.push_mapped(text, |character| {
                let mut masked = other.unwrap_or(character);
                for (is_of_kind, replacement) in [
                    (character.is_ascii_uppercase(), upper),
                    (character.is_ascii_lowercase(), lower),
                    (character.is_ascii_digit(), digit),
                ] {
                    masked = if is_of_kind { replacement.unwrap_or(character) } else { masked };
                }
                masked
            });
        }
        out.extend(text.chars().map(|character| {
            let replacement = match category(character) {
                Category::UppercaseLetter => upper,
                Category::LowercaseLetter => lower,
                Category::DecimalNumber => digit,
                _ => other,
            };
            replacement.unwrap_or(character)
        }));
    }

    /// Replaces the digits whose places, from the left, `chosen` picks out of so many.
    #[inline(always)]
    pub fn number(&self, number: i64, chosen: impl FnOnce(usize) -> Range<usize>) -> i64 {
        let size = number.unsigned_abs();
        let digits = size.checked_ilog10().map_or(0, |log| log as usize + 1);
        let places = chosen(digits);
        let [above, below] = [places.start, places.end].map(|at| 10_u64.pow((digits - at) as u32));
        let kept = size - size % above + size % below;
        let ones = (above - below) / 9;
        ((kept + ones * u64::from(self.number)) as i64).wrapping_mul(number.signum())
    }

    /// A day past the end of its month runs into the next one, as in Hive.
    #[inline(always)]
    pub fn date(&self, date: Days) -> Option<Days> {
        let date = Civil::from_days(date);
        let first =
            Civil::new(self.year.unwrap_or(date.year), self.month.unwrap_or(date.month), 1)?;
        Some(Days(first.days().0 + self.day.unwrap_or(date.day) as i32 - 1))
    }
}

/// An option that is a whole number, or a string that spells one.
pub(super) fn integer(option: Option<AnyType>) -> Result<Option<i32>> {
    let number = match option.map(Any::view) {
        None | Some(View::String("")) => return Ok(None),
        Some(View::TinyInt(number)) => Some(number.into()),
        Some(View::SmallInt(number)) => Some(number.into()),
        Some(View::Int(number)) => Some(number),
        Some(View::BigInt(number)) => number.try_into().ok(),
        Some(View::String(text)) => text.parse().ok(),
        Some(_) => None,
    };
    number.map(Some).ok_or_else(|| "an option is not the int that its place needs".into())
}
