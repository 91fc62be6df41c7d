//! The likely cause of a misread, and the clause that mends it. No row's value appears here.

use udfkit_core::{Error, SqlType, text};

use super::dialect::Dialect;
use super::fields::Fields;
use super::index::Line;
use super::lines::LineEnds;

pub(super) const FOOTER: &str =
    "To skip a footer, give its number of lines: TBLPROPERTIES ('skip.footer.line.count'='1').";
pub(super) const INNER_QUOTE: &str = "A quote inside quotes is written twice. If the file writes \\\" \
    instead, add WITH SERDEPROPERTIES ('escapeChar'='\\\\').";
pub(super) const AS_HEX: &str =
    "Any text passes through TRANSFORM as hex(text), and comes back by decode(unhex(…), 'UTF-8').";
const COMMON_SEPARATORS: &[u8] = b",\t;|\x01 ";
const NULL_SPELLINGS: &[&str] = &["NULL", "null", "NA", "N/A", "n/a", "#N/A", "None", "-"];
/// How far down a file a title can reach.
pub(super) const TITLE_LINES: usize = 40;

/// A byte as a HiveQL literal.
fn literal(byte: u8) -> String {
    match byte {
        b'\t' => r"'\t'".to_owned(),
        b'\'' | b'\\' | ..b' ' => format!(r"'\{byte:03o}'"),
        _ => format!("'{}'", char::from(byte)),
    }
}

pub(super) fn separator(found: u8, is_quoted: bool) -> String {
    let found = literal(found);
    let clause = match is_quoted {
        true => format!("WITH SERDEPROPERTIES ('separatorChar'={found})"),
        false => format!("ROW FORMAT DELIMITED FIELDS TERMINATED BY {found}"),
    };
    format!("The file seems to use another separator. Declare it: {clause}.")
}

pub(super) fn quotes(dialect: &Dialect) -> String {
    format!(
        "For CSV with quotes, declare ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' \
         WITH SERDEPROPERTIES ('separatorChar'={}).",
        literal(dialect.separator())
    )
}

/// How to skip what stands above the line, and the line too if it is a header.
pub(super) fn skip_to(fields: &Fields, line: Line, is_header: bool) -> String {
    let above = LineEnds::Any.count(&fields.lines.text.as_bytes()[..fields.start(line)]);
    let count = fields.lines.header_lines + above + usize::from(is_header);
    format!("If it is a title or a header, add TBLPROPERTIES ('skip.header.line.count'='{count}').")
}

pub(super) fn for_field_count(fields: &Fields, line: Line) -> String {
    let (dialect, text, width) = (fields.dialect, fields.text(line), fields.request.columns.len());
    let top = if fields.lines.starts_file { TITLE_LINES } else { 0 };
    let first_row = fields.index.lines().take(top).find(|row| row.fields() == width);
    let splits_well = |&other: &u8| text.split(char::from(other)).count() == width;
    let other_separator = COMMON_SEPARATORS.iter().copied().find(splits_well);
    if dialect.is_pipe {
        format!("A value may hold a separator or a line end, or a column is not declared. {AS_HEX}")
    } else if text.starts_with("{\"") {
        "The file seems to be JSON. Declare the table STORED AS JSONFILE.".to_owned()
    } else if dialect.quote.is_none() && fields.cells(line).any(|cell| cell.starts_with('"')) {
        quotes(dialect)
    } else if line.fields() > width {
        "A column is not declared, or a separator in a value needs quotes or ESCAPED BY.".to_owned()
    } else if let Some(row) = first_row.filter(|&row| fields.start(row) > fields.start(line)) {
        skip_to(fields, row, fields.names_columns(row))
    } else if let Some(other) = other_separator.filter(|_| first_row.is_none()) {
        separator(other, dialect.quote.is_some())
    } else {
        format!("A value is missing or holds a line break, or the file is cut short. {FOOTER}")
    }
}

/// Adds what the text and the place of a field that does not fit suggest.
pub(super) fn for_field(fields: &Fields, line: Line, field: Option<&str>, error: Error) -> Error {
    let (field, is_pipe) = (field.unwrap_or_default(), fields.dialect.is_pipe);
    let note = match field {
        _ if is_pipe && field.ends_with('\r') => {
            r"It ends with a CR, as lines from Windows do. Remove those: tr -d '\r'.".to_owned()
        }
        _ if NULL_SPELLINGS.contains(&field) => {
            format!("If it is NULL, add TBLPROPERTIES ('serialization.null.format'='{field}').")
        }
        _ if field.starts_with('"') && !is_pipe => quotes(fields.dialect),
        _ if fields.lines.starts_file && fields.start(line) == 0 => skip_to(fields, line, true),
        _ => return error,
    };
    error.with_note(note)
}

/// The error for `value`, which is no `ty`.
pub(super) fn for_value(ty: &SqlType, value: &str) -> Error {
    let is_number = text::parse_double(value).is_some() && !value.ends_with(char::is_alphabetic);
    let spelling = match ty {
        SqlType::Char(_) | SqlType::Varchar(_) => "It is too long: declare a greater length.",
        SqlType::Binary => "It is neither whole base64 nor plainly raw.",
        _ if value.trim() != value => "It has spaces around it.",
        SqlType::Date => "A date is a real day spelt yyyy-MM-dd. With a time, it is a TIMESTAMP.",
        SqlType::Timestamp => "A timestamp is a real time spelt yyyy-MM-dd HH:mm:ss.",
        SqlType::Boolean => "A boolean is spelt true, false, t, f, 1 or 0.",
        _ if ty.is_integer() && is_number && value.contains(['.', 'e', 'E']) => {
            "It has a point or an exponent: declare the column DOUBLE or DECIMAL."
        }
        _ if is_number => "It is out of range: declare a wider type.",
        _ => "A number has plain digits and a decimal point: no decimal comma, grouping or unit.",
    };
    Error::new(format!("the value is not a valid {ty}"))
        .with_note(format!("{spelling} A STRING column takes any text, for the query to convert."))
}
