//! Numbers the distinct arguments of a call, comparing them bit for bit.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::Column;
use crate::column::{ByteReader, Storage, padded, with_lane_type};
use crate::encoding::encode;

/// A key is a row's arguments in these. Each starts with a word that says how many more it has.
type Word = u128;

const NULL: Word = Word::MAX;

/// Strings are copied in blocks of this many bytes, so that a short one needs no branch on its length.
const BLOCK: usize = 32;

#[derive(Default)]
pub(super) struct Keys {
    /// All the keys, end to end.
    words: Vec<Word>,
    table: HashTable<Entry>,
    hasher: RandomState,
    /// A nested value, on its way into `words`.
    encoded: Vec<u8>,
}

struct Entry {
    hash: u64,
    start: u32,
    len: u32,
    number: u32,
}

impl Keys {
    pub(super) fn len(&self) -> usize {
        self.table.len()
    }

    #[inline(always)]
    pub(super) fn byte_size(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.table.clear();
    }

    /// The number of the arguments at `row`, and whether they are new. Each column has its row mask.
    #[inline(always)]
    pub(super) fn number(&mut self, columns: &[(&Column, usize)], row: usize) -> (u32, bool) {
        let start = self.words.len();
        for &(column, mask) in columns {
            self.push_value(column, row & mask);
        }
        let (known, key) = self.words.split_at(start);
        let mut hasher = self.hasher.build_hasher();
        key.iter().for_each(|&word| hasher.write_u128(word));
        let hash = hasher.finish();
        let is_same = |entry: &Entry| {
            let other = &known[entry.start as usize..][..entry.len as usize];
            other.len() == key.len()
                && key.iter().zip(other).fold(0, |all, (a, b)| all | (a ^ b)) == 0
        };
        if let Some(entry) = self.table.find(hash, is_same) {
            let number = entry.number;
            self.words.truncate(start);
            return (number, false);
        }
        (self.insert(hash, start), true)
    }

    #[inline(never)]
    fn insert(&mut self, hash: u64, start: usize) -> u32 {
        let (number, len) = (self.len() as u32, (self.words.len() - start) as u32);
        let entry = Entry { hash, start: start as u32, len, number };
        self.table.insert_unique(hash, entry, |entry| entry.hash);
        number
    }

    #[inline(always)]
    fn push_value(&mut self, column: &Column, row: usize) {
        match &column.storage {
            _ if column.is_null(row) => self.words.push(NULL),
            Storage::Strings(strings) => {
                let (with_room, len) = ByteReader::<false>::new(strings).locate(row);
                push_bytes(with_room, len, &mut self.words);
            }
            Storage::Lanes(lanes) => {
                if lanes.width() == size_of::<Word>() {
                    self.words.push(1);
                }
                with_lane_type!(lanes.width(), T => self.words.push(lanes.values::<T>()[row] as Word));
            }
            Storage::Ranges(_) | Storage::Fields(_) => self.push_nested(column, row),
        }
    }

    #[inline(never)]
    fn push_nested(&mut self, column: &Column, row: usize) {
        self.encoded.clear();
        encode(column, row, &mut self.encoded);
        let len = self.encoded.len();
        self.encoded.extend([0; BLOCK]);
        push_bytes(&self.encoded, len, &mut self.words);
    }
}

/// Appends the length, and the first `len` bytes with zeros up to the end of a block.
#[inline(always)]
fn push_bytes(bytes: &[u8], len: usize, words: &mut Vec<Word>) {
    static ONES_THEN_ZEROS: [[u8; BLOCK]; 2] = [[u8::MAX; BLOCK], [0; BLOCK]];
    let as_words = bytemuck::cast::<[u8; BLOCK], [Word; 2]>;
    let (whole, rest) = bytes.split_at(len.saturating_sub(1) / BLOCK * BLOCK);
    let mask = as_words(padded(&ONES_THEN_ZEROS.as_flattened()[BLOCK - (len - whole.len())..]));
    let last = as_words(padded(rest));
    words.extend([len as Word, last[0] & mask[0], last[1] & mask[1]]);
    for &block in whole.as_chunks().0 {
        words.extend(as_words(block));
    }
}
