//! ORDER BY. With a LIMIT, it keeps little more than the rows that are wanted.

use arrow_array::{Array, ArrayRef};
use arrow_buffer::BooleanBuffer;
use arrow_row::{OwnedRow, RowConverter, Rows as EncodedKeys};
use arrow_select::interleave::interleave;
use udfkit_core::Result;

use super::job::Job;
use super::keys;
use super::operator::Operator;
use crate::chunk::{Chunk, ChunkSink, overflow};
use crate::plan::Key;
use crate::sql::ast::Direction;

/// The size that the sorted chunks are kept under.
const CHUNK_BYTES: usize = 16 << 20;

pub(super) struct Sort<'a> {
    keys: &'a [(Key, Direction)],
    wanted: usize,
    /// The columns to give, if not all.
    needed: Option<&'a [bool]>,
    job: &'a Job,
    converter: RowConverter,
    held: Vec<(Chunk, EncodedKeys)>,
    held_rows: usize,
    /// The key of the last wanted row so far. Only rows that sort before it are kept.
    cutoff: Option<OwnedRow>,
}

/// A held row. Most comparisons end at the first bytes of its key.
struct SortEntry {
    prefix: (u64, u64),
    chunk: u32,
    row: u32,
}

impl<'a> Sort<'a> {
    pub fn new(
        keys: &'a [(Key, Direction)],
        wanted: Option<usize>,
        needed: Option<&'a [bool]>,
        job: &'a Job,
    ) -> Result<Self> {
        let converter = keys::converter(keys.iter().map(|(key, direction)| (key, *direction)))?;
        let (wanted, held) = (wanted.unwrap_or(usize::MAX), Vec::new());
        Ok(Self { keys, wanted, needed, job, converter, held, held_rows: 0, cutoff: None })
    }

    fn encode(&self, chunk: &Chunk) -> Result<EncodedKeys> {
        let keys = keys::arrays(chunk, self.keys.iter().map(|(key, _)| key.column))?;
        Ok(self.converter.convert_columns(&keys)?)
    }

    fn hold(&mut self, chunk: Chunk, keys: EncodedKeys) {
        self.held_rows += chunk.rows;
        self.held.push((chunk, keys));
    }

    /// Drops all but the wanted rows.
    fn compact(&mut self) -> Result<()> {
        let mut best = Vec::new();
        self.drain(None, &mut |chunk| {
            best.push(chunk);
            Ok(true)
        })?;
        for chunk in best {
            let keys = self.encode(&chunk)?;
            self.cutoff = Some(keys.row(chunk.rows - 1).owned());
            self.hold(chunk, keys);
        }
        Ok(())
    }

    /// Gives the wanted rows in order, and holds none.
    fn drain(&mut self, needed: Option<&[bool]>, next: &mut ChunkSink) -> Result<()> {
        let (mut chunks, keys): (Vec<Chunk>, Vec<EncodedKeys>) = self.held.drain(..).unzip();
        (self.held_rows, self.cutoff) = (0, None);
        if let Some(needed) = needed {
            chunks = chunks.into_iter().map(|chunk| chunk.keeping(needed)).collect();
        }
        let entries = first_in_order(keys, self.wanted);
        let widths: Vec<usize> = chunks.iter().map(Chunk::widest_row).collect();
        let mut rest = &entries[..];
        while !rest.is_empty() {
            let mut bytes = 0usize;
            let fitting = rest.iter().take(self.job.settings.batch_rows).take_while(|entry| {
                bytes = bytes.saturating_add(widths[entry.chunk as usize]);
                bytes <= CHUNK_BYTES
            });
            let batch;
            (batch, rest) = rest.split_at(fitting.count().max(1));
            if !next(gather(&chunks, batch)?)? {
                break;
            }
        }
        Ok(())
    }
}

impl Operator for Sort<'_> {
    fn push(&mut self, mut chunk: Chunk, _next: &mut ChunkSink) -> Result<bool> {
        let mut keys = self.encode(&chunk)?;
        if let Some(cutoff) = &self.cutoff {
            chunk = chunk
                .filter(BooleanBuffer::from_iter(keys.iter().map(|key| key < cutoff.row())))?;
            keys = self.encode(&chunk)?;
        }
        if chunk.rows > 0 {
            self.hold(chunk, keys);
        }
        if self.held_rows / 2 > self.wanted {
            self.compact()?;
        }
        Ok(true)
    }

    fn finish(&mut self, next: &mut ChunkSink) -> Result<()> {
        self.drain(self.needed, next)
    }
}

fn first_in_order(keys: Vec<EncodedKeys>, wanted: usize) -> Vec<SortEntry> {
    let mut entries = Vec::with_capacity(keys.iter().map(EncodedKeys::num_rows).sum());
    for (chunk, keys) in (0..).zip(&keys) {
        entries.extend((0..).zip(keys).map(|(row, key)| {
            let mut first = [0; 16];
            first.iter_mut().zip(key.data()).for_each(|(to, from)| *to = *from);
            let first = u128::from_be_bytes(first);
            SortEntry { prefix: ((first >> 64) as u64, first as u64), chunk, row }
        }));
    }
    let all_in_prefix = keys.iter().flat_map(EncodedKeys::iter).all(|key| key.data().len() <= 16);
    let key = |entry: &SortEntry| {
        (!all_in_prefix).then(|| keys[entry.chunk as usize].row(entry.row as usize))
    };
    let order = |a: &SortEntry, b: &SortEntry| {
        a.prefix
            .cmp(&b.prefix)
            .then_with(|| (key(a), a.chunk, a.row).cmp(&(key(b), b.chunk, b.row)))
    };
    if wanted < entries.len() {
        entries.select_nth_unstable_by(wanted, order);
        entries.truncate(wanted);
    }
    entries.sort_unstable_by(order);
    entries
}

fn gather(chunks: &[Chunk], entries: &[SortEntry]) -> Result<Chunk> {
    // `interleave` visits every array that it is given, so it gets only those in use.
    let mut used = indexmap::IndexSet::<u32, foldhash::fast::RandomState>::default();
    let sources: Vec<_> =
        entries.iter().map(|e| (used.insert_full(e.chunk).0, e.row as usize)).collect();
    let column = |column: usize| -> Result<Option<ArrayRef>> {
        let arrays = used.iter().map(|&chunk| chunks[chunk as usize].columns[column].as_deref());
        let arrays: Option<Vec<&dyn Array>> = arrays.collect();
        arrays.map(|arrays| interleave(&arrays, &sources).map_err(overflow)).transpose()
    };
    let columns = (0..chunks[0].columns.len()).map(column).collect::<Result<_>>()?;
    Ok(Chunk { rows: entries.len(), columns })
}
