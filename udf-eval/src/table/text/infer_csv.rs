//! The separator, the names and the types of CSV files with a header.

use std::io::Read;
use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use udfkit_core::{Error, Result, SqlType};

use super::dialect::Dialect;
use super::format::TextFormat;
use super::source::TextFile;
use super::splits::splits;
use super::value;
use crate::table::inferred::{Columns, DECLARE};
use crate::table::scan::Request;

const SEPARATORS: [u8; 4] = *b",\t;|";
/// A column has the first of these types that keeps all its values, and is otherwise a string.
const TYPES: [SqlType; 5] =
    [SqlType::BigInt, SqlType::Double, SqlType::Boolean, SqlType::Date, SqlType::Timestamp];
/// A double keeps any number of this many significant digits.
const DOUBLE_DIGITS: usize = 15;
/// The header and the line below it are looked for in this much of a file.
const HEAD_BYTES: u64 = 1 << 20;

/// `usual` is the separator that the files' extension stands for.
pub(in crate::table) fn infer_csv(paths: &[PathBuf], usual: u8) -> Result<(TextFormat, Columns)> {
    let in_file = |path: &Path, error: Error| error.context(path.display()).with_note(DECLARE);
    let read = |path: &Path| Header::read(path, usual).map_err(|error| in_file(path, error));
    let header = read(&paths[0])?;
    for path in &paths[1..] {
        if read(path)? != header {
            let error = format!("the header differs from that of {}", paths[0].display());
            return Err(in_file(path, Error::new(error)));
        }
    }
    let separators = [Some(header.separator), None, None];
    let dialect = Dialect { quote: Some(b'"'), ..Dialect::new(separators, None) };
    let format = TextFormat::plain(Some(dialect), header.lines);
    let types = types(paths, &format, &header.names).map_err(|error| error.with_note(DECLARE))?;
    let columns: Columns = header.names.into_iter().zip(types).collect();
    let typed = || columns.iter().filter(|(_, ty)| *ty != SqlType::String);
    if typed().count() > 0 && typed().all(|(name, ty)| keeps(ty, name)) {
        let error = "the first line fits the types of the others, so it may be a row and no header";
        return Err(in_file(&paths[0], Error::new(error)));
    }
    Ok((format, columns))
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
        let mut head = Vec::new();
        file.open(file.start)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        let text = head.trim_ascii_start();
        let above = &head[..head.len() - text.len()];
        let lines = super::LineEnds::Any.count(above) + 1;
        let text = &head[super::lines::line_start(&head, above.len())..];
        let records = |separator| {
            let mut reader = csv::ReaderBuilder::new();
            let reader = reader.delimiter(separator).has_headers(false).flexible(true);
            reader.from_reader(text).into_byte_records().flatten()
        };
        let splitting = |line: usize| -> Vec<u8> {
            let splits = |&byte: &u8| records(byte).nth(line).is_some_and(|cells| cells.len() > 1);
            SEPARATORS.into_iter().filter(splits).collect()
        };
        let separator = match splitting(0)[..] {
            [] if splitting(1).is_empty() => usual,
            [] => {
                return Err(
                    "the first line has one field and the next has more: is it a title?".into()
                );
            }
            [only] => only,
            ref several if several.contains(&usual) => usual,
            _ => return Err("the header has several kinds of separator".into()),
        };
        let cells = records(separator).next().ok_or("the file is empty, and so has no header")?;
        let names =
            cells.iter().enumerate().map(|(place, cell)| match str::from_utf8(cell)?.trim() {
                // A data frame saves its index under no name, and some programs end each line with a separator.
                "" if place == 0 || place > 1 && place + 1 == cells.len() => {
                    Ok(format!("_c{place}"))
                }
                "" => bail!(
                    InvalidQuery,
                    "field {} of the first line is empty: is it a title?",
                    place + 1
                ),
                name => Ok(name.to_lowercase()),
            });
        Ok(Self { separator, names: names.collect::<Result<_>>()?, lines })
    }
}

/// Reads every row, as a late `01234` must keep its column a string.
fn types(paths: &[PathBuf], format: &TextFormat, names: &[String]) -> Result<Vec<SqlType>> {
    let columns = names.iter().map(|name| (name.clone(), SqlType::String)).collect();
    let request = Request { columns, projection: (0..names.len()).collect(), lenient: false };
    // `None` until a column has a value.
    let mut fitting: Vec<Option<Vec<SqlType>>> = vec![None; names.len()];
    for split in splits(paths.to_vec(), format, request)? {
        split.read(&mut |arrays, _| {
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
