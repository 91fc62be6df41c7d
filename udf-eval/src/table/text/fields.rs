//! Turns a block of delimited lines into columns.

use arrow_array::ArrayRef;
use udfkit_core::{Column, Error, SqlType};

use super::index::{Index, Line, Span};
use super::nested::Cells;
use super::{Dialect, Halt, Lines, advice, fast, suspect};
use crate::table::{BATCH_ROWS, Request, Sink};

/// Titles, headers and totals sit at the edges of a file, and would count as rows in a query
/// that reads no typed column. So this many rows at each edge are parsed in all their columns.
const EDGE_ROWS: usize = 1000;

/// An indexed block.
pub(super) struct Fields<'a> {
    pub lines: &'a Lines<'a>,
    pub dialect: &'a Dialect,
    pub request: &'a Request,
    pub index: &'a Index,
}

pub(super) fn read(
    lines: &Lines,
    dialect: &Dialect,
    request: &Request,
    index: &mut Index,
    sink: &mut Sink,
) -> Result<bool, Halt> {
    if let Some(quoting) = dialect.quoting() {
        quoting.check(lines.text.as_bytes(), request.lenient)?;
    }
    index.build(lines.text.as_bytes(), dialect);
    let fields = Fields { lines, dialect, request, index };
    let rows = fields.rows()?;
    if !request.lenient {
        let edge = rows.len().min(EDGE_ROWS);
        if lines.starts_file {
            suspect::check_start(&fields, &rows[..edge])?;
            fields.columns(&rows[..edge], 0..request.columns.len())?;
        }
        if lines.ends_file && (!lines.starts_file || edge < rows.len()) {
            fields.columns(&rows[rows.len() - edge..], 0..request.columns.len())?;
        }
        if lines.ends_file {
            suspect::check_end(&fields, &rows)?;
        }
    }
    for batch in rows.chunks(BATCH_ROWS) {
        if !sink(fields.columns(batch, request.projection.iter().copied())?, batch.len())? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl<'a> Fields<'a> {
    pub fn text(&self, line: Line) -> &'a str {
        &self.lines.text[self.index.rest(line, 0).range()]
    }

    /// A line's fields as they are written.
    pub fn cells(&self, line: Line) -> impl Iterator<Item = &'a str> {
        let (text, index) = (self.lines.text, self.index);
        (0..line.fields()).map(move |column| &text[index.field(line, column).range()])
    }

    pub fn start(&self, line: Line) -> usize {
        self.index.field(line, 0).start as usize
    }

    /// The lines that are rows.
    fn rows(&self) -> Result<Vec<Line>, Halt> {
        let (bytes, width) = (self.lines.text.as_bytes(), self.request.columns.len());
        let header_length = self.lines.header.map(str::len);
        let mut rows = Vec::with_capacity(self.index.lines().len());
        for line in self.index.lines() {
            let span = self.index.rest(line, 0).range();
            let is_usual = line.fields() == width
                && span.len() >= width
                && bytes[span.start] != 0xef
                && (header_length != Some(span.len())
                    || self.lines.header != Some(self.text(line)));
            let is_inside_crlf = || {
                span.is_empty() && span.start > 0 && bytes[span.start - 1..].starts_with(b"\r\n")
            };
            if is_usual || !is_inside_crlf() && self.is_row(line)? {
                rows.push(line);
            }
        }
        Ok(rows)
    }

    #[cold]
    fn is_row(&self, line: Line) -> Result<bool, Halt> {
        let (text, width) = (self.text(line), self.request.columns.len());
        if self.request.lenient {
            return Ok(true);
        }
        if width > 1 && line.fields() == 1 && text.trim_ascii().is_empty() {
            return Ok(false);
        }

        if line.fields() < width || line.fields() > width && !self.dialect.last_takes_rest {
            let count = |n, noun| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
            let (found, declared) = (count(line.fields(), "field"), count(width, "column"));
            let error = Error::new(format!("the line has {found}, but the table has {declared}"));
            let column = (line.fields() < width).then_some(line.fields());
            let error = error.with_note(advice::for_field_count(self, line));
            return Err(Halt::Misread { at: self.start(line), column, error });
        }
        suspect::check_line(self, line).map(|()| true)
    }

    fn columns(
        &self,
        rows: &[Line],
        columns: impl Iterator<Item = usize>,
    ) -> Result<Vec<ArrayRef>, Halt> {
        let mut spans = Vec::with_capacity(rows.len());
        let mut arrays = Vec::new();
        for column in columns {
            spans.clear();
            if self.dialect.last_takes_rest && column + 1 == self.request.columns.len() {
                spans.extend(rows.iter().map(|&line| self.index.rest(line, column)));
            } else {
                spans.extend(rows.iter().map(|&line| self.index.field(line, column)));
            }
            let ty = &self.request.columns[column].1;
            arrays.push(self.column(&spans, ty).map_err(|(row, error)| {
                let error = advice::for_position(self, rows[row], error);
                Halt::Misread { at: spans[row].start as usize, column: Some(column), error }
            })?);
        }
        Ok(arrays)
    }

    fn column(&self, spans: &[Span], ty: &SqlType) -> Result<ArrayRef, (usize, Error)> {
        let text = self.lines.text;
        #[cfg(feature = "formats")]
        if let Some(quoting) = self.dialect.quoting()
            && spans
                .iter()
                .any(|span| text.as_bytes().get(span.start as usize) == Some(&quoting.quote))
        {
            let bare = quoting.unquote(text, spans).map_err(|error| (0, error))?;
            let ranges =
                bare.value_offsets().windows(2).zip(spans).map(|(ends, &span)| match span {
                    Span::MISSING => span,
                    _ => Span { start: ends[0] as u32, end: ends[1] as u32 },
                });
            let text = simdutf8::basic::from_utf8(bare.value_data()).map_err(|e| (0, e.into()))?;
            return self.parse(text, &ranges.collect::<Vec<_>>(), ty);
        }
        self.parse(text, spans, ty)
    }

    fn parse(&self, text: &str, spans: &[Span], ty: &SqlType) -> Result<ArrayRef, (usize, Error)> {
        let cells = Cells { dialect: self.dialect, lenient: self.request.lenient };
        if let Some(array) = fast::parse(text, spans, ty, &cells) {
            return Ok(array);
        }
        let mut column = Column::new(ty);
        for (row, span) in spans.iter().enumerate() {
            cells
                .push_field(&mut column, ty, text.get(span.range()))
                .map_err(|error| (row, error))?;
        }
        Ok(column.take_arrow())
    }
}
