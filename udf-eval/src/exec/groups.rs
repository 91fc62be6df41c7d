//! Numbers the distinct keys of rows in the order of their first appearance.

use std::hash::BuildHasher;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_row::RowConverter;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use udfkit_core::Result;

use super::keys;
use super::operator::Operator;
use crate::chunk::{Chunk, ChunkSink};
use crate::plan::Key;
use crate::sql::ast::Direction;

/// A key of up to 15 bytes and its length. Such a key is compared without leaving the table.
type Short = (u64, u64);

/// The key for NULL. Its length is one that no short key has.
const NULL: Short = (0, u64::MAX);

struct Long {
    hash: u64,
    bytes: Range<usize>,
    group: usize,
}

pub(super) struct GroupTable {
    converter: RowConverter,
    hasher: RandomState,
    short: HashTable<(Short, usize)>,
    long: HashTable<Long>,
    long_bytes: Vec<u8>,
    /// The group of each row of the last chunk.
    pub groups: Vec<usize>,
    /// The rows of the last chunk that began a group.
    new_rows: Vec<u32>,
}

impl GroupTable {
    pub fn new(keys: &[Key]) -> Result<Self> {
        Ok(Self {
            converter: keys::converter(keys.iter().map(|key| (key, Direction::default())))?,
            hasher: RandomState::default(),
            short: HashTable::new(),
            long: HashTable::new(),
            long_bytes: Vec::new(),
            groups: Vec::new(),
            new_rows: Vec::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    pub fn clear(&mut self) {
        self.short.clear();
        self.long.clear();
        self.long_bytes.clear();
    }

    /// Fills `groups`, and returns the rows that began a group.
    pub fn assign(&mut self, keys: &[ArrayRef]) -> Result<UInt32Array> {
        self.groups.clear();
        let rows = keys[0].len();
        match (keys, keys[0].data_type().primitive_width()) {
            ([key], _) if let Some(texts) = key.as_string_opt::<i32>() => {
                self.add_all(rows, |row| texts.is_valid(row).then(|| texts.value(row).as_bytes()));
            }
            ([key], Some(4)) => self.add_fixed::<4>(key),
            ([key], Some(8)) => self.add_fixed::<8>(key),
            _ => {
                let encoded = self.converter.convert_columns(keys)?;
                self.add_all(rows, |row| Some(encoded.row(row).data()));
            }
        }
        Ok(std::mem::take(&mut self.new_rows).into())
    }

    fn add_fixed<const WIDTH: usize>(&mut self, key: &dyn Array) {
        let data = key.to_data();
        let values = &data.buffers()[0].as_chunks::<WIDTH>().0[data.offset()..];
        self.add_all(data.len(), |row| data.is_valid(row).then(|| &values[row][..]));
    }

    fn add_all<'k>(&mut self, rows: usize, key: impl Fn(usize) -> Option<&'k [u8]>) {
        (0..rows).for_each(|row| self.add(key(row)));
    }

    #[inline(always)]
    fn add(&mut self, key: Option<&[u8]>) {
        let fresh = self.len();
        let group = match key {
            Some(bytes) if bytes.len() > 15 => self.long_group(bytes, fresh),
            _ => self.short_group(key.map_or(NULL, pack), fresh),
        };
        if group == fresh {
            self.new_rows.push(self.groups.len() as u32);
        }
        self.groups.push(group);
    }

    #[inline(always)]
    fn short_group(&mut self, key: Short, fresh: usize) -> usize {
        let hash = self.hasher.hash_one(key);
        if let Some(&(_, group)) = self.short.find(hash, |(known, _)| *known == key) {
            return group;
        }
        self.short.insert_unique(hash, (key, fresh), |(known, _)| self.hasher.hash_one(known));
        fresh
    }

    fn long_group(&mut self, key: &[u8], fresh: usize) -> usize {
        let hash = self.hasher.hash_one(key);
        let same =
            |known: &Long| known.hash == hash && self.long_bytes[known.bytes.clone()] == *key;
        if let Some(known) = self.long.find(hash, same) {
            return known.group;
        }
        let bytes = self.long_bytes.len()..self.long_bytes.len() + key.len();
        self.long_bytes.extend_from_slice(key);
        self.long.insert_unique(hash, Long { hash, bytes, group: fresh }, |known| known.hash);
        fresh
    }
}

/// Reads up to 15 bytes with two overlapping loads.
#[inline(always)]
fn pack(bytes: &[u8]) -> Short {
    let length = (bytes.len() as u64) << 56;
    if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail) >> 8 | length)
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*head).into(), u64::from(u32::from_le_bytes(*tail)) | length)
    } else {
        (bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), length)
    }
}

/// SELECT DISTINCT: passes on each row that is the first of its group.
pub(super) struct FirstOfEachKey<'a> {
    keys: &'a [Key],
    table: GroupTable,
}

impl<'a> FirstOfEachKey<'a> {
    pub fn new(keys: &'a [Key]) -> Result<Self> {
        Ok(Self { keys, table: GroupTable::new(keys)? })
    }
}

impl Operator for FirstOfEachKey<'_> {
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool> {
        let keys = keys::arrays(&chunk, self.keys.iter().map(|key| key.column))?;
        next(chunk.take(&self.table.assign(&keys)?)?)
    }

    fn finish(&mut self, _next: &mut ChunkSink) -> Result<()> {
        self.table.clear();
        Ok(())
    }
}
