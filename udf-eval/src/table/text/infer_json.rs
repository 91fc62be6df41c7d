//! The columns of JSON lines, by Arrow's inference.

use std::io::BufReader;
use std::path::PathBuf;

use arrow_json::reader::infer_json_schema_from_iterator;
use arrow_schema::ArrowError;
use serde_json::{Deserializer, Value};
use udfkit_core::{Error, Result, SqlType};

use super::format::TextFormat;
use super::source::TextFile;
use crate::table::inferred::{Columns, DECLARE};

/// From here on, a double no longer holds every whole number.
const EXACT_WHOLE_NUMBERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(in crate::table) fn infer_json(paths: &[PathBuf]) -> Result<(TextFormat, Columns)> {
    let format = TextFormat::plain(None, 0);
    let files = paths.iter().map(|path| Ok((path, TextFile::inspect(path.clone(), &format)?)));
    let mut failure = None;
    let rows = files.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|(path, file)| {
        let rows = file
            .open(file.start)
            .map(|text| Deserializer::from_reader(BufReader::new(text)).into_iter::<Value>());
        let rows: Box<dyn Iterator<Item = _>> = match rows {
            Ok(rows) => Box::new(rows),
            Err(cause) => Box::new(std::iter::once(Err(serde_json::Error::io(cause)))),
        };
        rows.map(move |row| match row {
            Ok(row @ Value::Object(_)) => Ok(as_inferred(row)),
            Ok(_) => Err(Error::new("each line must be one JSON object").context(path.display())),
            Err(cause) => Err(Error::new(cause).context(path.display())),
        })
    });
    let rows = rows.map_while(|row| row.map_err(|error| failure = Some(error)).ok());
    let schema = infer_json_schema_from_iterator(rows.map(Ok::<_, ArrowError>));
    failure.map_or(Ok(()), Err)?;
    let in_files = |error: Error| error.context(paths[0].display()).with_note(DECLARE);
    let schema = schema.map_err(|cause| in_files(cause.into()))?;
    if schema.fields().is_empty() {
        return Err(in_files("there are no keys to name columns by".into()));
    }
    let columns = schema
        .fields()
        .iter()
        .map(|field| Ok((field.name().to_lowercase(), SqlType::from_arrow(field.data_type())?)));
    let mut columns: Columns = columns.collect::<Result<_>>()?;
    columns.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok((format, columns))
}

/// Makes a string of each number whose digits a double may not keep, so that its column is one.
fn as_inferred(value: Value) -> Value {
    match value {
        Value::Number(number)
            if !number.is_i64()
                && number.as_f64().is_none_or(|x| x.abs() >= EXACT_WHOLE_NUMBERS) =>
        {
            Value::String(String::new())
        }
        Value::Array(items) => items.into_iter().map(as_inferred).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, v)| (key, as_inferred(v))).collect(),
        other => other,
    }
}
