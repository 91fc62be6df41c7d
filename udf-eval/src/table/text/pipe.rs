//! Rows as lines on a pipe: what TRANSFORM and its programs say to each other.

use std::cell::Cell;
use std::io::Read;

use arrow_array::ArrayRef;
use udfkit_core::{Column, Context, Error, Result, SqlType};

use super::blocks::{Blocks, count_lines};
use super::write::Writer;
use super::{Dialect, Layout, Origin, Reader, TextFormat};
use crate::table::definition::Format;
use crate::table::{Definition, Request, RowFormat, Sink, is_lenient};

/// The columns and the spelling of one direction of a pipe.
#[derive(Clone)]
pub(crate) struct Pipe {
    columns: Vec<(String, SqlType)>,
    dialect: Dialect,
    /// Hive's `key` and `value`, which take any line.
    is_key_and_value: bool,
}

impl Pipe {
    /// Rows for a program. With no ROW FORMAT, they have tabs, and nested values are JSON.
    pub fn to_program(columns: Vec<(String, SqlType)>, format: Option<RowFormat>) -> Result<Self> {
        let nests_as_json = format.is_none();
        let mut pipe = Self::new(columns, format)?;
        pipe.dialect.nests_as_json = nests_as_json;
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
                layout: Layout::Fields(dialect @ Dialect { quote: None, .. }),
                header_lines: 0,
                footer_lines: 0,
                encoding,
            }) if encoding == encoding_rs::UTF_8 => Ok(Self {
                columns: definition.columns,
                dialect: Dialect { is_pipe: true, ..dialect },
                is_key_and_value: false,
            }),
            _ => Err(Error::new("TRANSFORM takes only ROW FORMAT DELIMITED")),
        }
    }

    pub fn columns(&self) -> &[(String, SqlType)] {
        &self.columns
    }

    /// Reads `input`, which messages call `name`. Returns `false` if the sink stopped it.
    pub fn read(
        &self,
        name: &str,
        input: impl Read,
        projection: &[usize],
        cx: &Context,
        sink: &mut Sink,
    ) -> Result<bool> {
        let format = TextFormat {
            layout: Layout::Fields(self.dialect.clone()),
            header_lines: 0,
            footer_lines: 0,
            encoding: encoding_rs::UTF_8,
        };
        let request = Request {
            columns: self.columns.clone(),
            projection: projection.to_vec(),
            lenient: is_lenient(cx)? || self.is_key_and_value,
        };
        let origin = Stream { name, lines: Cell::new(0) };
        Reader { format, request }.read(Blocks::new(input, 0), u64::MAX, &origin, sink)
    }

    /// The lines of a batch, whose arrays are in the exact form.
    pub fn write(&self, arrays: impl Iterator<Item = ArrayRef>, cx: &Context) -> Result<String> {
        let columns =
            arrays.zip(&self.columns).map(|(array, (_, ty))| Column::from_arrow(&array, ty, cx));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let mut writer =
            Writer { dialect: &self.dialect, lenient: is_lenient(cx)?, out: String::new() };
        for row in 0..columns.first().map_or(0, Column::len) {
            for (column, (name, ty)) in columns.iter().zip(&self.columns) {
                let written = writer.value(column.get(row), ty, 1);
                written.map_err(|error| error.context(format!("column `{name}`")))?;
                writer.out.push(self.dialect.separator().into());
            }
            writer.out.pop();
            writer.out.push('\n');
        }
        Ok(writer.out)
    }
}

/// A stream cannot be read again, so its lines are counted as they pass.
struct Stream<'a> {
    name: &'a str,
    lines: Cell<usize>,
}

impl Origin for Stream<'_> {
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
        self.lines.set(self.lines.get() + count_lines(block));
    }
}
