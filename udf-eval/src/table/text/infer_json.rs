//! The columns of JSON lines, by Arrow's inference.

use std::path::PathBuf;

use arrow_json::reader::infer_json_schema_from_iterator;
use serde_json::Value;
use udfkit_core::{Error, Result};

use super::format::TextFormat;
use super::json::{ONE_A_LINE, check, filled_lines};
use super::json_value::{parts, unquote};
use super::source::TextFile;
use crate::table::memory::columns_of;
use crate::table::scan::Columns;

/// From here on, a double no longer holds every whole number.
const EXACT_WHOLE_NUMBERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// Anything that is nested deeper is a string.
const MAX_DEPTH: usize = 24;

/// What cannot be read is passed over, as the scan reports it with its line.
pub(in crate::table) fn infer(paths: &[PathBuf]) -> Result<(TextFormat, Columns)> {
    let format = TextFormat::plain(None, 0);
    let files = paths.iter().map(|path| TextFile::inspect(path.clone(), &format));
    let files = files.collect::<Result<Vec<_>>>()?;
    let blocks = files.iter().flat_map(|file| file.blocks(file.start, file.end));
    let rows = blocks.flat_map(|mut blocks| {
        std::iter::from_fn(move || {
            let text = String::from_utf8_lossy(blocks.next(u64::MAX, None).ok()??.0);
            let objects = filled_lines(&text).filter(|(_, line)| check(line).is_ok());
            Some(objects.map(|(_, line)| Ok(outline(line, 0))).collect::<Vec<_>>())
        })
    });
    let in_files = |error: Error| error.context(paths[0].display());
    let schema = infer_json_schema_from_iterator(rows.flatten()).map_err(|e| in_files(e.into()))?;
    let mut columns = columns_of(&schema).map_err(in_files)?;
    if columns.is_empty() {
        return Err(in_files(Error::new("no line has keys").with_note(ONE_A_LINE)));
    }
    columns.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok((format, columns))
}

/// A value of the same types. A number whose digits a double may not keep is a string.
fn outline(json: &str, depth: usize) -> Value {
    let parts = || parts(json).unwrap_or_default();
    // Arrow refuses a null among objects or arrays.
    let items = || parts().into_iter().filter(|item| *item != "null");
    let member =
        |pair: &[&str]| Some((unquote(pair[0])?.into_owned(), outline(pair[1], depth + 1)));
    match json.as_bytes()[0] {
        b'[' if depth < MAX_DEPTH => items().map(|item| outline(item, depth + 1)).collect(),
        b'{' if depth < MAX_DEPTH => parts().chunks(2).filter_map(member).collect(),
        b'n' => Value::Null,
        b't' | b'f' => true.into(),
        _ if json.parse::<i64>().is_ok() => 0.into(),
        _ if json.ends_with(['N', 'y']) => 0.5.into(),
        _ if json.parse::<f64>().is_ok_and(|x| x.abs() < EXACT_WHOLE_NUMBERS) => 0.5.into(),
        _ => "".into(),
    }
}
