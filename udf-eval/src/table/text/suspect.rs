//! Misreads that no parser trips over, because any text is a valid string.

use udfkit_core::{Error, SqlType};

use super::dialect::DEFAULT_SEPARATORS;
use super::fields::Fields;
use super::index::Line;
use super::{Halt, advice};
use crate::table::Request;

/// Checks the first rows of a file.
pub(super) fn check_start(fields: &Fields, rows: &[Line]) -> Result<(), Halt> {
    let Some(&first) = rows.first() else { return Ok(()) };
    let refuse = |what: &str, advice: String| {
        Err(Halt::line(fields.start(first), Error::new(what).with_note(advice)))
    };
    if names_columns(fields, first) || labels_numbers(fields, rows) {
        return refuse("the line looks like a header", advice::skip_through(fields, first));
    }
    if let Some(order) = reordered_header(fields) {
        let advice = format!("Fields are matched by position. Declare the columns as: {order}.");
        return refuse("the header above has the table's columns in another order", advice);
    }
    let is_padded = |&line: &Line| fields.cells(line).skip(1).all(|cell| cell.starts_with(' '));
    if first.fields() > 1 && fields.dialect.is_csv_like() && rows.iter().all(is_padded) {
        let advice = "The spaces would become part of the values: remove them.".to_owned();
        return refuse("a space follows every separator", advice);
    }
    check_lists(fields, rows)
}

/// Checks a line that has the right number of fields, but is unusual.
pub(super) fn check_line(fields: &Fields, text: &str) -> Option<Error> {
    let Fields { dialect, request, lines, .. } = fields;
    let is_header = lines.header == Some(text) && text.contains(char::is_alphabetic);
    if is_header || text.starts_with('\u{feff}') && !dialect.is_pipe {
        let what = if is_header { "repeats the header" } else { "starts with a byte-order mark" };
        return Some(
            Error::new(format!("the line {what}")).with_note(
                "Several files may have been joined into one. Load their folder instead.",
            ),
        );
    }
    // Two empty fields are likely enough as data, and spreadsheets have no nested types.
    let width = request.columns.len();
    let is_sheet = width > 2 && request.columns.iter().all(|(_, ty)| ty.is_primitive());
    (is_sheet && text.len() < width && dialect.is_csv_like() && !dialect.null.is_empty()).then(
        || {
            Error::new("the line has only separators, as a spreadsheet saves an empty row")
                .with_note(
                    "Delete such lines, or keep them as rows of NULLs with \
             TBLPROPERTIES ('serialization.null.format'='').",
                )
        },
    )
}

/// A name without its case, quotes, spaces and punctuation.
pub(super) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn column_names(request: &Request) -> Vec<String> {
    request.columns.iter().map(|(name, _)| plain_name(name)).collect()
}

/// Whether most fields are their column's name. Names of one letter prove nothing.
pub(super) fn names_columns(fields: &Fields, line: Line) -> bool {
    let names = column_names(fields.request);
    let cells = fields.cells(line).map(plain_name);
    let named: Vec<_> = cells.filter(|cell| !cell.is_empty() && names.contains(cell)).collect();
    named.len() * 2 > names.len() && named.iter().any(|name| name.chars().count() > 1)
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

/// The skipped header's order of the columns, if it has them all and the order differs.
fn reordered_header(fields: &Fields) -> Option<String> {
    let names = column_names(fields.request);
    let header = fields.lines.header?.split(char::from(fields.dialect.separator())).map(plain_name);
    let order: Vec<usize> =
        header.map(|cell| names.iter().position(|name| *name == cell)).collect::<Option<_>>()?;
    let ordered = order.iter().map(|&column| fields.request.columns[column].0.as_str());
    (order.len() == names.len() && !order.is_sorted())
        .then(|| ordered.collect::<Vec<_>>().join(", "))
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
