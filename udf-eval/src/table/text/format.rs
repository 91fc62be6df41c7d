//! How a file of lines is laid out.

use encoding_rs::Encoding;
use udfkit_core::Error;

use super::dialect::Dialect;
use super::lines::LineEnds;
use super::quoted::Quoting;

#[derive(Clone)]
pub(in crate::table) struct TextFormat {
    pub layout: Layout,
    pub header_lines: usize,
    pub footer_lines: usize,
    pub encoding: &'static Encoding,
}

#[derive(Clone)]
pub(in crate::table) enum Layout {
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

    pub(super) fn line_ends(&self) -> LineEnds {
        self.dialect().map_or(LineEnds::Any, |dialect| dialect.line_ends)
    }

    pub(super) fn quoting(&self) -> Option<Quoting> {
        self.dialect()?.quoting()
    }
}

pub(in crate::table) fn needs_formats(what: &str) -> Error {
    Error::new(format!("{what} needs udfkit's cargo feature `formats`"))
}
