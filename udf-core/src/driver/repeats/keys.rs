//! Numbers the distinct arguments of a call, comparing them bit for bit.
//!
//! All of a call's keys have one size, so that hashing and comparing them takes no branch.

use std::hash::{BuildHasher, Hasher};

use bytemuck::{cast, cast_slice};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use indexmap::IndexSet;

use crate::Column;
use crate::column::{ByteReader, Storage, ones, padded, with_lane_type};
use crate::cpu::Cpu;
use crate::encoding::encode;

/// A key has two of these for each string argument, and one for each other.
type Part = [u64; 4];

/// A shorter string lies in its key, whose last byte is then its length.
const STRING_BYTES: usize = 2 * size_of::<Part>();
/// The last part of a NULL, and the end of a long value's. No length and no number looks like them.
const NULL: Part = [u64::MAX; 4];
const LONG: u64 = u64::MAX;

/// Past this size, long values are no longer told apart, and the numbers must not be used.
const MAX_KEY_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Keys {
    /// All the keys, end to end.
    known: Vec<Part>,
    /// The place of each key in `known`, counted in keys.
    table: HashTable<u32>,
    hasher: RandomState,
    /// The keys of the rows that are being numbered.
    pending: Vec<Part>,
    long: LongValues,
}

/// The long strings and the nested values, for which a key holds only their place here.
#[derive(Default)]
struct LongValues {
    values: IndexSet<Box<[u8]>, RandomState>,
    bytes: usize,
}

impl Keys {
    pub(super) fn len(&self) -> usize {
        self.table.len()
    }

    pub(super) fn byte_size(&self) -> usize {
        size_of_val(&self.known[..]) + self.long.bytes
    }

    pub(super) fn clear(&mut self) {
        self.known.clear();
        self.table.clear();
        self.long = LongValues::default();
    }

    /// Numbers the arguments of the 64 rows from `first` whose bit in `live` is set, and returns
    /// the bits of those that are new, or `None` once the keys are too large. Each column has its
    /// row mask. `numbers` starts at `first`.
    pub(super) fn number(
        &mut self,
        columns: &[(&Column, usize)],
        (first, live): (usize, u64),
        numbers: &mut [u32],
    ) -> Option<u64> {
        let width = columns.iter().map(|(column, _)| parts(column)).sum::<usize>().max(1);
        self.pending.resize(u64::BITS as usize * width, [0; 4]);
        let new = Cpu::best().run(
            &mut *self,
            numbers,
            #[inline(always)]
            |keys, numbers| {
                let mut place = 0;
                for &(column, mask) in columns {
                    let rows = ones(live).map(|bit| (first + bit) & mask);
                    let slots = keys.pending[place..].chunks_mut(width);
                    write_parts(column, rows.zip(slots), &mut keys.long);
                    place += parts(column);
                }
                // With a constant width, the loops over a key's parts are unrolled.
                match width {
                    1 => keys.look_up(1, live, numbers),
                    2 => keys.look_up(2, live, numbers),
                    _ => keys.look_up(width, live, numbers),
                }
            },
        );
        (self.byte_size() <= MAX_KEY_BYTES).then_some(new)
    }

    #[inline(always)]
    fn look_up(&mut self, width: usize, live: u64, numbers: &mut [u32]) -> u64 {
        let Self { known, table, hasher, pending, .. } = self;
        let mut new = 0;
        for (bit, key) in ones(live).zip(pending.chunks_exact(width)) {
            let found = table.find(
                hash(hasher, key),
                #[inline(always)]
                |&number| {
                    let other = known[number as usize * width..][..width].as_flattened();
                    other.iter().zip(key.as_flattened()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
                },
            );
            numbers[bit] = found.copied().unwrap_or_else(|| {
                new |= 1 << bit;
                insert(key, known, table, hasher)
            });
        }
        new
    }
}

#[inline(never)]
fn insert(
    key: &[Part],
    known: &mut Vec<Part>,
    table: &mut HashTable<u32>,
    by: &RandomState,
) -> u32 {
    let number = table.len() as u32;
    known.extend_from_slice(key);
    let hash_of = |&number: &u32| hash(by, &known[number as usize * key.len()..][..key.len()]);
    table.insert_unique(hash(by, key), number, hash_of);
    number
}

#[inline(always)]
fn hash(by: &RandomState, key: &[Part]) -> u64 {
    let mut hasher = by.build_hasher();
    for &pair in cast_slice::<_, [u64; 2]>(key) {
        hasher.write_u128(cast(pair));
    }
    hasher.finish()
}

fn parts(column: &Column) -> usize {
    if matches!(column.storage, Storage::Strings(_)) { 2 } else { 1 }
}

/// Writes each row's value at the start of its slot.
#[inline(always)]
fn write_parts<'a>(
    column: &Column,
    rows: impl Iterator<Item = (usize, &'a mut [Part])>,
    long: &mut LongValues,
) {
    match &column.storage {
        Storage::Strings(strings) => {
            let reader = ByteReader::<false>::new(strings);
            for (row, slot) in rows {
                let (with_room, len) = reader.locate(row);
                slot[..2].copy_from_slice(&match len {
                    _ if column.is_null(row) => [NULL; 2],
                    ..STRING_BYTES => short_string(with_room, len),
                    _ => [long.part(&with_room[..len]); 2],
                });
            }
        }
        Storage::Lanes(lanes) => with_lane_type!(lanes.width(), T => {
            let values = lanes.values::<T>();
            for (row, slot) in rows {
                slot[0] = if column.is_null(row) { NULL } else { cast::<[u128; 2], _>([widened(values[row]), 0]) };
            }
        }),
        Storage::Ranges(_) | Storage::Fields(_) => {
            let mut encoded = Vec::new();
            for (row, slot) in rows {
                encoded.clear();
                encode(column, row, &mut encoded);
                slot[0] = if column.is_null(row) { NULL } else { long.part(&encoded) };
            }
        }
    }
}

#[inline(always)]
fn widened(lane: impl Into<u128>) -> u128 {
    lane.into()
}

#[inline(always)]
fn short_string(with_room: &[u8], len: usize) -> [Part; 2] {
    static ONES_THEN_ZEROS: [[u8; STRING_BYTES]; 2] = [[u8::MAX; STRING_BYTES], [0; STRING_BYTES]];
    let mask: [u64; 8] =
        cast(padded::<STRING_BYTES>(&ONES_THEN_ZEROS.as_flattened()[STRING_BYTES - len..]));
    let bytes: [u64; 8] = cast(padded::<STRING_BYTES>(with_room));
    let last_byte = u64::from_ne_bytes([0, 0, 0, 0, 0, 0, 0, len as u8]);
    let length = [0, 0, 0, 0, 0, 0, 0, last_byte];
    cast::<[u64; 8], _>(std::array::from_fn(|at| bytes[at] & mask[at] | length[at]))
}

impl LongValues {
    #[inline(never)]
    fn part(&mut self, value: &[u8]) -> Part {
        let place = self.values.get_index_of(value).unwrap_or_else(|| {
            self.bytes += value.len() + size_of::<Part>();
            if self.bytes > MAX_KEY_BYTES { 0 } else { self.values.insert_full(value.into()).0 }
        });
        [place as u64, 0, 0, LONG]
    }
}
