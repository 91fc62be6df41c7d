//! Lines of text, and where they end.

use memchr::{memchr2, memchr2_iter, memrchr2};
use udfkit_core::Error;

use crate::terminal::printable;

const EXCERPT_BYTES: usize = 200;

/// Whole lines of valid text, and where they stand in their file.
pub(super) struct Lines<'a> {
    pub text: &'a str,
    pub starts_file: bool,
    pub ends_file: bool,
    /// The last of the file's skipped lines.
    pub header: Option<&'a str>,
    pub header_lines: usize,
}

/// Why a block was not read to its end.
pub(super) enum Halt {
    /// The text at a byte of the block does not fit the table.
    Misread {
        at: usize,
        column: Option<usize>,
        error: Error,
    },
    Failed(Error),
}

impl Halt {
    pub fn line(at: usize, error: Error) -> Self {
        Self::Misread { at, column: None, error }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The bytes that end a line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::table) enum LineEnds {
    /// LF, CRLF or CR, as Hadoop reads a file or a program's output.
    #[default]
    Any,
    /// LF alone, as Hive and Spark write to a program. A CR is part of a value.
    LineFeed,
}

impl LineEnds {
    /// The byte to search for besides LF.
    pub(super) fn other_byte(self) -> u8 {
        if self == Self::Any { b'\r' } else { b'\n' }
    }

    /// Just past the first line end at or after `from`.
    pub(super) fn after(self, bytes: &[u8], from: usize) -> Option<usize> {
        let at = from + memchr2(b'\n', self.other_byte(), bytes.get(from..)?)?;
        Some(at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 })
    }

    pub(super) fn count(self, bytes: &[u8]) -> usize {
        let ends = memchr2_iter(b'\n', self.other_byte(), bytes);
        ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
    }
}

pub(super) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub(super) fn line_start(bytes: &[u8], inside: usize) -> usize {
    memrchr2(b'\n', b'\r', &bytes[..inside]).map_or(0, |end| end + 1)
}

/// The start of the line around `at`, safe to show on a terminal.
pub(super) fn excerpt(bytes: &[u8], at: usize) -> String {
    let line = &bytes[line_start(bytes, at)..];
    let line = &line[..memchr2(b'\n', b'\r', line).unwrap_or(line.len())];
    let shown = printable(&String::from_utf8_lossy(&line[..line.len().min(EXCERPT_BYTES)]));
    shown + if line.len() > EXCERPT_BYTES { "…" } else { "" }
}
