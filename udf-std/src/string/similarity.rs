//! How alike two strings are.

use smallvec::SmallVec;
use udfkit::prelude::*;

/// The fewest insertions, deletions and changes of a character that turn one string into another.
///
/// ```sql
/// SELECT levenshtein('kitten', 'sitting');
/// -- 3
/// ```
#[udf]
fn levenshtein(left: Str, right: Str) -> i32 {
    if left.is_ascii() && right.is_ascii() {
        return distance(left.as_bytes(), right.as_bytes(), |band| {
            let mut places = [0; 128];
            (0..).zip(band).for_each(|(bit, byte)| places[usize::from(byte & 127)] |= 1 << bit);
            move |byte| places[usize::from(byte & 127)]
        });
    }
    let [left, right] = [left, right].map(|text| text.chars().collect::<SmallVec<[char; 64]>>());
    distance(&left, &right, |band| {
        move |c| band.iter().rev().fold(0, |places, &other| places << 1 | u64::from(other == c))
    })
}

/// Myers' algorithm: a word holds the differences down 64 rows of one column of the usual table.
/// `index` prepares a band of rows, to tell as bits where a character occurs in it.
#[inline(always)]
fn distance<'a, T: Copy, F: Fn(T) -> u64>(
    rows: &'a [T],
    columns: &[T],
    index: impl Fn(&'a [T]) -> F,
) -> i32 {
    // The differences along the last row so far.
    let mut steps = SmallVec::<[i8; 64]>::from_elem(1, columns.len());
    for band in rows.chunks(64) {
        let places = index(band);
        let last = band.len() - 1;
        let (mut rises, mut falls) = (u64::MAX, 0);
        for (&c, step) in columns.iter().zip(&mut steps) {
            let (rise_in, fall_in) = (u64::from(*step > 0), u64::from(*step < 0));
            let free = places(c) | falls | fall_in;
            let same = ((free & rises).wrapping_add(rises) ^ rises) | free;
            let (across_rises, across_falls) = (falls | !(same | rises), rises & same);
            *step = (across_rises >> last & 1) as i8 - (across_falls >> last & 1) as i8;
            let (across_rises, across_falls) =
                (across_rises << 1 | rise_in, across_falls << 1 | fall_in);
            (rises, falls) = (across_falls | !(same | across_rises), across_rises & same);
        }
    }
    rows.len() as i32 + steps.iter().map(|&step| i32::from(step)).sum::<i32>()
}

/// The American Soundex code of a name, or NULL if it depends on a letter outside A to Z.
///
/// ```sql
/// SELECT soundex('Robert');
/// -- R163
/// ```
#[udf]
fn soundex(name: &str, out: &mut Text) -> Option<()> {
    let code =
        |letter: char| b"01230120022455012623010202".get(letter as usize - 'A' as usize).copied();
    let mut letters = name.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_uppercase);
    let Some(first) = letters.next() else { return Some(()) };
    let mut previous = code(first)?;
    let (mut result, mut length) = ([first as u8, b'0', b'0', b'0'], 1);
    // Unlike a vowel, an H or a W does not separate two like sounds.
    while length < 4
        && let Some(letter) = letters.find(|letter| !matches!(letter, 'H' | 'W'))
    {
        let digit = code(letter)?;
        if digit != b'0' && digit != previous {
            result[length] = digit;
            length += 1;
        }
        previous = digit;
    }
    out.push_ascii(&result);
    Some(())
}
