//! Rows as lines on a pipe: what TRANSFORM and its programs say to each other.

use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};

use udfkit_core::{Column, Context, Result, SqlType};

use super::definition::Format;
use super::scan::{ArraySink, Request, Split, is_lenient};
use super::text::{self, Dialect, LineEnds, TextFormat};
use crate::sql::ast::{Definition, RowFormat};

/// The columns and the spelling of one direction of a pipe.
#[derive(Clone)]
pub(crate) struct Pipe {
    columns: Vec<(String, SqlType)>,
    dialect: Dialect,
    /// Whether the columns are Hive's default `key` and `value`, which fit any line.
    is_key_and_value: bool,
}

impl Pipe {
    /// Rows for a program. With no ROW FORMAT, they have tabs, and nested values are JSON.
    pub fn to_program(columns: Vec<(String, SqlType)>, format: Option<RowFormat>) -> Result<Self> {
        let nests_as_json = format.is_none();
        let mut pipe = Self::new(columns, format)?;
        pipe.dialect.nests_as_json = nests_as_json;
        pipe.dialect.line_ends = LineEnds::LineFeed;
        Ok(pipe)
    }

    /// Rows from a program. With no columns, they are `key`, and `value` for the rest of the line.
    pub fn from_program(
        columns: Vec<(String, SqlType)>,
        format: Option<RowFormat>,
    ) -> Result<Self> {
        if !columns.is_empty() {
            return Self::new(columns, format);
        }
        let columns = ["key", "value"].map(|name| (name.to_owned(), SqlType::String));
        let mut pipe = Self::new(columns.to_vec(), format)?;
        (pipe.is_key_and_value, pipe.dialect.last_takes_rest) = (true, true);
        Ok(pipe)
    }

    fn new(columns: Vec<(String, SqlType)>, row_format: Option<RowFormat>) -> Result<Self> {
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

    pub(super) fn request(&self, projection: &[usize], cx: &Context) -> Result<Request> {
        let lenient = is_lenient(cx)? || self.is_key_and_value;
        Ok(Request { columns: self.columns.clone(), projection: projection.to_vec(), lenient })
    }

    /// Reads every column of `input`, which messages call `name`. Returns `false` if `sink` did.
    pub fn read(
        &self,
        name: &str,
        input: impl Read,
        cx: &Context,
        sink: &mut ArraySink,
    ) -> Result<bool> {
        let request = self.request(&Vec::from_iter(0..self.columns.len()), cx)?;
        text::read_stream(name, input, &self.dialect, request, sink)
    }

    /// The lines for a batch of the columns.
    pub fn write(&self, batch: &[Column], cx: &Context) -> Result<String> {
        text::write_lines(batch, &self.columns, &self.dialect, is_lenient(cx)?)
    }
}

/// A table whose rows arrive on a pipe, and so can be read once.
#[derive(Clone)]
pub(super) struct PipedTable {
    pub pipe: Pipe,
    pub input: Arc<Mutex<Option<Box<dyn Read + Send>>>>,
}

impl Split for (PipedTable, Request) {
    fn bytes(&self) -> u64 {
        0
    }

    fn read(&self, sink: &mut ArraySink) -> Result<bool> {
        let (PipedTable { pipe, input }, request) = self;
        let input = input.lock().unwrap_or_else(PoisonError::into_inner).take();
        let input = input.ok_or("the input can be read only once")?;
        text::read_stream("the input", input, &pipe.dialect, request.clone(), sink)
    }
}
