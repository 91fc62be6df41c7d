//! Finds the separators and line ends of a block, 64 bytes at a time.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, ReaderBuilder};
use wide::u8x64;

use super::dialect::Dialect;
use super::lines::is_line_end;
use super::quoted::Quoting;

const CHUNK: usize = 64;

/// Where a block's fields start and end. It is reused for each block, to keep its buffers.
#[derive(Default)]
pub(super) struct Index {
    /// The position of each separator and line end, after a first entry that stands for -1.
    marks: Vec<u32>,
    /// Which of the marks end a line.
    line_ends: Vec<u32>,
}

/// A line, by the marks before its first field and after its last.
#[derive(Clone, Copy)]
pub(super) struct Line {
    first: u32,
    last: u32,
}

/// A range of a block's bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// A field that a short line does not have.
    pub const MISSING: Self = Self { start: u32::MAX, end: u32::MAX };

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Line {
    pub fn fields(self) -> usize {
        (self.last - self.first) as usize
    }
}

impl Index {
    /// Returns the text that the marks are in, which is `text` without the quotes of its fields.
    pub fn build<'a>(&mut self, text: &'a str, dialect: &Dialect) -> Cow<'a, str> {
        let bytes = text.as_bytes();
        self.marks.clear();
        self.line_ends.clear();
        self.marks.push(u32::MAX);
        if let Some(quoting) = dialect.quoting().filter(|q| text.contains(char::from(q.quote))) {
            return self.unquote(bytes, quoting).into();
        }
        self.find_marks(bytes, dialect.separator(), dialect.line_ends.other_byte());
        if let Some(escape) = dialect.bare_escape() {
            self.drop_escaped(bytes, escape);
        }
        let last_end = self.line_ends.last().map(|&mark| self.marks[mark as usize] as usize);
        if last_end.map_or(0, |end| end + 1) < bytes.len() {
            self.line_ends.push(self.marks.len() as u32);
            self.marks.push(bytes.len() as u32);
        }
        text.into()
    }

    /// The fields of the first line of `text`.
    pub fn first_line(text: &str, dialect: &Dialect) -> Vec<String> {
        let mut index = Self::default();
        let text = index.build(text, dialect);
        let cell = |line, column| text[index.field(line, column).range()].to_owned();
        let cells = |line: Line| (0..line.fields()).map(|column| cell(line, column)).collect();
        index.lines().next().map(cells).unwrap_or_default()
    }

    /// Copies and marks the fields, each followed by the byte that ended it.
    fn unquote(&mut self, mut input: &[u8], quoting: Quoting) -> String {
        let Quoting { separator, quote, escape } = quoting;
        let mut reader =
            ReaderBuilder::new().delimiter(separator).quote(quote).escape(escape).build();
        let (mut out, mut end, mut starts_line) = (vec![0; input.len() + 1], 0, true);
        // The reader would drop a byte-order mark from its first input.
        reader.read_field(b"\n", &mut out);
        while !input.is_empty() || !starts_line {
            // It would also skip a blank line, which is a row in a table of one column.
            let (result, read, written) = match starts_line && is_line_end(input[0]) {
                true => (ReadFieldResult::Field { record_end: true }, 1, 0),
                false => reader.read_field(input, &mut out[end..]),
            };
            let is_ended = matches!(result, ReadFieldResult::Field { .. });
            end += written;
            out[end] = if is_ended && read > 0 { input[read - 1] } else { b'\n' };
            starts_line = result != ReadFieldResult::Field { record_end: false };
            if starts_line {
                self.line_ends.push(self.marks.len() as u32);
            }
            self.marks.push(end as u32);
            (input, end) = (&input[read..], end + 1);
        }
        out.truncate(end);
        String::from_utf8(out).expect("only ASCII bytes were taken out")
    }

    fn find_marks(&mut self, bytes: &[u8], separator: u8, other_line_end: u8) {
        let Self { marks, line_ends } = self;
        let (chunks, rest) = bytes.as_chunks::<CHUNK>();
        // Separators are ASCII, so this padding matches none.
        let mut padded = [0xff; CHUNK];
        padded[..rest.len()].copy_from_slice(rest);
        for (chunk, base) in chunks.iter().chain([&padded]).zip((0u32..).step_by(CHUNK)) {
            let chunk = u8x64::from_array(*chunk);
            let matches = |byte| chunk.simd_eq(u8x64::splat(byte));
            let mut ends = (matches(b'\n') | matches(other_line_end)).to_bitmask();
            let mut all = ends | matches(separator).to_bitmask();
            let before = marks.len();
            while ends != 0 {
                let earlier = all & (ends - 1) & !ends;
                line_ends.push(before as u32 + earlier.count_ones());
                ends &= ends - 1;
            }
            // Eight at a time, with the excess cut off: a loop over single bits mispredicts.
            let count = all.count_ones() as usize;
            while all != 0 {
                marks.extend_from_slice(&std::array::from_fn::<_, 8, _>(|_| {
                    let at = base + all.trailing_zeros();
                    all &= all.wrapping_sub(1);
                    at
                }));
            }
            marks.truncate(before + count);
        }
    }

    fn drop_escaped(&mut self, bytes: &[u8], escape: u8) {
        let counts = |at: usize| is_line_end(bytes[at]) || !is_escaped(bytes, at, escape);
        self.marks.retain(|&at| at == u32::MAX || counts(at as usize));
        let marks = self.marks.iter().zip(0..).skip(1);
        self.line_ends.clear();
        self.line_ends
            .extend(marks.filter(|(at, _)| is_line_end(bytes[**at as usize])).map(|(_, i)| i));
    }

    /// The lines of the block. A CRLF gives an extra, empty line between its two bytes.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = Line> {
        let mut first = 0;
        self.line_ends
            .iter()
            .map(move |&last| Line { first: std::mem::replace(&mut first, last), last })
    }

    #[inline]
    pub fn field(&self, line: Line, column: usize) -> Span {
        if column >= line.fields() {
            return Span::MISSING;
        }
        let before = line.first as usize + column;
        Span { start: self.marks[before].wrapping_add(1), end: self.marks[before + 1] }
    }

    /// From a field to the end of its line.
    #[inline]
    pub fn rest(&self, line: Line, column: usize) -> Span {
        match self.field(line, column) {
            Span::MISSING => Span::MISSING,
            field => Span { end: self.marks[line.last as usize], ..field },
        }
    }
}

pub(super) fn is_escaped(bytes: &[u8], at: usize, escape: u8) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == escape).count() % 2 == 1
}
