//! Cuts files into the pieces that threads read.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use udfkit_core::Result;

use super::format::TextFormat;
use super::reader::TextReader;
use super::source::TextFile;
use crate::table::scan::{ArraySink, Request, Split, Splits};

const SPLIT_BYTES: u64 = 4 << 20;

struct SplitFile {
    reader: Arc<TextReader>,
    source: TextFile,
    /// Where the splits of a quoted file start, as far as known: a line end may be inside
    /// quotes, so each start is found from the one before.
    starts: Mutex<Vec<u64>>,
}

struct TextSplit {
    file: Arc<SplitFile>,
    index: usize,
}

pub(in crate::table) fn splits(
    paths: Vec<PathBuf>,
    format: &TextFormat,
    request: Request,
) -> Result<Splits> {
    let reader = Arc::new(TextReader { format: format.clone(), request });
    let mut splits: Splits = Vec::new();
    for path in paths {
        let source = TextFile::inspect(path, format)?;
        let count = if source.is_gzip { 1 } else { source.bytes().div_ceil(SPLIT_BYTES) as usize };
        let starts = Mutex::new(vec![source.start]);
        let file = Arc::new(SplitFile { reader: reader.clone(), source, starts });
        splits
            .extend((0..count).map(|index| Box::new(TextSplit { file: file.clone(), index }) as _));
    }
    Ok(splits)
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
            // After a line that is too long, which the earlier split reports, nothing is read.
            starts.push(if blocks.gave_up() { self.source.end } else { blocks.offset() });
        }
        Ok(starts[split])
    }
}

impl Split for TextSplit {
    fn bytes(&self) -> u64 {
        match self.file.source.is_gzip {
            true => self.file.source.bytes(),
            false => self.file.bound(self.index + 1) - self.file.bound(self.index),
        }
    }

    fn read(&self, sink: &mut ArraySink) -> Result<bool> {
        let SplitFile { reader, source, .. } = &*self.file;
        let blocks = self.file.first_line(self.index).and_then(|at| source.blocks(at, source.end));
        let blocks = blocks.map_err(|cause| source.unreadable(cause))?;
        reader.read(blocks, self.file.bound(self.index + 1), source, sink)
    }
}
