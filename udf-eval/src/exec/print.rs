//! Rows as Hive's command line prints them: a line each, with tabs between the cells.

use std::sync::Arc;

use arrow_array::{ArrayRef, LargeStringArray};
use arrow_buffer::OffsetBuffer;
use udfkit_core::{Column, Context, Result, SqlType, text};

use crate::chunk::Chunk;

/// An array of one string, which holds all the rows.
pub(super) fn lines(
    chunk: &Chunk,
    columns: &[(String, SqlType)],
    context: &Context,
) -> Result<ArrayRef> {
    let mut text = String::with_capacity(chunk.bytes());
    write_lines(&chunk.load(columns, context)?, &mut text);
    let offsets = OffsetBuffer::from_lengths([text.len()]);
    Ok(Arc::new(LargeStringArray::try_new(offsets, text.into_bytes().into(), None)?))
}

pub(crate) fn write_lines(columns: &[Column], out: &mut String) {
    for row in 0..columns.first().map_or(0, Column::len) {
        for (n, column) in columns.iter().enumerate() {
            text::write_value(column.get(row), column.sql_type(), out);
            out.push(if n + 1 < columns.len() { '\t' } else { '\n' });
        }
    }
}
