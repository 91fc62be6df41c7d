//! How alike two strings are.

use std::str::Chars;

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
    if let Some(distance) = short_ascii_distance(long, short) {
        return distance;
    }
    // The differences between neighbours in the last row of the distance table.
    let mut steps = SmallVec::<[Step; 64]>::from_elem(Step::RISE, short.char_count());
    let (count, mut rows) = (long.char_count(), long.chars());
    // Several bands at once keep the CPU busy while each waits for its own last step.
    (0..count / (4 * Band::ROWS)).for_each(|_| cross::<4>(&mut rows, &short, &mut steps));
    while !rows.as_str().is_empty() {
        cross::<1>(&mut rows, &short, &mut steps);
    }
    count as i32 + steps.iter().map(|step| step.size()).sum::<i32>()
}

/// One band, in which a vector compare finds each column's character faster than a table is built.
#[inline]
fn short_ascii_distance(long: Str, short: Str) -> Option<i32> {
    if long.len() >= Band::ROWS || !long.is_ascii() || !short.is_ascii() {
        return None;
    }
    let mut band = Band::new(long.len());
    for wanted in short.bytes() {
        band.step(long.mask_from(0, |byte| byte == wanted), Step::RISE);
    }
    let count = |bits: u64| (bits << (Band::ROWS - long.len())).count_ones() as i32;
    Some(short.len() as i32 + count(band.rises) - count(band.falls))
}

/// Takes the next `N` bands of `rows` across all the columns. Only a lone band may be short.
fn cross<const N: usize>(rows: &mut Chars, columns: &str, steps: &mut [Step]) {
    // A character is in the rows that have all three parts of its code.
    let parts = |c: char| [0, 7, 14].map(|shift| c as usize >> shift & 127);
    let (mut places, mut count) = ([[[0_u64; N]; 128]; 3], 0);
    for c in rows.take(N * Band::ROWS) {
        for (table, part) in places.iter_mut().zip(parts(c)) {
            table[part][count / Band::ROWS % N] |= 1 << (count % Band::ROWS);
        }
        count += 1;
    }
    let mut bands = [(); N].map(|()| Band::new(if N == 1 { count } else { Band::ROWS }));
    for (c, step) in columns.chars().zip(steps) {
        let [low, middle, high] = parts(c);
        for (at, band) in bands.iter_mut().enumerate() {
            *step =
                band.step(places[0][low][at] & places[1][middle][at] & places[2][high][at], *step);
        }
    }
}

/// The difference between two neighbours in a row of the table, as a bit for each direction.
#[derive(Clone, Copy)]
struct Step {
    rise: u8,
    fall: u8,
}

impl Step {
    const RISE: Self = Self { rise: 1, fall: 0 };

    fn size(self) -> i32 {
        i32::from(self.rise) - i32::from(self.fall)
    }
}

/// Myers' algorithm: as bits, the rises and falls down up to 64 rows of the usual table's column.
struct Band {
    rises: u64,
    falls: u64,
    last_row: usize,
}

impl Band {
    const ROWS: usize = 64;

    fn new(rows: usize) -> Self {
        Self { rises: u64::MAX, falls: 0, last_row: rows - 1 }
    }

    /// Moves to the next column, whose character is in the rows `places`. Takes the difference
    /// between the columns in the row above the band, and gives that in its last row.
    #[inline(always)]
    fn step(&mut self, places: u64, above: Step) -> Step {
        let (rise_in, fall_in) = (u64::from(above.rise), u64::from(above.fall));
        let free = places | self.falls | fall_in;
        let same = ((free & self.rises).wrapping_add(self.rises) ^ self.rises) | free;
        let (rises, falls) = (self.falls | !(same | self.rises), self.rises & same);
        let [rise, fall] = [rises, falls].map(|bits| (bits >> self.last_row & 1) as u8);
        let (rises, falls) = (rises << 1 | rise_in, falls << 1 | fall_in);
        (self.rises, self.falls) = (falls | !(same | rises), rises & same);
        Step { rise, fall }
    }
}

/// The American Soundex code of a name, or NULL if it depends on a letter outside A to Z.
///
/// ```sql
/// SELECT soundex('Robert');
/// -- R163
/// ```
#[udf]
fn soundex(name: Str, out: &mut Text) -> Option<()> {
    if name.is_ascii() {
        let letters = name.bytes().filter(u8::is_ascii_alphabetic);
        push_soundex(letters.map(|letter| letter.to_ascii_uppercase().into()), out)
    } else {
        push_soundex(name.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_uppercase), out)
    }
}

#[inline(always)]
fn push_soundex(mut letters: impl Iterator<Item = char>, out: &mut Text) -> Option<()> {
    let code =
        |letter: char| b"01230120022455012623010202".get(letter as usize - 'A' as usize).copied();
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
