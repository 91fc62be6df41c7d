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
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    if long.is_empty() {
        return 0;
    }
    if long.mask(|byte| !byte.is_ascii()) == Some(0) {
        let mut band = Band::new(long.len());
        let places = |c| long.mask(|byte| byte == u8::try_from(c).unwrap_or(u8::MAX)).unwrap_or(0);
        return long.len() as i32
            + short.chars().map(|c: char| band.step(places(c), 1)).sum::<i32>();
    }
    // The differences along the last row so far.
    let mut steps = SmallVec::<[i8; 64]>::from_elem(1, short.char_count());
    let mut rest = long;
    while !rest.is_empty() {
        let rows;
        (rows, rest) = rest.split_at_char(64);
        let (mut ascii, mut others) = ([0; 128], SmallVec::<[(char, u64); 16]>::new());
        for (row, c) in rows.chars().enumerate() {
            match ascii.get_mut(c as usize) {
                Some(places) => *places |= 1 << row,
                None => others.push((c, 1 << row)),
            }
        }
        let mut band = Band::new(rows.char_count());
        for (c, step) in short.chars().zip(&mut steps) {
            let search =
                || others.iter().map(|&(other, row)| if other == c { row } else { 0 }).sum();
            *step = band.step(ascii.get(c as usize).copied().unwrap_or_else(search), *step) as i8;
        }
    }
    long.char_count() as i32 + steps.iter().map(|&step| i32::from(step)).sum::<i32>()
}

/// Myers' algorithm: as bits, the rises and falls down up to 64 rows of the usual table's column.
struct Band {
    rises: u64,
    falls: u64,
    last_row: usize,
}

impl Band {
    fn new(rows: usize) -> Self {
        Self { rises: u64::MAX, falls: 0, last_row: rows - 1 }
    }

    /// Moves to the next column, whose character is in the rows `places`. Takes the difference
    /// between the columns in the row above the band, and gives that in its last row.
    #[inline(always)]
    fn step(&mut self, places: u64, above: i8) -> i32 {
        let (rise_in, fall_in) = (u64::from(above > 0), u64::from(above < 0));
        let free = places | self.falls | fall_in;
        let same = ((free & self.rises).wrapping_add(self.rises) ^ self.rises) | free;
        let (rises, falls) = (self.falls | !(same | self.rises), self.rises & same);
        let below = (rises >> self.last_row & 1) as i32 - (falls >> self.last_row & 1) as i32;
        let (rises, falls) = (rises << 1 | rise_in, falls << 1 | fall_in);
        (self.rises, self.falls) = (falls | !(same | rises), rises & same);
        below
    }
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
