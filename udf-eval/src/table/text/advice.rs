//! The likely cause of a misread, and the clause that mends it. No row's value appears here.

use udfkit_core::{Error, SqlType, text};

use super::dialect::Dialect;
use super::fields::Fields;
use super::index::Line;
use super::lines::LineEnds;

pub(super) const ITEMS: &str =
    "Declare what stands between the items: COLLECTION ITEMS TERMINATED BY '|'.";
pub(super) const FOOTER: &str =
    "If it is a footer, such as a total, add TBLPROPERTIES ('skip.footer.line.count'='1').";
pub(super) const INNER_QUOTE: &str = "A quote inside quotes is written twice. If the file writes \\\" \
    instead, add WITH SERDEPROPERTIES ('escapeChar'='\\\\').";
pub(super) const AS_HEX: &str =
    "Any text passes through TRANSFORM as hex(text), and comes back by decode(unhex(…), 'UTF-8').";
const COMMON_SEPARATORS: &[u8] = b",\t;|\x01: ";
const NULL_SPELLINGS: &[&str] =
    &["NULL", "null", "Null", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "-", r"\N"];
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
    let properties = match dialect.separator() {
        b',' => String::new(),
        other => format!(" WITH SERDEPROPERTIES ('separatorChar'={})", literal(other)),
    };
    format!(
        "For CSV with quotes, declare ROW FORMAT SERDE \
         'org.apache.hadoop.hive.serde2.OpenCSVSerde'{properties}."
    )
}

fn skip(fields: &Fields, line: Line, extra: usize) -> String {
    let above = LineEnds::Any.count(&fields.lines.text.as_bytes()[..fields.start(line)]);
    format!(
        "TBLPROPERTIES ('skip.header.line.count'='{}')",
        fields.lines.header_lines + above + extra
    )
}

pub(super) fn skip_through(fields: &Fields, header: Line) -> String {
    format!(
        "To skip the header, add {}. If it is a row, name the columns otherwise.",
        skip(fields, header, 1)
    )
}

pub(super) fn skip_title(fields: &Fields, below: Line) -> String {
    let header = usize::from(fields.names_columns(below));
    format!("If a title or a note stands above the rows, add {}.", skip(fields, below, header))
}

/// Whether no row stands above the line, and whether none stands below it.
fn edges(fields: &Fields, line: Line) -> (bool, bool) {
    let (text, span) = (fields.lines.text, fields.index.rest(line, 0).range());
    let is_first = fields.lines.starts_file && text[..span.start].trim_ascii().is_empty();
    (is_first, !is_first && fields.lines.ends_file && text[span.end..].trim_ascii().is_empty())
}

pub(super) fn for_field_count(fields: &Fields, line: Line) -> String {
    let (dialect, text, width) = (fields.dialect, fields.text(line), fields.request.columns.len());
    let (is_first, is_last) = edges(fields, line);
    let splits_well = |text: &str, separator: u8| {
        let bare = text.split('"').step_by(2).flat_map(str::bytes);
        1 + bare.filter(|&byte| byte == separator).count() == width
    };
    let top = || fields.index.lines().take(if is_first { TITLE_LINES } else { 0 });
    let first_row = top().find(|row| row.fields() == width && width > 1);
    let other_separator = COMMON_SEPARATORS.iter().copied().find(|&other| {
        let is_unsplit = width > 1 && other != dialect.separator() && line.fields() < width;
        is_unsplit && splits_well(text, other) && (first_row.is_none() || !b": ".contains(&other))
    });
    let header_width =
        fields.lines.header.map(|header| header.split(char::from(dialect.separator())).count());
    let has_quoted_field = fields.cells(line).any(|cell| cell.trim_start().starts_with('"'));

    if dialect.is_pipe {
        format!("A value may hold a separator or a line end, or a column is not declared. {AS_HEX}")
    } else if text.starts_with("{\"")
        || is_first && text.starts_with(['{', '[']) && line.fields() == 1
    {
        "The file seems to be JSON. Declare the table STORED AS JSONFILE.".to_owned()
    } else if let Some(other) = other_separator {
        separator(other, dialect.quote.is_some())
    } else if has_quoted_field && dialect.quote.is_none() {
        quotes(dialect)
    } else if line.fields() > width && fields.cells(line).skip(width).all(str::is_empty) {
        "The line ends with a separator. If all do, declare a column for the empty last field."
            .to_owned()
    } else if dialect.escape.is_none() && fields.cells(line).any(|cell| cell.ends_with('\\')) {
        r"If a backslash protects a separator, add ESCAPED BY '\\'.".to_owned()
    } else if let Some(row) = first_row.filter(|_| line.fields() < width) {
        skip_title(fields, row)
    } else if header_width == Some(line.fields()) {
        "The header has as many fields. Declare one column for each, in its order.".to_owned()
    } else if is_last && line.fields() < width {
        format!("The file may have been cut short. {FOOTER}")
    } else if line.fields() > width {
        "A value may hold the separator (a decimal comma, an address), or a column is not declared."
            .to_owned()
    } else {
        format!(
            "A value is missing or holds a line break, or the separator is not {}: \
             see {}.",
            literal(dialect.separator()),
            if dialect.quote.is_some() { "'separatorChar'" } else { "FIELDS TERMINATED BY" }
        )
    }
}

/// Adds what a bad value's place in the file suggests.
pub(super) fn for_position(fields: &Fields, line: Line, error: Error) -> Error {
    let (is_first, is_last) = edges(fields, line);
    let has_no_digits = !fields.text(line).contains(|c: char| c.is_ascii_digit());
    if is_first && has_no_digits {
        error.with_note(format!("If the line is a header, add {}.", skip(fields, line, 1)))
    } else if is_last && fields.text(line).to_lowercase().contains("total") {
        error.with_note(FOOTER)
    } else if fields.names_columns(line) {
        error.with_note("The line looks like a header in the middle of the file.")
    } else {
        error
    }
}

/// The error for `value`, which is no `ty`. A JSON value has no dialect.
pub(super) fn for_value(
    ty: &SqlType,
    value: &str,
    dialect: Option<&Dialect>,
    is_part: bool,
) -> Error {
    let as_string = "declare the column STRING and convert it in the query";
    let number = text::parse_double(value).filter(|_| !value.ends_with(char::is_alphabetic));
    let has_digits = value.contains(char::is_numeric);
    let null = NULL_SPELLINGS.iter().find(|spelling| **spelling == value).zip(dialect);
    let advice = match ty {
        SqlType::Char(_) | SqlType::Varchar(_) => {
            return Error::new(format!("the value is too long for {ty}"))
                .with_note("Declare a greater length, or STRING.");
        }
        SqlType::Binary => {
            "It is neither whole base64 nor plainly raw: declare the column STRING.".to_owned()
        }
        _ if let Some((spelling, dialect)) = null => {
            let spelling = spelling.replace('\\', r"\\");
            match dialect.quote {
                None => format!("If it stands for NULL, add NULL DEFINED AS '{spelling}'."),
                Some(_) => format!(
                    "If it stands for NULL, add TBLPROPERTIES ('serialization.null.format'='{spelling}')."
                ),
            }
        }
        _ if value.starts_with('#') && value.ends_with(['!', '?']) => {
            "It is a spreadsheet's error: mend the cell.".to_owned()
        }
        _ if value.ends_with('\r') && dialect.is_some_and(|dialect| dialect.is_pipe) => {
            r"It ends with a CR, as lines from Windows do. Remove those: tr -d '\r'.".to_owned()
        }
        _ if value.trim() != value => {
            format!("It has spaces around it: remove them, or {as_string}.")
        }
        _ if is_part && value.starts_with(['[', '{']) => {
            "Hive's text has no brackets. For JSON lines, declare the table STORED AS JSONFILE."
                .to_owned()
        }
        SqlType::Date if super::value::timestamp(value).is_some() => {
            "It has a time of day: declare the column TIMESTAMP.".to_owned()
        }
        SqlType::Timestamp if super::value::date(value).is_some() => {
            "It has no time of day: declare the column DATE.".to_owned()
        }
        SqlType::Date | SqlType::Timestamp => format!(
            "A {ty} is a real day spelt yyyy-MM-dd{}. For another spelling, {as_string}, as in \
             from_unixtime(unix_timestamp(column, 'dd/MM/yyyy')).",
            if *ty == SqlType::Date { "" } else { " HH:mm:ss" }
        ),
        _ if is_part && dialect.is_some() && value.contains([',', ';', '|', ':', ' ']) => {
            ITEMS.to_owned()
        }
        SqlType::Boolean => format!("A boolean is spelt true or false. Otherwise, {as_string}."),
        _ if ty.is_integer() && number.is_some() && value.contains(['.', 'e', 'E']) => {
            "It has a point or an exponent: declare the column DOUBLE or DECIMAL.".to_owned()
        }
        _ if ty.is_numeric() && number.is_some() => {
            "It is out of range: declare a wider type.".to_owned()
        }
        _ if ty.is_numeric() && has_digits => format!(
            "A number has plain digits and a decimal point: no decimal comma, thousands separator, \
             currency or unit. Otherwise, {as_string}."
        ),
        _ => format!("Check the order of the columns, or {as_string}."),
    };
    Error::new(format!("the value is not a valid {ty}")).with_note(advice)
}
