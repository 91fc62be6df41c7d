//! Functions that reorder or replace characters.

use std::convert::Infallible;
use std::str::FromStr;

use foldhash::HashMap;
use udfkit::prelude::*;

use super::needle::find;

/// A string with its characters in reverse order.
///
/// ```sql
/// SELECT reverse('abc');
/// -- cba
/// ```
#[udf]
fn reverse(text: Str, out: &mut Text) {
    text.chars().rev().for_each(|c| out.push(c));
}

/// A string with each occurrence of `old` replaced. An empty `old` occurs around each character.
///
/// ```sql
/// SELECT replace('banana', 'an', 'X');
/// -- bXXa
/// ```
#[udf]
fn replace(text: Str, old: &str, new: Str, out: &mut Text) -> Result<()> {
    let (mut copied, mut from) = (0, 0);
    while let Some(at) = (from <= text.len()).then(|| find(text.slice(from..), old)).flatten() {
        let at = from + at;
        out.reserve(new.len())?;
        out.push_text(text.slice(copied..at));
        out.push_text(new);
        copied = at + old.len();
        from = if old.is_empty() { text.ceil_char_boundary(at + 1).max(at + 1) } else { copied };
    }
    out.push_text(text.slice(copied..text.len()));
    Ok(())
}

/// A string with each character of `from` replaced by the one at the same place in `to`, or
/// dropped if `to` is too short.
///
/// ```sql
/// SELECT translate('hello', 'lo', 'L');
/// -- heLL
/// ```
#[udf]
fn translate(text: &str, from: Parsed<Places>, to: Parsed<Characters>, out: &mut Text) {
    for c in text.chars() {
        match from.of(c).map(|place| to.0.get(place as usize)) {
            None => out.push(c),
            Some(Some(&new)) => out.push(new),
            Some(None) => {}
        }
    }
}

/// Where each character of a string first occurs.
struct Places {
    ascii: [Option<u32>; 128],
    others: HashMap<char, u32>,
}

impl Places {
    #[inline]
    fn of(&self, c: char) -> Option<u32> {
        self.ascii.get(c as usize).copied().unwrap_or_else(|| self.others.get(&c).copied())
    }
}

impl FromStr for Places {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let mut places = Self { ascii: [None; 128], others: HashMap::default() };
        for (place, c) in (0..).zip(text.chars()) {
            match places.ascii.get_mut(c as usize) {
                Some(slot) => slot.get_or_insert(place),
                None => places.others.entry(c).or_insert(place),
            };
        }
        Ok(places)
    }
}

struct Characters(Vec<char>);

impl FromStr for Characters {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.chars().collect()))
    }
}
