//! Lines of text, and where they end.

use memchr::{memchr2, memchr2_iter, memrchr2};
use udfkit_core::Error;

use crate::terminal::printable;

const EXCERPT_BYTES: usize = 200;

/// Whole lines of valid text, and where they stand in their file.
pub(super) struct Lines<'a> {
    pub text: &'a str,
    pub ends: LineEnds,
    pub starts_file: bool,
    pub ends_file: bool,
    /// The last of the file's skipped lines.
    pub header: Option<&'a str>,
    pub header_lines: usize,
}

/// Text that does not fit the table.
pub(super) struct Misread {
    /// How many lines of its block stand above it.
    pub above: usize,
    pub column: Option<usize>,
    pub error: Error,
}

impl Lines<'_> {
    pub fn misread(&self, at: usize, column: Option<usize>, error: Error) -> Misread {
        Misread { above: self.ends.count(&self.text.as_bytes()[..at]), column, error }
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

/// The start of the line that has so many `above` it, safe to show on a terminal.
pub(super) fn excerpt(bytes: &[u8], ends: LineEnds, above: usize) -> String {
    let line = &bytes[(0..above).fold(0, |at, _| ends.after(bytes, at).unwrap_or(at))..];
    let line = &line[..memchr2(b'\n', b'\r', line).unwrap_or(line.len())];
    let shown = printable(&String::from_utf8_lossy(&line[..line.len().min(EXCERPT_BYTES)]));
    shown + if line.len() > EXCERPT_BYTES { "…" } else { "" }
}
