//! Turns a block of delimited lines into columns.

use arrow_array::ArrayRef;
use udfkit_core::{Column, Error, SqlType};

use super::dialect::Dialect;
use super::fields::Fields;
use super::index::{Index, Line};
use super::lines::{Lines, Misread};
use super::{advice, ambiguous, fast};
use crate::table::scan::{BATCH_ROWS, Batch, Request};

pub(super) fn read(
    lines: &Lines,
    dialect: &Dialect,
    request: &Request,
    index: &mut Index,
) -> Result<Vec<Batch>, Misread> {
    dialect.quoting().map_or(Ok(()), |quoting| quoting.check(lines, request.lenient))?;
    let text = &*index.build(lines.text, dialect);
    let fields = Fields { lines: &Lines { text, ..*lines }, dialect, request, index };
    let header = Index::first_line(lines.header.unwrap_or_default(), dialect);
    let rows = fields.rows(&header.join(&char::from(dialect.separator()).to_string()))?;
    let doubt = ambiguous::at_start(&fields, &rows, &header).or(ambiguous::at_end(&fields, &rows));
    if let Some(doubt) = doubt.filter(|_| !request.verbatim) {
        return Err(ambiguous::stop(&fields, doubt));
    }
    if !request.lenient {
        fields.check_unread(&rows)?;
    }
    let batch = |rows| Ok((fields.columns(rows, &request.projection)?, rows.len()));
    rows.chunks(BATCH_ROWS).map(batch).collect()
}

impl Fields<'_> {
    /// The lines that are rows.
    fn rows(&self, header: &str) -> Result<Vec<Line>, Misread> {
        let (bytes, width) = (self.lines.text.as_bytes(), self.request.columns.len());
        let mut rows = Vec::with_capacity(self.index.lines().len());
        for line in self.index.lines() {
            let span = self.index.rest(line, 0).range();
            let is_usual = line.fields() == width
                && !span.is_empty()
                && bytes[span.start] != 0xef
                && (header.len() != span.len() || header != self.text(line));
            let is_inside_crlf = || {
                span.is_empty() && span.start > 0 && bytes[span.start - 1..].starts_with(b"\r\n")
            };
            if is_usual || !is_inside_crlf() && self.is_row(line, header)? {
                rows.push(line);
            }
        }
        Ok(rows)
    }

    #[cold]
    fn is_row(&self, line: Line, header: &str) -> Result<bool, Misread> {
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
            return Err(self.misread(line, column, error));
        }
        let what = match text {
            _ if self.request.verbatim || self.dialect.is_pipe => return Ok(true),
            _ if text.starts_with('\u{feff}') => "the line starts with a byte-order mark",
            _ if text == header && width > 1 && text.contains(char::is_alphabetic) => {
                "the line repeats the header"
            }
            _ => return Ok(true),
        };
        let advice = "Several files may have been joined into one. Load their folder instead.";
        Err(ambiguous::stop(self, (line, what, advice.to_owned())))
    }

    /// A header or a subtotal must not count as a row just because the query reads none of the
    /// columns that give it away. Parsing them all would be slow, so only odd fields are parsed.
    fn check_unread(&self, rows: &[Line]) -> Result<(), Misread> {
        let Request { columns, projection, .. } = self.request;
        for (column, (_, ty)) in columns.iter().enumerate() {
            let has_digits = ty.is_numeric() || matches!(ty, SqlType::Date | SqlType::Timestamp);
            if !projection.contains(&column) && (has_digits || *ty == SqlType::Boolean) {
                let is_odd = |&line: &Line| {
                    let field = &self.lines.text.as_bytes()[self.index.field(line, column).range()];
                    !matches!(field, [] | [b'0'..=b'9' | b'-', ..])
                        && (has_digits || !matches!(field, b"true" | b"false"))
                };
                self.columns(&Vec::from_iter(rows.iter().copied().filter(is_odd)), &[column])?;
            }
        }
        Ok(())
    }

    fn columns(&self, rows: &[Line], columns: &[usize]) -> Result<Vec<ArrayRef>, Misread> {
        let (text, dialect) = (self.lines.text, self.dialect);
        let mut spans = Vec::with_capacity(rows.len());
        let mut arrays = Vec::new();
        for &column in columns {
            spans.clear();
            if self.dialect.last_takes_rest && column + 1 == self.request.columns.len() {
                spans.extend(rows.iter().map(|&line| self.index.rest(line, column)));
            } else {
                spans.extend(rows.iter().map(|&line| self.index.field(line, column)));
            }
            let ty = &self.request.columns[column].1;
            if let Some(array) = fast::parse(text, &spans, ty, dialect) {
                arrays.push(array);
                continue;
            }
            let mut out = Column::new(ty);
            for (&line, field) in rows.iter().zip(spans.iter().map(|span| text.get(span.range()))) {
                self.push_field(&mut out, ty, field).map_err(|error| {
                    self.misread(line, Some(column), advice::for_field(self, line, field, error))
                })?;
            }
            arrays.push(out.take_arrow());
        }
        Ok(arrays)
    }
}
