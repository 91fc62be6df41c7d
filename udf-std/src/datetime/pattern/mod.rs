//! The patterns of Java's `SimpleDateFormat`, in US English.

mod read;
mod write;

use std::str::FromStr;

use udfkit::prelude::*;

pub(super) const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(crate) struct DatePattern(Vec<Item>);

enum Item {
    Literal(String),
    /// A letter, and how many times it is written.
    Field(u8, usize),
}

impl Item {
    fn is_number(&self) -> bool {
        match *self {
            Self::Field(b'M' | b'L', count) => count < 3,
            Self::Field(letter, _) => !b"GEazZX".contains(&letter),
            Self::Literal(_) => false,
        }
    }
}

impl DatePattern {
    /// A pattern from our own source.
    pub fn fixed(pattern: &'static str) -> Self {
        pattern.parse().expect("a valid pattern")
    }
}

impl FromStr for DatePattern {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self> {
        let mut items = Vec::new();
        let mut quoted = false;
        let mut chars = pattern.chars().peekable();
        while let Some(c) = chars.next() {
            if c == '\'' && chars.next_if_eq(&'\'').is_none() {
                quoted = !quoted;
            } else if quoted || !c.is_ascii_alphabetic() {
                match items.last_mut() {
                    Some(Item::Literal(text)) => text.push(c),
                    _ => items.push(Item::Literal(c.into())),
                }
            } else {
                let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&c)).count();
                if !"GyYMLwWDdFEuaHkKhmsSzZX".contains(c) || (c == 'X' && count > 3) {
                    return Err(Error::new(
                        "the date pattern has a letter that is no field: put text in single quotes",
                    ));
                }
                items.push(Item::Field(c as u8, count));
            }
        }
        if quoted {
            return Err(Error::new("the date pattern has a quote that is not closed"));
        }
        Ok(Self(items))
    }
}
