//! Decodes each block, hands it to its format's parser, and says where a misread is.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::UTF_8;
use udfkit_core::{Error, Result};

use super::blocks::{self, Block, Blocks};
use super::format::TextFormat;
use super::lines::{Halt, Lines, excerpt, is_line_end};
use super::{delimited, index};
use crate::settings::LENIENT;
use crate::table::scan::{ArraySink, Request};

/// Where blocks come from, for checks and messages.
pub(super) trait Origin {
    fn name(&self) -> String;
    fn header(&self) -> Option<&str>;
    /// Where a file's rows start. A pipe has no titles or totals to look out for.
    fn first_offset(&self) -> Option<u64>;
    fn lines_before(&self, offset: u64) -> Result<usize>;
    fn passed(&self, _block: &[u8]) {}
}

pub(super) struct TextReader {
    pub format: TextFormat,
    pub request: Request,
}

impl TextReader {
    /// Reads the lines that start before `end`.
    pub fn read(
        &self,
        mut blocks: Blocks<impl Read>,
        end: u64,
        origin: &dyn Origin,
        sink: &mut ArraySink,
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
            let outcome = match &self.format.dialect {
                Some(dialect) => delimited::read(&lines, dialect, &self.request, &mut index, sink),
                #[cfg(feature = "formats")]
                None => super::json::read(&lines, &self.request, sink),
                #[cfg(not(feature = "formats"))]
                None => unreachable!("a JSON table cannot be created"),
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
        for line in bytes.split_inclusive(|byte| is_line_end(*byte)) {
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
            Ok(before) => before + self.format.line_ends().count(&text[..at]) + 1,
            Err(error) => return error,
        };
        let mut place = format!("{}, line {line}", origin.name());
        if let Some(column) = column {
            place += &format!(", column {} ({})", column + 1, self.request.columns[column].0);
        }
        if !block.is_overlong {
            error = error.with_row_values(excerpt(text, at));
            if !self.request.lenient {
                error = error.with_note(format!("To read it as Hive would: SET {LENIENT}=true."));
            }
        }
        error.context(place)
    }
}
