//! Cuts files into the pieces that threads read.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use udfkit_core::Result;

use super::format::TextFormat;
use super::reader::TextReader;
use super::source::TextFile;
use crate::paths::cannot_read;
use crate::table::scan::{ArraySink, Request, Split, Splits};

const SPLIT_BYTES: u64 = 4 << 20;

struct SplitFile {
    reader: TextReader,
    source: TextFile,
    /// Where the splits of a quoted file start, as far as known: a line end may be inside
    /// quotes, so each start is found from the one before.
    starts: Mutex<Vec<u64>>,
}

pub(in crate::table) fn splits(
    path: &Path,
    format: &TextFormat,
    request: &Request,
) -> Result<Splits> {
    let source = TextFile::inspect(path.to_owned(), format)?;
    let total = if source.is_gzip { source.size } else { source.end.saturating_sub(source.start) };
    let count = if source.is_gzip { 1 } else { total.div_ceil(SPLIT_BYTES) as usize };
    let reader = TextReader { format: format.clone(), request: request.clone() };
    let file = Arc::new(SplitFile { reader, starts: Mutex::new(vec![source.start]), source });
    let split = |index| {
        let (file, bytes) = (file.clone(), (total + index as u64) / count as u64);
        Split { bytes, read: Box::new(move |sink| file.read(index, sink)) }
    };
    Ok((0..count).map(split).collect())
}

impl SplitFile {
    /// The offset at which a split begins. It reads the lines that start before the next split does.
    fn bound(&self, split: usize) -> u64 {
        match split {
            1.. if self.source.is_gzip => self.source.end,
            _ => self.source.end.min(self.source.start + split as u64 * SPLIT_BYTES),
        }
    }

    fn first_line(&self, split: usize) -> std::io::Result<u64> {
        if split == 0 {
            return Ok(self.source.start);
        }
        let Some(quoting) = self.reader.format.quoting() else {
            let (from, to) = (self.bound(split) - 1, self.bound(split + 1));
            let mut blocks = self.source.blocks(from, to)?;
            blocks.next(from + 1, None)?;
            return Ok(blocks.offset());
        };
        let mut starts = self.starts.lock().unwrap_or_else(PoisonError::into_inner);
        while starts.len() <= split {
            let mut blocks = self.source.blocks(starts[starts.len() - 1], self.source.end)?;
            while blocks.next(self.bound(starts.len()), Some(quoting))?.is_some() {}
            starts.push(blocks.offset());
        }
        Ok(starts[split])
    }

    fn read(&self, split: usize, sink: &mut ArraySink) -> Result<bool> {
        let Self { reader, source, .. } = self;
        let blocks = self.first_line(split).and_then(|at| source.blocks(at, source.end));
        let blocks = blocks.map_err(|cause| cannot_read(&source.path, cause))?;
        let name = source.path.to_string_lossy();
        reader.read(blocks, self.bound(split + 1), &name, Some(source), sink)
    }
}
