//! `get_json_object`, `json_tuple` and `json_read`.
//!
//! No tree is built: a value is a slice of the document.

mod path;
mod print;
mod reader;
mod string;
mod typed;

use std::borrow::Cow;

use smallvec::SmallVec;
use udfkit::prelude::*;

use self::path::{Found, JsonPath};
use self::reader::read;
use crate::coercion::tuple_columns;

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
fn get_json_object(json: Str, path: Parsed<JsonPath>, out: &mut Text) -> Result<Option<()>> {
    let mut found = Found::NOTHING;
    if !read(json, |reader| path.find(reader, &mut found))? {
        return Ok(None);
    }
    Ok(match &found {
        Found::Value("null") => None,
        Found::Value(value) => print::value(json.narrow(value), out).ok(),
        Found::List(items) => print::list(items, out).ok(),
    })
}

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
        json: Option<Str<'a>>,
        keys: Variadic<'a, Option<&'a str>>,
    ) -> Result<impl Iterator<Item = StructOf<impl Iterator<Item = Option<Cow<'a, str>>>>>> {
        let json = json.unwrap_or_default();
        let mut slots = SmallVec::<[_; 4]>::new();
        keys.iter().for_each(|key| slots.push((key, "null")));
        let is_well_formed = read(json, |reader| {
            if reader.peek() == b'[' {
                return reader.skip();
            }
            reader.members(
                #[inline(always)]
                |reader, key| {
                    let value = reader.value()?;
                    for (wanted, slot) in &mut slots {
                        if wanted.is_some_and(|wanted| key.says(wanted)) {
                            *slot = value;
                        }
                    }
                    Ok(())
                },
            )
        })?;
        let cells = (0..slots.len()).map(
            #[inline(always)]
            move |at| is_well_formed.then(|| print::cell(json.narrow(slots[at].1)))?,
        );
        Ok(std::iter::once(StructOf(cells)))
    }
}
