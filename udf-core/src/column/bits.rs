//! Bitmaps of rows, a word at a time.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use crate::cpu::Cpu;

/// Which rows of a column hold a value. Rows past the last word do, so that pushing one is free.
#[derive(Clone, Default)]
pub(crate) struct Validity {
    words: Vec<u64>,
}

impl Validity {
    #[inline(always)]
    pub(crate) fn has_nulls(&self) -> bool {
        !self.words.is_empty()
    }

    #[inline(always)]
    pub(crate) fn is_null(&self, row: usize) -> bool {
        is_null(&self.words, row)
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub(crate) fn set_null(&mut self, row: usize) {
        if self.words.len() <= row / 64 {
            self.words.resize(row / 64 + 1, u64::MAX);
        }
        self.words[row / 64] &= !(1 << (row % 64));
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.words.clear();
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.words.truncate(rows.div_ceil(64));
        if let Some(last) = self.words.get_mut(rows / 64) {
            *last |= u64::MAX << (rows % 64);
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
    }

    /// Replaces the rows with those of `source` that `rows` names.
    pub(crate) fn gather(&mut self, source: &Self, rows: impl Iterator<Item = usize>) {
        self.words.clear();
        let (mut nulls, mut count) = (0, 0);
        for row in rows {
            nulls |= u64::from(source.is_null(row)) << (count % 64);
            count += 1;
            if count % 64 == 0 {
                self.words.push(!std::mem::take(&mut nulls));
            }
        }
        self.words.push(!nulls);
        self.truncate(count);
    }

    /// Makes NULL every row that is not in `rows`.
    pub(crate) fn keep_only(&mut self, rows: &RowSet) {
        self.words.resize(rows.words.len(), u64::MAX);
        intersect(&mut self.words, rows.words.iter().copied());
        self.truncate(rows.len);
    }

    /// Makes NULL the rows from `start`, a multiple of 64, whose flag is 0.
    pub(crate) fn keep_flagged(&mut self, start: usize, flags: &[u8]) {
        self.words.resize(start / 64, u64::MAX);
        pack(flags, &mut self.words);
        self.truncate(start + flags.len());
    }

    /// Moves the NULLs of the first rows to the places in `rows`, and makes the other rows NULL.
    pub(crate) fn spread(&mut self, rows: &RowSet) {
        if self.has_nulls() {
            let mut dense = rows.count();
            self.words.resize(rows.words.len(), u64::MAX);
            // From the back, so that no word is overwritten before it is read.
            for (index, &present) in rows.words.iter().enumerate().rev() {
                dense -= present.count_ones() as usize;
                let nulls = ones(present)
                    .zip(dense..)
                    .map(|(bit, row)| u64::from(self.is_null(row)) << bit);
                self.words[index] = !nulls.fold(0, |word, bit| word | bit);
            }
        }
        self.keep_only(rows);
    }

    #[inline]
    pub(crate) fn load(&mut self, nulls: Option<&NullBuffer>) {
        self.words.clear();
        if let Some(nulls) = nulls.filter(|nulls| nulls.null_count() > 0) {
            if nulls.offset() % 8 == 0 {
                return self.load_bitmap(&nulls.validity()[nulls.offset() / 8..], nulls.len());
            }
            self.words.extend(nulls.inner().bit_chunks().iter_padded());
            self.truncate(nulls.len());
        }
    }

    /// Copies the first `rows` bits of an Arrow bitmap.
    #[inline]
    pub(crate) fn load_bitmap(&mut self, bitmap: &[u8], rows: usize) {
        let bytes = &bitmap[..rows.div_ceil(8)];
        self.words.resize(rows.div_ceil(64), 0);
        bytemuck::cast_slice_mut(&mut self.words)[..bytes.len()].copy_from_slice(bytes);
        self.words.iter_mut().for_each(|word| *word = u64::from_le(*word));
        self.truncate(rows);
    }

    #[inline]
    pub(crate) fn take(&mut self, rows: usize) -> Option<NullBuffer> {
        if !self.has_nulls() {
            return None;
        }
        self.words.resize(rows.div_ceil(64), u64::MAX);
        self.truncate(rows);
        let nulls = self.words.len() * 64 - count_ones(&self.words);
        let bits = bitmap(std::mem::take(&mut self.words), rows);
        // SAFETY: bits past the last row are set, so the unset ones are the NULLs.
        (nulls > 0).then(|| unsafe { NullBuffer::new_unchecked(bits, nulls) })
    }
}

/// As [`Validity::is_null`], for a loop that keeps the words at hand.
#[inline(always)]
pub(crate) fn is_null(validity: &[u64], row: usize) -> bool {
    validity.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 0)
}

/// Some of a batch's rows.
#[derive(Default)]
pub(crate) struct RowSet {
    /// Bits past `len` are unset.
    words: Vec<u64>,
    len: usize,
    /// Whether any row may have been removed.
    narrowed: bool,
}

impl RowSet {
    /// Whether this is known to be every row of a batch of `len`.
    #[inline(always)]
    pub(crate) fn is_all(&self, len: usize) -> bool {
        !self.narrowed && self.len == len
    }

    #[inline]
    pub(crate) fn fill(&mut self, len: usize) {
        self.words.clear();
        self.words.resize(len / 64, u64::MAX);
        if !len.is_multiple_of(64) {
            self.words.push((1 << (len % 64)) - 1);
        }
        (self.len, self.narrowed) = (len, false);
    }

    /// Makes this none of the rows of a batch of `len`.
    pub(crate) fn clear(&mut self, len: usize) {
        self.words.clear();
        self.words.resize(len.div_ceil(64), 0);
        (self.len, self.narrowed) = (len, true);
    }

    #[inline]
    pub(crate) fn insert(&mut self, row: usize) {
        assert!(row < self.len);
        self.words[row / 64] |= 1 << (row % 64);
    }

    /// The first `count` rows of the set, in a batch that ends with them.
    pub(crate) fn first(&self, count: usize) -> Self {
        let mut first = Self::default();
        first.clear(self.iter().take(count).last().map_or(0, |row| row + 1));
        self.iter().take(count).for_each(|row| first.insert(row));
        first
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        (self.len, self.narrowed) = (other.len, other.narrowed);
    }

    /// The number of rows in the batch, in the set or not.
    #[inline(always)]
    pub(crate) fn batch_len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        if self.narrowed { count_ones(&self.words) } else { self.len }
    }

    pub(crate) fn contains(&self, row: usize) -> bool {
        row < self.len && !is_null(&self.words, row)
    }

    /// How many rows of the set come before `row`.
    pub(crate) fn count_before(&self, row: usize) -> usize {
        let last = self.words[row / 64] & ((1 << (row % 64)) - 1);
        count_ones(&self.words[..row / 64]) + last.count_ones() as usize
    }

    /// The rows in order.
    #[inline(always)]
    pub(crate) fn iter(&self) -> RowIter<'_> {
        RowIter { words: self.words.iter(), word: 0, base: 0_usize.wrapping_sub(64) }
    }

    pub(crate) fn keep_valid(&mut self, validity: &Validity) {
        self.narrowed = true;
        intersect(&mut self.words, validity.words.iter().copied());
    }

    pub(crate) fn keep_set(&mut self, filter: &BooleanBuffer) {
        self.narrowed = true;
        intersect(&mut self.words, filter.bit_chunks().iter_padded());
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        self.narrowed = true;
        for (index, word) in self.words.iter_mut().enumerate() {
            *word = ones(*word)
                .filter(|bit| keep(index * 64 + bit))
                .fold(0, |word, bit| word | 1 << bit);
        }
    }

    /// Removes the rows before `end`.
    pub(crate) fn remove_before(&mut self, end: usize) {
        self.narrowed = true;
        self.words[..end / 64].fill(0);
        if let Some(word) = self.words.get_mut(end / 64) {
            *word &= u64::MAX << (end % 64);
        }
    }
}

/// The iterator of [`RowSet::iter`].
pub(crate) struct RowIter<'a> {
    words: std::slice::Iter<'a, u64>,
    word: u64,
    base: usize,
}

impl Iterator for RowIter<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            // Kept out of the caller's loop, which then takes one jump a row instead of two.
            std::hint::cold_path();
            self.word = *self.words.next()?;
            self.base = self.base.wrapping_add(64);
        }
        let row = self.base + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(row)
    }
}

/// The places of a word's set bits.
pub(crate) fn ones(word: u64) -> impl Iterator<Item = usize> {
    RowIter { words: [].iter(), word, base: 0 }
}

fn intersect(words: &mut [u64], other: impl Iterator<Item = u64>) {
    words.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

fn count_ones(words: &[u64]) -> usize {
    Cpu::best().run(
        words,
        (),
        #[inline(always)]
        |words, ()| words.iter().map(|word| word.count_ones() as usize).sum(),
    )
}

pub(crate) fn bitmap(mut words: Vec<u64>, rows: usize) -> BooleanBuffer {
    words.iter_mut().for_each(|word| *word = word.to_le());
    BooleanBuffer::new(Buffer::from_vec(words), 0, rows)
}

/// Appends one bit for each flag.
pub(crate) fn pack(flags: &[u8], words: &mut Vec<u64>) {
    #[inline(always)]
    fn word(flags: &[u8]) -> u64 {
        flags.iter().enumerate().fold(0, |word, (bit, &flag)| word | u64::from(flag != 0) << bit)
    }
    let (whole, rest) = flags.as_chunks::<64>();
    let start = words.len();
    words.resize(start + whole.len(), 0);
    Cpu::best().run(
        whole,
        &mut words[start..],
        #[inline(always)]
        |whole, words| {
            words.iter_mut().zip(whole).for_each(|(packed, flags)| *packed = word(flags));
        },
    );
    if !rest.is_empty() {
        words.push(word(rest));
    }
}
