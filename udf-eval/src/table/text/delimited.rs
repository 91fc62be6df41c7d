//! Turns a block of delimited lines into columns.

use arrow_array::ArrayRef;
use udfkit_core::{Column, Error, SqlType};

use super::dialect::Dialect;
use super::fields::Fields;
use super::index::{Index, Line, Span};
use super::lines::{Halt, Lines, is_line_end};
use super::nested::Cells;
use super::quoted::Quoting;
use super::{advice, fast, suspect};
use crate::table::scan::{ArraySink, BATCH_ROWS, Request};

/// How many of a file's first rows are searched for a header, padding and undeclared lists.
const FIRST_ROWS: usize = 1000;

pub(super) fn read(
    lines: &Lines,
    dialect: &Dialect,
    request: &Request,
    index: &mut Index,
    sink: &mut ArraySink,
) -> Result<bool, Halt> {
    if let Some(quoting) = dialect.quoting() {
        check_quotes(quoting, lines.text.as_bytes(), request.lenient)?;
    }
    index.build(lines.text.as_bytes(), dialect);
    let fields = Fields { lines, dialect, request, index };
    let rows = fields.rows()?;
    if !request.lenient {
        if lines.starts_file {
            suspect::check_start(&fields, &rows[..rows.len().min(FIRST_ROWS)])?;
        }
        fields.check_unread(&rows)?;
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

/// A quote that is not closed would swallow the rows after it, so even a lenient read stops.
fn check_quotes(quoting: Quoting, bytes: &[u8], lenient: bool) -> Result<(), Halt> {
    for region in quoting.regions(bytes) {
        let spans_lines = || bytes[region.clone()].iter().copied().any(is_line_end);
        let error = match bytes.get(region.end) {
            None if region.end == usize::MAX => Error::new("a quote is never closed"),
            Some(&next) if !quoting.ends_field(next) && (!lenient || spans_lines()) => {
                Error::new("text follows a field's closing quote")
            }
            _ => continue,
        };
        let advice = match bytes.get(region.end) {
            Some(&next) if b",;\t|".contains(&next) => advice::separator(next, true),
            _ => advice::INNER_QUOTE.to_owned(),
        };
        return Err(Halt::line(region.start, error.with_note(advice)));
    }
    Ok(())
}

impl Fields<'_> {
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
        // People leave blank lines in files. On a pipe, one is the rest of a value that was split.
        let is_blank = line.fields() == 1 && text.trim_ascii().is_empty();
        if is_blank && width > 1 && !self.dialect.is_pipe {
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

    /// A header or a subtotal must not count as a row just because the query reads none of the
    /// columns that give it away. Parsing them all would be slow, so only odd fields are parsed.
    fn check_unread(&self, rows: &[Line]) -> Result<(), Halt> {
        let Request { columns, projection, .. } = self.request;
        let quote = self.dialect.quote;
        for (column, (_, ty)) in columns.iter().enumerate() {
            let odd = match ty {
                _ if projection.contains(&column) => continue,
                _ if ty.is_numeric() || matches!(ty, SqlType::Date | SqlType::Timestamp) => self
                    .rows_where(rows, column, |field| match field {
                        [first, b'0'..=b'9' | b'-', ..] if Some(*first) == quote => false,
                        _ => !matches!(field, [] | [b'0'..=b'9' | b'-', ..]),
                    }),
                SqlType::Boolean => {
                    self.rows_where(rows, column, |field| !matches!(field, b"true" | b"false"))
                }
                _ if self.dialect.suspects_quotes() => {
                    self.rows_where(rows, column, |field| field.starts_with(b"\""))
                }
                _ => continue,
            };
            if !odd.is_empty() {
                self.columns(&odd, [column].into_iter())?;
            }
        }
        Ok(())
    }

    fn rows_where(&self, rows: &[Line], column: usize, test: impl Fn(&[u8]) -> bool) -> Vec<Line> {
        let bytes = self.lines.text.as_bytes();
        let passes = |&line: &Line| test(&bytes[self.index.field(line, column).range()]);
        rows.iter().copied().filter(passes).collect()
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
            let fields = spans.iter().map(|span| text.get(span.range()).unwrap_or_default());
            let bare = quoting.unquote(fields).map_err(|error| (0, error))?;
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
