//! Files of lines: Hive's delimited text, quoted CSV and JSON.
//!
//! A file is cut into splits for the threads, and a split into blocks of whole lines that stay in
//! the cache while they are indexed and parsed.

mod advice;
mod blocks;
mod bracketed;
mod dialect;
mod fast;
mod fields;
mod index;
#[cfg(feature = "formats")]
mod json;
mod nested;
mod pipe;
mod quoted;
mod source;
mod suspect;
mod value;
mod write;

use std::borrow::Cow;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs::{Encoding, UTF_8};
use udfkit_core::{Error, Result};

use super::{LENIENT, Request, Sink, Split};
use blocks::{Block, Blocks, count_lines};
pub(super) use dialect::Dialect;
pub(crate) use pipe::Pipe;
use quoted::Quoting;
use source::Source;

const SPLIT_BYTES: u64 = 4 << 20;

#[derive(Clone)]
pub(super) struct TextFormat {
    pub layout: Layout,
    pub header_lines: usize,
    pub footer_lines: usize,
    pub encoding: &'static Encoding,
}

#[derive(Clone)]
pub(super) enum Layout {
    Fields(Dialect),
    #[cfg(feature = "formats")]
    Json,
}

impl TextFormat {
    fn dialect(&self) -> Option<&Dialect> {
        match &self.layout {
            Layout::Fields(dialect) => Some(dialect),
            #[cfg(feature = "formats")]
            Layout::Json => None,
        }
    }

    fn quoting(&self) -> Option<Quoting> {
        self.dialect()?.quoting()
    }
}

/// Whole lines of valid text, and where they stand in their file.
struct Lines<'a> {
    text: &'a str,
    starts_file: bool,
    ends_file: bool,
    /// The last of the file's skipped lines.
    header: Option<&'a str>,
    header_lines: usize,
}

/// Why a block was not read to its end.
enum Halt {
    /// The text at a byte of the block does not fit the table.
    Misread {
        at: usize,
        column: Option<usize>,
        error: Error,
    },
    Failed(Error),
}

impl Halt {
    fn line(at: usize, error: Error) -> Self {
        Self::Misread { at, column: None, error }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Where blocks come from, for checks and messages.
trait Origin {
    fn name(&self) -> String;
    fn header(&self) -> Option<&str>;
    /// Where a file's rows start. A pipe has no titles or totals to look out for.
    fn first_offset(&self) -> Option<u64>;
    fn lines_before(&self, offset: u64) -> Result<usize>;
    fn passed(&self, _block: &[u8]) {}
}

struct Reader {
    format: TextFormat,
    request: Request,
}

impl Reader {
    /// Reads the lines that start before `end`.
    fn read(
        &self,
        mut blocks: Blocks<impl Read>,
        end: u64,
        origin: &dyn Origin,
        sink: &mut Sink,
    ) -> Result<bool> {
        let mut index = index::Index::default();
        let unreadable = |cause| Error::new(format!("cannot read {}: {cause}", origin.name()));
        while let Some(block) = blocks.next(end, self.format.quoting()).map_err(unreadable)? {
            let text = self
                .decode(&block)
                .map_err(|halt| self.locate(halt, block.bytes, &block, origin))?;
            let lines = Lines {
                text: &text,
                starts_file: origin.first_offset() == Some(block.offset),
                ends_file: block.is_last && origin.first_offset().is_some(),
                header: origin.header(),
                header_lines: self.format.header_lines,
            };
            let outcome = match &self.format.layout {
                Layout::Fields(dialect) => {
                    fields::read(&lines, dialect, &self.request, &mut index, sink)
                }
                #[cfg(feature = "formats")]
                Layout::Json => json::read(&lines, &self.request, sink),
            };
            if !outcome.map_err(|halt| self.locate(halt, text.as_bytes(), &block, origin))? {
                return Ok(false);
            }
            origin.passed(block.bytes);
        }
        Ok(true)
    }

    fn decode<'a>(&self, block: &Block<'a>) -> Result<Cow<'a, str>, Halt> {
        let (bytes, encoding) = (block.bytes, self.format.encoding);
        if block.is_overlong {
            return Err(Halt::line(bytes.len(), blocks::overlong(self.format.quoting())));
        }
        if encoding == UTF_8
            && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        {
            return Ok(text.into());
        }
        let (text, is_damaged) = encoding.decode_without_bom_handling(bytes);
        if !is_damaged || self.request.lenient {
            return Ok(text);
        }
        let mut at = 0;
        for line in bytes.split_inclusive(|byte| blocks::is_line_end(*byte)) {
            if encoding.decode_without_bom_handling(line).1 {
                break;
            }
            at += line.len();
        }
        let error = Error::new(format!("the text is not valid {}", encoding.name())).with_note(
            "Save the file as UTF-8, or name its encoding: \
             TBLPROPERTIES ('serialization.encoding'='windows-1252').",
        );
        Err(Halt::line(at, error))
    }

    /// Names the file, line and column. Lines are counted only now, off the fast path.
    fn locate(&self, halt: Halt, text: &[u8], block: &Block, origin: &dyn Origin) -> Error {
        let (at, column, mut error) = match halt {
            Halt::Misread { at, column, error } => (at, column, error),
            Halt::Failed(error) => return error,
        };
        let line = match origin.lines_before(block.offset) {
            Ok(before) => before + count_lines(&text[..at]) + 1,
            Err(error) => return error,
        };
        let mut place = format!("{}, line {line}", origin.name());
        if let Some(column) = column {
            place += &format!(", column {} ({})", column + 1, self.request.columns[column].0);
        }
        if !block.is_overlong {
            error = error.with_row_values(blocks::excerpt(text, at));
            if !self.request.lenient {
                error = error.with_note(format!("To read it as Hive would: SET {LENIENT}=true."));
            }
        }
        error.context(place)
    }
}

struct TextFile {
    reader: Arc<Reader>,
    source: Source,
    /// Where the splits of a quoted file start, as far as known: a line end may be inside
    /// quotes, so each start is found from the one before.
    starts: Mutex<Vec<u64>>,
}

struct TextSplit {
    file: Arc<TextFile>,
    index: usize,
}

pub(super) fn splits(
    paths: Vec<PathBuf>,
    format: &TextFormat,
    request: Request,
) -> Result<Vec<Box<dyn Split>>> {
    let reader = Arc::new(Reader { format: format.clone(), request });
    let mut splits: Vec<Box<dyn Split>> = Vec::new();
    for path in paths {
        let source = Source::inspect(path, format)?;
        let count = if source.is_gzip { 1 } else { source.bytes().div_ceil(SPLIT_BYTES) as usize };
        let starts = Mutex::new(vec![source.start]);
        let file = Arc::new(TextFile { reader: reader.clone(), source, starts });
        splits
            .extend((0..count).map(|index| Box::new(TextSplit { file: file.clone(), index }) as _));
    }
    Ok(splits)
}

impl TextFile {
    /// A split owns the lines that start from its bound to the next one's.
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
            // The split before this one reports a line without end.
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

    fn read(&self, sink: &mut Sink) -> Result<bool> {
        let TextFile { reader, source, .. } = &*self.file;
        let blocks = self.file.first_line(self.index).and_then(|at| source.blocks(at, source.end));
        let blocks = blocks.map_err(|cause| source.unreadable(cause))?;
        reader.read(blocks, self.file.bound(self.index + 1), source, sink)
    }
}
