//! Misreads that no parser trips over, because any text is a valid string.

use udfkit_core::{Error, SqlType};

use super::advice;
use super::dialect::{DEFAULT_SEPARATORS, Dialect};
use super::fields::{Fields, plain_name};
use super::index::Line;
use super::lines::Halt;

const TOTALS: [&str; 4] = ["total", "totals", "grandtotal", "sum"];

/// Checks the first rows of a file.
pub(super) fn check_start(fields: &Fields, rows: &[Line]) -> Result<(), Halt> {
    let Some(&first) = rows.first() else { return Ok(()) };
    let refuse = |what: &str, advice: String| {
        Err(Halt::line(fields.start(first), Error::new(what).with_note(advice)))
    };
    if fields.names_columns(first) || labels_numbers(fields, rows) {
        return refuse("the line looks like a header", advice::skip_through(fields, first));
    }
    if let Some(order) = reordered_header(fields) {
        let advice =
            format!("Fields are matched by position. Rename the columns, or order them: {order}.");
        return refuse("the header above has the table's columns in another order", advice);
    }
    let is_padded = |&line: &Line| fields.cells(line).skip(1).all(|cell| cell.starts_with(' '));
    if first.fields() > 1 && fields.dialect.is_csv_like() && rows.iter().all(is_padded) {
        let advice = "The spaces would become part of the values: remove them.".to_owned();
        return refuse("a space follows every separator", advice);
    }
    check_lists(fields, rows)
}

/// Checks the last rows of a file.
pub(super) fn check_end(fields: &Fields, rows: &[Line]) -> Result<(), Halt> {
    let Some((&last, earlier)) = rows.split_last() else { return Ok(()) };
    if earlier.is_empty() && fields.lines.starts_file {
        return Ok(());
    }
    let label = fields.cells(last).find(|cell| !cell.is_empty()).map(plain_name);
    let is_total = label.is_some_and(|label| TOTALS.contains(&&*label));
    if is_total && filled(fields, last) < last.fields() && fields.dialect.is_csv_like() {
        let error = Error::new("the line looks like a spreadsheet's total");
        return Err(Halt::line(fields.start(last), error.with_note(advice::FOOTER)));
    }
    if let Some(&above) = earlier.last()
        && is_empty_row(fields, above)
        && is_empty_row(fields, last)
    {
        return Err(Halt::line(fields.start(above), empty_row()));
    }
    Ok(())
}

/// Checks a line that has the right number of fields, but is unusual.
pub(super) fn check_line(fields: &Fields, line: Line) -> Result<(), Halt> {
    let Fields { dialect, request, lines, .. } = fields;
    let text = fields.text(line);
    let is_header = lines.header == Some(text) && text.contains(char::is_alphabetic);
    if is_header || text.starts_with('\u{feff}') && !dialect.is_pipe {
        let what = if is_header { "repeats the header" } else { "starts with a byte-order mark" };
        let error = Error::new(format!("the line {what}"))
            .with_note("Several files may have been joined into one. Load their folder instead.");
        return Err(Halt::line(fields.start(line), error));
    }
    if !is_empty_row(fields, line) {
        return Ok(());
    }
    if lines.starts_file {
        check_title(fields, line)?;
    }
    // Two empty fields, or empty collections, are likely enough as data.
    match line.fields() > 2 && request.columns.iter().all(|(_, ty)| ty.is_primitive()) {
        true => Err(Halt::line(fields.start(line), empty_row())),
        false => Ok(()),
    }
}

fn filled(fields: &Fields, line: Line) -> usize {
    fields.cells(line).filter(|cell| !cell.is_empty()).count()
}

fn is_empty_row(fields: &Fields, line: Line) -> bool {
    let is_sheet = fields.dialect.is_csv_like() && !fields.dialect.null.is_empty();
    is_sheet && line.fields() > 1 && filled(fields, line) == 0
}

fn empty_row() -> Error {
    Error::new("the line has only separators, as a spreadsheet saves an empty row").with_note(
        "Delete such lines, or keep them as rows of NULLs with \
         TBLPROPERTIES ('serialization.null.format'='').",
    )
}

/// A spreadsheet pads its title, and the empty row below it, to the width of the table.
fn check_title(fields: &Fields, empty: Line) -> Result<(), Halt> {
    let top = || fields.index.lines().take(advice::TITLE_LINES);
    if top().all(|line| fields.start(line) < fields.start(empty)) {
        return Ok(());
    }
    let Some(row) = top().find(|&line| filled(fields, line) > 1) else { return Ok(()) };
    let title = top().find(|&line| fields.text(line).contains(' '));
    match title.map(|title| fields.start(title)) {
        Some(title) if title < fields.start(empty) && fields.start(empty) < fields.start(row) => {
            let error = Error::new("the line looks like a title");
            Err(Halt::line(title, error.with_note(advice::skip_title(fields, row))))
        }
        _ => Ok(()),
    }
}

/// Whether the first row is all words, above a column of strings that are all numbers.
fn labels_numbers(fields: &Fields, rows: &[Line]) -> bool {
    let is_word =
        |cell: &str| cell.len() > 1 && cell.trim_matches('"').starts_with(char::is_alphabetic);
    let is_number = |cell: &str| {
        let cell = cell.trim_matches('"');
        cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic)
    };
    let [first, rest @ ..] = rows else { return false };
    let holds_numbers = |(column, (_, ty)): (usize, &(String, SqlType))| {
        let cell = |line| &fields.lines.text[fields.index.field(line, column).range()];
        let is_label = !["null", "na", "nan", "none"].contains(&&*plain_name(cell(*first)));
        ty.is_string() && is_label && rest.iter().all(|&line| is_number(cell(line)))
    };
    fields.lines.header.is_none()
        && first.fields() > 1
        && rest.len() > 2
        && fields.cells(*first).all(is_word)
        && fields.request.columns.iter().enumerate().any(holds_numbers)
}

/// The columns in the skipped header's order, if the header names any of them in another place.
fn reordered_header(fields: &Fields) -> Option<String> {
    let (names, Dialect { quote, separators, .. }) = (fields.plain_column_names(), fields.dialect);
    let mut is_quoted = false;
    let header = fields.lines.header?.as_bytes().split(|&byte| {
        is_quoted ^= Some(byte) == *quote;
        byte == separators[0] && !is_quoted
    });
    let header: Vec<_> = header.map(|cell| plain_name(&String::from_utf8_lossy(cell))).collect();
    let place_of = |name: &String| header.iter().position(|cell| cell == name && !cell.is_empty());
    let is_moved = |(name, cell)| name != cell && place_of(name).is_some();
    if header.len() != names.len() || !names.iter().zip(&header).any(is_moved) {
        return None;
    }
    let mut free_places =
        (0..).filter(|&place| !header.get(place).is_some_and(|cell| names.contains(cell)));
    let places = names.iter().map(|name| place_of(name).or_else(|| free_places.next()));
    let mut order: Vec<_> = places.zip(fields.request.columns.iter().map(|c| &*c.0)).collect();
    order.sort_unstable();
    Some(order.into_iter().map(|(_, name)| name).collect::<Vec<_>>().join(", "))
}

/// A list whose separator was not declared would read as one long item.
fn check_lists(fields: &Fields, rows: &[Line]) -> Result<(), Halt> {
    let items = fields.dialect.separators[1];
    if items != DEFAULT_SEPARATORS[1] || !fields.dialect.is_csv_like() {
        return Ok(());
    }
    for (column, (_, ty)) in fields.request.columns.iter().enumerate() {
        let spans = rows.iter().map(|&line| fields.index.field(line, column).range());
        let mut cells = spans.map(|span| (span.start, &fields.lines.text[span]));
        if matches!(ty, SqlType::Array(_) | SqlType::Map(..))
            && !cells.clone().any(|(_, cell)| cell.contains(char::from(items)))
            && let Some((at, _)) = cells.find(|(_, cell)| cell.contains([',', ';', '|']))
        {
            let error = Error::new("the field looks like several items, but would read as one");
            return Err(Halt::Misread {
                at,
                column: Some(column),
                error: error.with_note(advice::ITEMS),
            });
        }
    }
    Ok(())
}
