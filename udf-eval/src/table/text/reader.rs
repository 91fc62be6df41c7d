//! Decodes each block, hands it to its format's parser, and says where a misread is.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::UTF_8;
use udfkit_core::{Error, Result};

use super::blocks::Blocks;
use super::format::TextFormat;
use super::lines::{Lines, Misread, excerpt, is_line_end};
use super::source::TextFile;
use super::{delimited, index, json};
use crate::table::scan::{ArraySink, Request, drain};

pub(in crate::table) struct TextReader {
    pub format: TextFormat,
    pub request: Request,
}

impl TextReader {
    /// Reads a pipe, which messages call `name`. Returns `false` if the sink stopped it.
    pub fn read_stream(&self, name: &str, input: impl Read, sink: &mut ArraySink) -> Result<bool> {
        self.read(Blocks::new(input, 0, self.format.line_ends()), u64::MAX, name, None, sink)
    }

    /// Reads the lines that start before `end`.
    pub(super) fn read(
        &self,
        mut blocks: Blocks<impl Read>,
        end: u64,
        name: &str,
        file: Option<&TextFile>,
        sink: &mut ArraySink,
    ) -> Result<bool> {
        let (mut index, mut passed_lines) = (index::Index::default(), 0);
        let Self { format, request } = self;
        let ends = format.line_ends();
        loop {
            let offset = blocks.offset();
            // A file's lines are counted only for an error. A pipe cannot be read again.
            let place = |above| {
                let before = file.map_or(Ok(passed_lines), |file| file.lines_before(offset));
                before.map_or(name.to_owned(), |n| format!("{name}, line {}", n + above + 1))
            };
            let locate = |Misread { above, column, error }, text: &[u8]| {
                let column =
                    column.map(|n| format!(", column {} ({})", n + 1, request.columns[n].0));
                let error = error.with_row_values(excerpt(text, ends, above));
                error.context(place(above) + &column.unwrap_or_default())
            };
            let block = blocks.next(end, format.quoting()).map_err(Error::new);
            let Some((bytes, is_last)) = block.map_err(|error| error.context(place(0)))? else {
                return Ok(true);
            };
            let text = &*self.decode(bytes).map_err(|found| locate(found, bytes))?;
            let lines = Lines {
                text,
                ends,
                starts_file: file.is_some_and(|file| file.start == offset),
                ends_file: file.is_some() && is_last,
                header: file.and_then(|file| file.header.as_deref()),
                header_lines: format.header_lines,
            };
            let batches = match &format.dialect {
                Some(dialect) => delimited::read(&lines, dialect, request, &mut index),
                None => json::read(&lines, request),
            };
            if !drain(batches.map_err(|found| locate(found, text.as_bytes()))?, sink)? {
                return Ok(false);
            }
            passed_lines += if file.is_none() { ends.count(bytes) } else { 0 };
        }
    }

    fn decode<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, str>, Misread> {
        let encoding = self.format.encoding;
        if encoding == UTF_8
            && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        {
            return Ok(text.into());
        }
        let (text, is_damaged) = encoding.decode_without_bom_handling(bytes);
        if !is_damaged || self.request.lenient {
            return Ok(text);
        }
        let lines = bytes.split_inclusive(|byte| is_line_end(*byte));
        let valid = lines.take_while(|line| !encoding.decode_without_bom_handling(line).1);
        let above = self.format.line_ends().count(&bytes[..valid.map(<[u8]>::len).sum()]);
        let error = Error::new(format!("the text is not valid {}", encoding.name())).with_note(
            "Save the file as UTF-8, or name its encoding: \
             TBLPROPERTIES ('serialization.encoding'='windows-1252').",
        );
        Err(Misread { above, column: None, error })
    }
}
