//! `get_json_object` and `json_tuple`.
//!
//! No tree is built: a value is a slice of the document, and serde_json walks over the rest.

mod document;
mod path;
mod print;

use std::borrow::Cow;

use smallvec::SmallVec;
use udfkit::prelude::*;

use self::document::{each_member, read};
use self::path::{Found, JsonPath};
use crate::textual::tuple_columns;

/// The part of a JSON document that a path names, or NULL if there is none or the JSON is bad.
///
/// A path is `$`, then any of `.key`, `[index]` and `[*]`. A key applied to an array is applied to
/// each of its elements.
///
/// ```sql
/// SELECT get_json_object('{"a": [{"b": 1}, {"b": "x"}]}', '$.a[1].b');
/// -- x
/// ```
#[udf]
fn get_json_object(json: &str, path: Parsed<JsonPath>, out: &mut Text) -> Result<Option<()>> {
    read(json, |json| {
        Ok(match path.find(json)? {
            Found::Value("null") => None,
            Found::Value(value) => print::value(value, out).ok(),
            Found::List(items) => print::list(&items, out).ok(),
        })
    })
}

type Cells<'a> = SmallVec<[Option<Cow<'a, str>>; 8]>;

struct JsonTuple;

/// One row with the value of each key in a JSON object. It reads the document only once.
///
/// ```sql
/// SELECT json_tuple('{"a": 1, "b": [true]}', 'a', 'b', 'c');
/// -- 1	[true]	NULL
/// ```
#[udtf]
impl JsonTuple {
    fn columns(call: &Call) -> Result<Vec<(String, SqlType)>> {
        tuple_columns(call)
    }

    fn process<'a>(
        json: Option<&'a str>,
        keys: Variadic<'a, Option<&'a str>>,
    ) -> Result<impl Iterator<Item = StructOf<impl Iterator<Item = Option<Cow<'a, str>>>>>> {
        let json = json.unwrap_or("");
        let keys: SmallVec<[_; 8]> = keys.iter().map(|key| key.map(str::as_bytes)).collect();
        let cells = read(json, |document| {
            let mut values: SmallVec<[_; 8]> = SmallVec::from_elem("null", keys.len());
            each_member(document, |key, value| {
                for (slot, _) in
                    values.iter_mut().zip(&keys).filter(|(_, wanted)| **wanted == Some(key))
                {
                    *slot = value;
                }
            })?;
            Ok(Some(values.iter().map(|value| print::cell(value, json)).collect::<Cells>()))
        })?;
        let cells = cells.unwrap_or_else(|| SmallVec::from_elem(None, keys.len()));
        Ok(std::iter::once(StructOf(cells.into_iter())))
    }
}
