//! Cuts a stream into blocks of whole lines.

use std::io::{self, Read};

use super::lines::{LineEnds, line_start};
use super::quoted::Quoting;

const BLOCK_BYTES: u64 = 256 << 10;
/// Read past a block's size, to find the end of its last line in the same call.
const LOOKAHEAD: usize = 4 << 10;
const MAX_LINE_MIB: usize = 64;

pub(super) struct Blocks<R> {
    reader: R,
    line_ends: LineEnds,
    buffer: Vec<u8>,
    /// How much of the buffer the last block was.
    taken: usize,
    offset: u64,
    is_drained: bool,
}

impl<R: Read> Blocks<R> {
    /// `reader` stands at the start of a line, `offset` bytes into its file.
    pub fn new(reader: R, offset: u64, line_ends: LineEnds) -> Self {
        Self { reader, line_ends, buffer: Vec::new(), taken: 0, offset, is_drained: false }
    }

    /// Where the next block starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next block of lines that start before `end`, and whether only blanks follow it.
    pub fn next(
        &mut self,
        end: u64,
        quoting: Option<Quoting>,
    ) -> io::Result<Option<(&[u8], bool)>> {
        if self.offset >= end {
            return Ok(None);
        }
        self.buffer.drain(..self.taken);
        let size = BLOCK_BYTES.min(end - self.offset) as usize;
        let limit = size + (MAX_LINE_MIB << 20);
        let mut wanted = size + LOOKAHEAD;
        self.taken = loop {
            self.fill(wanted)?;
            let found = match quoting {
                Some(quoting) => quoting.record_end(&self.buffer, size - 1),
                None => self.line_ends.after(&self.buffer, size - 1).ok_or(size - 1),
            };
            match found {
                // A CR at the very end may be half of a CRLF.
                Ok(end) if end < self.buffer.len() => break end,
                _ if self.is_drained => break self.buffer.len(),
                _ if wanted < limit => wanted = limit.min(wanted * 4),
                Ok(_) => wanted += 1,
                // The lines above a line that is too long go first, so that it starts a block.
                Err(inside) if let above @ 1.. = line_start(&self.buffer, inside) => break above,
                Err(_) => {
                    let cause = if quoting.is_some() { ": is a quote never closed?" } else { "" };
                    let what = format!("the line is past the limit of {MAX_LINE_MIB} MiB{cause}");
                    return Err(io::Error::other(what));
                }
            }
        };
        self.offset += self.taken as u64;
        let (bytes, rest) = self.buffer.split_at(self.taken);
        let is_last = self.is_drained && rest.trim_ascii().is_empty();
        Ok((self.taken > 0).then_some((bytes, is_last)))
    }

    fn fill(&mut self, wanted: usize) -> io::Result<()> {
        let missing = wanted.saturating_sub(self.buffer.len());
        if !self.is_drained {
            self.buffer.reserve(missing);
            let mut reader = self.reader.by_ref().take(missing as u64);
            self.is_drained = reader.read_to_end(&mut self.buffer)? < missing;
        }
        Ok(())
    }
}
