//! Rows as lines on a pipe: what TRANSFORM and its programs say to each other.

use std::io::Read;

use udfkit_core::{Column, Context, Result, SqlType};

use super::definition::Format;
use super::scan::{ArraySink, Columns, Request};
use super::text::{self, Dialect, LineEnds, TextFormat, TextReader};
use crate::settings::{LENIENT, setting_flag};
use crate::sql::ast::{Definition, RowFormat};

/// The columns and the spelling of one direction of a pipe.
#[derive(Clone)]
pub(crate) struct Pipe {
    columns: Columns,
    dialect: Dialect,
    /// Whether the columns are Hive's default `key` and `value`, which fit any line.
    is_key_and_value: bool,
}

impl Pipe {
    /// Rows for a program. With no ROW FORMAT, they have tabs, and nested values are JSON.
    pub fn to_program(columns: Columns, format: Option<RowFormat>) -> Result<Self> {
        let nests_as_json = format.is_none();
        let mut pipe = Self::new(columns, format)?;
        pipe.dialect.nests_as_json = nests_as_json;
        pipe.dialect.line_ends = LineEnds::LineFeed;
        Ok(pipe)
    }

    /// Rows from a program. With no columns, they are `key`, and `value` for the rest of the line.
    pub fn from_program(columns: Columns, format: Option<RowFormat>) -> Result<Self> {
        if !columns.is_empty() {
            return Self::new(columns, format);
        }
        let columns = ["key", "value"].map(|name| (name.to_owned(), SqlType::String));
        let mut pipe = Self::new(columns.to_vec(), format)?;
        (pipe.is_key_and_value, pipe.dialect.last_takes_rest) = (true, true);
        Ok(pipe)
    }

    fn new(columns: Columns, row_format: Option<RowFormat>) -> Result<Self> {
        let tabs = row_format.is_none().then(|| ("field.delim".to_owned(), "\t".to_owned()));
        let properties = Vec::from_iter(tabs);
        let definition = Definition { columns, row_format, properties, ..Definition::default() };
        match definition.format()? {
            Format::Text(TextFormat {
                dialect: Some(dialect @ Dialect { quote: None, .. }),
                header_lines: 0,
                footer_lines: 0,
                encoding,
            }) if encoding == encoding_rs::UTF_8 => Ok(Self {
                columns: definition.columns,
                dialect: Dialect { is_pipe: true, ..dialect },
                is_key_and_value: false,
            }),
            _ => bail!(Unsupported, "TRANSFORM takes only ROW FORMAT DELIMITED"),
        }
    }

    pub fn columns(&self) -> &[(String, SqlType)] {
        &self.columns
    }

    pub(super) fn reader(&self, projection: Vec<usize>, cx: &Context) -> Result<TextReader> {
        let mut request = Request::new(self.columns.clone(), projection, cx)?;
        request.lenient |= self.is_key_and_value;
        Ok(TextReader { format: TextFormat::plain(Some(self.dialect.clone()), 0), request })
    }

    /// Reads every column of `input`, which messages call `name`. Returns `false` if `sink` did.
    pub fn read(
        &self,
        name: &str,
        input: impl Read,
        cx: &Context,
        sink: &mut ArraySink,
    ) -> Result<bool> {
        self.reader((0..self.columns.len()).collect(), cx)?.read_stream(name, input, sink)
    }

    /// The lines for a batch of the columns.
    pub fn write(&self, batch: &[Column], cx: &Context) -> Result<String> {
        text::write_lines(batch, &self.columns, &self.dialect, setting_flag(cx, LENIENT, false)?)
    }
}
