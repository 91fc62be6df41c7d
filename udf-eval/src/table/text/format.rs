//! How a file of lines is laid out.

use encoding_rs::Encoding;

use super::dialect::Dialect;
use super::lines::LineEnds;
use super::quoted::Quoting;

#[derive(Clone)]
pub(in crate::table) struct TextFormat {
    /// `None` for JSON lines.
    pub dialect: Option<Dialect>,
    pub header_lines: usize,
    pub footer_lines: usize,
    pub encoding: &'static Encoding,
}

impl TextFormat {
    /// UTF-8 with no footer.
    pub fn plain(dialect: Option<Dialect>, header_lines: usize) -> Self {
        Self { dialect, header_lines, footer_lines: 0, encoding: encoding_rs::UTF_8 }
    }

    pub(super) fn line_ends(&self) -> LineEnds {
        self.dialect.as_ref().map_or(LineEnds::Any, |dialect| dialect.line_ends)
    }

    pub(super) fn quoting(&self) -> Option<Quoting> {
        self.dialect.as_ref()?.quoting()
    }
}
