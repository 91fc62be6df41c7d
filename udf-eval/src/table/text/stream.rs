//! Reads delimited lines from a pipe.

use std::cell::Cell;
use std::io::Read;

use encoding_rs::UTF_8;
use udfkit_core::Result;

use super::blocks::Blocks;
use super::dialect::Dialect;
use super::format::TextFormat;
use super::lines::LineEnds;
use super::reader::{Origin, TextReader};
use crate::table::scan::{ArraySink, Request};

/// Reads `input`, which messages call `name`. Returns `false` if the sink stopped it.
pub(in crate::table) fn read_stream(
    name: &str,
    input: impl Read,
    dialect: &Dialect,
    request: Request,
    sink: &mut ArraySink,
) -> Result<bool> {
    let format = TextFormat {
        dialect: Some(dialect.clone()),
        header_lines: 0,
        footer_lines: 0,
        encoding: UTF_8,
    };
    let origin = PipeOrigin { name, line_ends: dialect.line_ends, lines: Cell::new(0) };
    let blocks = Blocks::new(input, 0, dialect.line_ends);
    TextReader { format, request }.read(blocks, u64::MAX, &origin, sink)
}

/// A stream cannot be read again, so its lines are counted as they pass.
struct PipeOrigin<'a> {
    name: &'a str,
    line_ends: LineEnds,
    lines: Cell<usize>,
}

impl Origin for PipeOrigin<'_> {
    fn name(&self) -> String {
        self.name.to_owned()
    }

    fn header(&self) -> Option<&str> {
        None
    }

    fn first_offset(&self) -> Option<u64> {
        None
    }

    fn lines_before(&self, _: u64) -> Result<usize> {
        Ok(self.lines.get())
    }

    fn passed(&self, block: &[u8]) {
        self.lines.set(self.lines.get() + self.line_ends.count(block));
    }
}
