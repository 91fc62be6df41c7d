//! Numbers the distinct keys of a GROUP BY, in the order in which they first come.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, FixedSizeBinaryArray};
use arrow_buffer::{Buffer, NullBuffer};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use udfkit_core::Result;

use super::misuse;

/// The keys of one batch. Keys are equal if their bytes are.
pub enum Keys {
    Integers { values: Buffer, width: usize, nulls: Option<NullBuffer> },
    Bytes(BinaryArray),
}

pub struct KeyTable {
    /// The size of an integer key; `None` for bytes.
    width: Option<usize>,
    hasher: RandomState,
    /// An integer key itself, or the hash of a key's bytes; and its group.
    groups: HashTable<(u64, usize)>,
    null_group: Option<usize>,
    count: usize,
    /// Every group's key, side by side.
    bytes: Vec<u8>,
    /// Where each key starts in `bytes`, and where the last ends. Integers need none.
    offsets: Vec<usize>,
}

impl KeyTable {
    /// For keys of this kind.
    pub fn new(keys: &Keys) -> Self {
        Self {
            width: if let Keys::Integers { width, .. } = keys { Some(*width) } else { None },
            hasher: RandomState::default(),
            groups: HashTable::new(),
            null_group: None,
            count: 0,
            bytes: Vec::new(),
            offsets: vec![0],
        }
    }

    /// Writes the group of each row, and returns how many groups there now are.
    pub fn assign(&mut self, keys: &Keys, groups: &mut [usize]) -> Result<usize> {
        match keys {
            Keys::Integers { values, width, nulls } => match width {
                1 => self.assign_integers::<1>(values, nulls.as_ref(), groups),
                2 => self.assign_integers::<2>(values, nulls.as_ref(), groups),
                4 => self.assign_integers::<4>(values, nulls.as_ref(), groups),
                8 => self.assign_integers::<8>(values, nulls.as_ref(), groups),
                _ => return Err(misuse("a key is wider than 8 bytes")),
            },
            Keys::Bytes(keys) => {
                for (group, key) in groups.iter_mut().zip(keys) {
                    *group = match key {
                        Some(key) => self.group_of_bytes(key),
                        None => self.group_of_null(),
                    };
                }
            }
        }
        Ok(self.count)
    }

    fn assign_integers<const WIDTH: usize>(
        &mut self,
        values: &[u8],
        nulls: Option<&NullBuffer>,
        groups: &mut [usize],
    ) {
        for (row, (group, key)) in groups.iter_mut().zip(values.as_chunks::<WIDTH>().0).enumerate()
        {
            if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                *group = self.group_of_null();
                continue;
            }
            let mut word = [0; 8];
            word[..WIDTH].copy_from_slice(key);
            let word = u64::from_ne_bytes(word);
            *group = match self.groups.find(self.hasher.hash_one(word), |known| known.0 == word) {
                Some(&(_, group)) => group,
                None => self.insert(word, key),
            };
        }
    }

    #[inline]
    fn group_of_bytes(&mut self, key: &[u8]) -> usize {
        let word = self.hasher.hash_one(key);
        let is_key = |&(known, group): &(u64, usize)| known == word && self.bytes_of(group) == key;
        match self.groups.find(self.hasher.hash_one(word), is_key) {
            Some(&(_, group)) => group,
            None => self.insert(word, key),
        }
    }

    fn group_of_null(&mut self) -> usize {
        if self.null_group.is_none() {
            self.null_group = Some(self.push(&[0; 8][..self.width.unwrap_or(0)]));
        }
        self.null_group.unwrap_or_default()
    }

    #[inline(never)]
    fn insert(&mut self, word: u64, key: &[u8]) -> usize {
        let group = self.push(key);
        let hash = |&(word, _): &(u64, usize)| self.hasher.hash_one(word);
        self.groups.insert_unique(hash(&(word, group)), (word, group), hash);
        group
    }

    fn push(&mut self, key: &[u8]) -> usize {
        self.bytes.extend_from_slice(key);
        if self.width.is_none() {
            self.offsets.push(self.bytes.len());
        }
        self.count += 1;
        self.count - 1
    }

    fn bytes_of(&self, group: usize) -> &[u8] {
        &self.bytes[self.offsets[group]..self.offsets[group + 1]]
    }

    pub fn size(&self) -> usize {
        self.groups.allocation_size() + self.bytes.len() + size_of_val(&self.offsets[..])
    }

    /// The groups' keys, with the buffers of the column that they came from.
    pub fn export(&self, groups: Range<usize>) -> ArrayRef {
        let is_valid = |group: usize| Some(group) != self.null_group;
        let Some(width) = self.width else {
            let keys = groups.map(|group| is_valid(group).then(|| self.bytes_of(group)));
            return Arc::new(keys.collect::<BinaryArray>());
        };
        let values = Buffer::from(&self.bytes[groups.start * width..groups.end * width]);
        Arc::new(FixedSizeBinaryArray::new(
            width as i32,
            values,
            Some(groups.map(is_valid).collect()),
        ))
    }
}
