//! The separator, the names and the types of CSV files with a header.

use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use udfkit_core::{Context, Result, SqlType};

use super::advice::TITLE_LINES;
use super::dialect::Dialect;
use super::format::TextFormat;
use super::index::Index;
use super::lines::{LineEnds, line_start};
use super::source::TextFile;
use super::splits::splits;
use super::value;
use crate::settings::VERBATIM;
use crate::table::scan::{Columns, Request};

const SEPARATORS: [u8; 4] = *b",\t;|";
/// A column has the first of these types that keeps all its values, and is otherwise a string.
const TYPES: [SqlType; 5] =
    [SqlType::BigInt, SqlType::Double, SqlType::Boolean, SqlType::Date, SqlType::Timestamp];
/// A double keeps any number of this many significant digits.
const DOUBLE_DIGITS: usize = 15;
/// The header and the lines below it are looked for in this much of a file.
const HEAD_BYTES: u64 = 1 << 20;

/// `usual` is the separator that the files' extension stands for.
pub(in crate::table) fn infer(
    paths: &[PathBuf],
    usual: u8,
    cx: &Context,
) -> Result<(TextFormat, Columns)> {
    let read = |path: &Path| Header::read(path, usual).map_err(|e| e.context(path.display()));
    let (header, first) = (read(&paths[0])?, paths[0].display());
    for path in &paths[1..] {
        if read(path)? != header {
            bail!(InvalidQuery, "{}: the header differs from that of {first}", path.display());
        }
    }
    let format = TextFormat::plain(Some(csv(header.separator)), header.lines);
    let strings = Vec::from_iter(header.names.iter().map(|name| (name.clone(), SqlType::String)));
    let request = Request::new(strings, (0..header.names.len()).collect(), cx)?;
    let columns: Columns = header.names.into_iter().zip(types(paths, &format, &request)?).collect();
    let typed = || columns.iter().filter(|(_, ty)| *ty != SqlType::String);
    if !request.verbatim && typed().count() > 0 && typed().all(|(name, ty)| keeps(ty, name)) {
        bail!(
            InvalidQuery,
            "{first}: the first line fits the types of the others, so it may be a row and no header\n\
             If it is the header: SET {VERBATIM}=true."
        );
    }
    Ok((format, columns))
}

fn csv(separator: u8) -> Dialect {
    Dialect { quote: Some(b'"'), ..Dialect::new([Some(separator)], None) }
}

#[derive(PartialEq)]
struct Header {
    separator: u8,
    names: Vec<String>,
    /// The header's own line, and the blank ones above it.
    lines: usize,
}

impl Header {
    fn read(path: &Path, usual: u8) -> Result<Self> {
        let file = TextFile::inspect(path.to_owned(), &TextFormat::plain(None, 0))?;
        let head = file.bytes_at(file.start, HEAD_BYTES)?;
        let blank = head.len() - head.trim_ascii_start().len();
        let lines = LineEnds::Any.count(&head[..blank]) + 1;
        let text = String::from_utf8_lossy(&head[line_start(&head, blank)..]);
        let cells = |text: &str, separator| Index::first_line(text, &csv(separator));
        let splitting =
            |text| Vec::from_iter(SEPARATORS.into_iter().filter(|&by| cells(text, by).len() > 1));
        let top = || text.split(['\n', '\r']).filter(|line| !line.is_empty()).take(TITLE_LINES);
        let wide_lines = top().filter(|line| !splitting(line).is_empty()).count();
        let separator = match splitting(&text)[..] {
            [] if text.trim().is_empty() => return Err("the file is empty".into()),
            [] if wide_lines * 2 <= top().count() => usual,
            [] => return Err("the first line has one field, unlike most: is it a title?".into()),
            [only] => only,
            ref several if several.contains(&usual) => usual,
            _ => return Err("the header has several kinds of separator".into()),
        };
        let cells = cells(&text, separator);
        let names = cells.iter().enumerate().map(|(place, cell)| match cell.trim() {
            _ if cell.contains('\u{fffd}') => Err("the header is not UTF-8".to_owned()),
            // A data frame saves its index under no name, and some programs end each line with a separator.
            "" if place == 0 || place > 1 && place + 1 == cells.len() => Ok(format!("_c{place}")),
            "" => Err(format!("field {} of the first line is empty: is it a title?", place + 1)),
            name => Ok(name.to_lowercase()),
        });
        Ok(Self { separator, names: names.collect::<Result<_, _>>()?, lines })
    }
}

/// Reads every row, as a late `01234` must keep its column a string.
fn types(paths: &[PathBuf], format: &TextFormat, request: &Request) -> Result<Vec<SqlType>> {
    let splits = paths.iter().map(|path| splits(path, format, request));
    // `None` until a column has a value.
    let mut fitting: Vec<Option<Vec<SqlType>>> = vec![None; request.columns.len()];
    for split in splits.collect::<Result<Vec<_>>>()?.iter().flatten() {
        (split.read)(&mut |arrays, _| {
            for (array, fitting) in arrays.iter().zip(&mut fitting) {
                let texts = || array.as_string::<i32>().iter().flatten().filter(|t| !t.is_empty());
                if texts().next().is_some() {
                    let types = fitting.get_or_insert_with(|| TYPES.to_vec());
                    types.retain(|ty| texts().all(|text| keeps(ty, text)));
                }
            }
            Ok(true)
        })?;
    }
    let first = |types: Option<Vec<_>>| types.into_iter().flatten().next();
    Ok(fitting.into_iter().map(|types| first(types).unwrap_or(SqlType::String)).collect())
}

/// Whether `text` can be read as `ty`, and loses nothing by it but a fraction's last zeros.
fn keeps(ty: &SqlType, text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let starts_as_number =
        matches!(digits.as_bytes(), [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.', ..]);
    match ty {
        SqlType::BigInt => starts_as_number && text.parse::<i64>().is_ok(),
        SqlType::Double => starts_as_number && keeps_digits(digits),
        SqlType::Boolean => ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word)),
        SqlType::Date => value::date(text).is_some(),
        _ => value::timestamp(text).is_some(),
    }
}

/// A longer number passes if it is how its double prints. `12E3` has no point, and is likely a code.
fn keeps_digits(number: &str) -> bool {
    let Some(value) = number.parse::<f64>().ok().filter(|value| value.is_finite()) else {
        return false;
    };
    let significant = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace('.', "").trim_matches('0').to_owned()
    };
    let has_exponent = number.contains(['e', 'E']);
    (!has_exponent && number.len() <= DOUBLE_DIGITS)
        || (!has_exponent || number.contains(['.', '+', '-']))
            && significant(number) == significant(&format!("{value:e}"))
}
