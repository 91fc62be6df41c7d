//! A block of delimited lines, field by field.

use udfkit_core::Error;

use super::dialect::Dialect;
use super::index::{Index, Line};
use super::lines::{Lines, Misread};
use crate::table::scan::Request;

/// A block of lines with its index, and what the query wants from it.
pub(super) struct Fields<'a> {
    pub lines: &'a Lines<'a>,
    pub dialect: &'a Dialect,
    pub request: &'a Request,
    pub index: &'a Index,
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

    pub fn filled(&self, line: Line) -> usize {
        self.cells(line).filter(|cell| !cell.is_empty()).count()
    }

    pub fn start(&self, line: Line) -> usize {
        self.index.field(line, 0).start as usize
    }

    pub fn misread(&self, line: Line, column: Option<usize>, error: Error) -> Misread {
        self.lines.misread(self.start(line), column, error)
    }

    pub fn plain_column_names(&self) -> Vec<String> {
        self.request.columns.iter().map(|(name, _)| plain_name(name)).collect()
    }

    /// Whether most fields name a column. If the names have one letter each, all the fields must.
    pub fn names_columns(&self, line: Line) -> bool {
        let names = self.plain_column_names();
        let cells = self.cells(line).map(plain_name);
        let named: Vec<_> = cells.filter(|cell| !cell.is_empty() && names.contains(cell)).collect();
        let is_any_long = named.iter().any(|name| name.chars().count() > 1);
        named.len() * 2 > names.len() && is_any_long || names.len() > 1 && named == names
    }
}

/// A name without its case, quotes, spaces and punctuation.
pub(super) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
