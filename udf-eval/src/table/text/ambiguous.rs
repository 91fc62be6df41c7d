//! Lines that fit the table, as any text is a valid string, though the file shows them to be no rows.

use udfkit_core::Error;

use super::advice;
use super::fields::{Fields, plain_name};
use super::index::Line;
use super::lines::Misread;
use crate::settings::VERBATIM;

const TOTALS: [&str; 4] = ["total", "totals", "grandtotal", "sum"];

/// A line that may be no row, what shows it, and how to mend it.
pub(super) type Doubt = (Line, &'static str, String);

pub(super) fn stop(fields: &Fields, (line, what, advice): Doubt) -> Misread {
    let way_out = format!("If it is a row as it stands: SET {VERBATIM}=true.");
    fields.misread(line, None, Error::new(what).with_note(advice).with_note(way_out))
}

/// Compares the first rows of a file with the columns and the skipped header.
pub(super) fn at_start(fields: &Fields, rows: &[Line], header: &[String]) -> Option<Doubt> {
    let (first, dialect) = (*rows.first().filter(|_| fields.lines.starts_file)?, fields.dialect);
    let is_wide = first.fields() > 1;
    // A spreadsheet pads its title, and the empty row below it, to the width of the table.
    let titles = rows.iter().take_while(|&&row| is_wide && fields.filled(row) < 2).count();
    if let Some(&below) = rows.get(titles).filter(|_| titles < advice::TITLE_LINES) {
        let is_header = fields.names_columns(below) && (is_wide || header.is_empty());
        let is_set_off = titles > 1 && fields.filled(first) > fields.filled(rows[titles - 1]);
        if is_header || is_set_off && dialect.is_from_sheets() {
            let what =
                if titles > 0 { "the line looks like a title" } else { "the line is a header" };
            return Some((first, what, advice::skip_to(fields, below, is_header)));
        }
    }
    let cells = Vec::from_iter(header.iter().map(|cell| plain_name(cell)));
    for ((name, cell), place) in fields.plain_column_names().iter().zip(&cells).zip(1..) {
        let found = cells.iter().position(|other| other == name && other != cell);
        if let Some(found) = found.filter(|_| !name.is_empty()) {
            let advice = format!("Column {place} is its field {}: reorder the columns.", found + 1);
            return Some((first, "the header above has the columns in another order", advice));
        }
    }
    let mut later = header.iter().map(String::as_str).skip(1).chain(fields.cells(first).skip(1));
    if header.len() > 1 && later.all(|cell| cell.starts_with(' ')) {
        let advice = "The spaces would become part of the values: remove them.".to_owned();
        return Some((first, "a space follows every separator, in the header too", advice));
    }
    let may_be_csv = dialect.quote.is_none() && b",;".contains(&dialect.separator());
    let is_quoted = |cell: &str| cell.len() > 1 && cell.starts_with('"') && cell.ends_with('"');
    let what = "a field is in quotes, which Hive's text keeps as data";
    (may_be_csv && fields.cells(first).any(is_quoted))
        .then(|| (first, what, advice::quotes(dialect)))
}

/// Looks for what a spreadsheet leaves below its rows.
pub(super) fn at_end(fields: &Fields, rows: &[Line]) -> Option<Doubt> {
    let last =
        *rows.last().filter(|_| fields.lines.ends_file && fields.dialect.is_from_sheets())?;
    let what = match fields.cells(last).find(|cell| !cell.is_empty()).map(plain_name) {
        Some(label) if TOTALS.contains(&&*label) => "the last line is a labelled total",
        None => "the last line has only separators, as a spreadsheet saves an empty row",
        _ => return None,
    };
    (last.fields() > fields.filled(last).max(1)).then(|| (last, what, advice::FOOTER.to_owned()))
}
