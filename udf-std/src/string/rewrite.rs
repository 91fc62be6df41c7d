//! Functions that reorder or replace characters.

use std::convert::Infallible;
use std::str::FromStr;

use foldhash::HashMap;
use udfkit::prelude::*;

use crate::block::ascii_block;
use crate::needle::find;

/// A string with its characters in reverse order.
///
/// ```sql
/// SELECT reverse('abc');
/// -- cba
/// ```
#[udf]
fn reverse(text: Str, out: &mut Text) {
    let Some(block) = ascii_block(text) else { return out.extend(text.chars().rev()) };
    // The reversed block ends with the result, and the second half is only there to be moved.
    let mut reversed = [0; 96];
    for (new, old) in reversed.as_chunks_mut().0.iter_mut().zip(block.as_chunks().0.iter().rev()) {
        *new = u64::from_be_bytes(*old).to_le_bytes();
    }
    out.push_ascii_prefix(&reversed[48 - text.len()..][..48], text.len());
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

struct Translate;

/// A string with each character of `from` replaced by the one at the same place in `to`, or
/// dropped if `to` is too short.
///
/// ```sql
/// SELECT translate('hello', 'lo', 'L');
/// -- heLL
/// ```
#[udf]
impl Translate {
    fn evaluate(text: Str, from: Parsed<Places>, to: Parsed<Characters>, out: &mut Text) {
        let mut copied = 0;
        for (at, c) in text.char_indices() {
            if let Some(place) = from.of(c) {
                out.push_text(text.slice(copied..at));
                out.extend(to.0.get(place as usize).copied());
                copied = at + c.len_utf8();
            }
        }
        out.push_text(text.slice(copied..));
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        let [text, from, to] = batch.columns else { return None };
        let [from, to] =
            [from, to].map(|column| column.read::<&str>(0).filter(|_| column.len() == 1));
        let (Ok(from), Ok(Characters(to))) = (from?.parse::<Places>(), to?.parse());
        let convert = |c| from.of(c).map_or(Some(c), |place| to.get(place as usize).copied());
        // A result outside ASCII makes `map_chars` decline, if the text needs it.
        let table: [u8; 128] = std::array::from_fn(|byte| {
            convert(char::from(byte as u8)).and_then(|c| c.try_into().ok()).unwrap_or(u8::MAX)
        });
        text.map_chars(|byte| table[usize::from(byte & 0x7f)], convert)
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
