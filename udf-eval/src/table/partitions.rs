//! The columns of PARTITIONED BY, whose values are in the names of folders such as `day=2024-01-02`.

use std::path::Path;

use arrow_array::ArrayRef;
use percent_encoding::percent_decode_str;
use udfkit_core::{Column, Error, Result, SqlType};
use udfkit_host::Datum;

use super::scan::{ArraySink, Request, Split, Splits};
use super::text::push_value;
use crate::chunk::expand;

const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column of PARTITIONED BY, after its place among the projected columns.
type Key<'a> = (usize, &'a (String, SqlType));

/// Adds the values of the folders above `path` to the batches of its splits.
pub(super) fn add(own: Splits, path: &Path, keys: &[Key], request: &Request) -> Result<Splits> {
    let mut values = Vec::new();
    for (place, (name, ty)) in keys {
        let locate = |error: Error| error.context(format!("{}, column `{name}`", path.display()));
        values.push((*place, value(path, name, ty, request).map_err(locate)?));
    }
    let widen = |Split { bytes, read }| {
        let values = values.clone();
        let read = Box::new(move |sink: &mut ArraySink| {
            read(&mut |mut arrays, rows| {
                for (place, value) in &values {
                    arrays.insert(*place, expand(Datum::Constant(value.clone()), rows)?);
                }
                sink(arrays, rows)
            })
        });
        Split { bytes, read }
    };
    Ok(own.into_iter().map(widen).collect())
}

fn value(path: &Path, name: &str, ty: &SqlType, request: &Request) -> Result<ArrayRef> {
    let folders = path.ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str());
    let mut pairs = folders.filter_map(|folder| folder.split_once('='));
    let Some((_, text)) = pairs.find(|(key, _)| key.to_lowercase() == name.to_lowercase()) else {
        return Err(Error::new(format!("the file is in no folder named {name}=…"))
            .with_note("Move it into one, or load only such folders by a pattern."));
    };
    let mut out = Column::new(ty);
    match &*percent_decode_str(text).decode_utf8()? {
        NULL_FOLDER => out.push_null(),
        text => push_value(&mut out, ty, text, request)?,
    }
    Ok(out.take_arrow())
}
