//! `json_read`, which reads a document as a value of a named type.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use udfkit::prelude::*;
use udfkit::text::{parse_date, parse_decimal, parse_double, parse_timestamp};

use super::print::cell;
use super::reader::{Fault, Reader, Walk};
use super::string::{Quoted, unescape};

struct JsonRead(SqlType);

/// A JSON document as a value of the type that a constant names.
///
/// Keys match a struct's fields in any case, and an absent one gives NULL. So does a value that does
/// not convert to its type. Bad JSON, an unknown key and a wrong kind of nesting are errors.
///
/// ```sql
/// SELECT json_read('{"ID": 7, "tags": ["a"]}', 'struct<id:int,tags:array<string>,ok:boolean>');
/// -- {"id":7,"tags":["a"],"ok":null}
/// ```
#[udf]
impl JsonRead {
    fn return_type(call: &Call) -> Result<SqlType> {
        let ty = call.constant::<&str>(1)?.parse().map_err(|error| format!("{error}"))?;
        require_readable(&ty).map(|()| ty)
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.result_type().clone()))
    }

    fn evaluate(&self, json: Str, _type: &str) -> Result<Option<Value>> {
        if json.trim().is_empty() {
            return Ok(None);
        }
        let mut misfit = None;
        let value = read_value(&mut Reader::new(json), &self.0, &mut misfit);
        value.map_err(|_| misfit.unwrap_or_else(|| "the text is not well-formed JSON".into()))
    }
}

fn require_readable(ty: &SqlType) -> Result<()> {
    match ty {
        SqlType::Array(element) => require_readable(element),
        SqlType::Map(key, value) if key.is_primitive() => require_readable(value),
        SqlType::Struct(fields) => fields.iter().try_for_each(|(_, ty)| require_readable(ty)),
        _ if ty.is_primitive() => Ok(()),
        _ => Err(format!("JSON has no form for {ty}").into()),
    }
}

/// It goes no deeper than the type does. Where good JSON does not fit the type, `misfit` says how.
fn read_value(
    reader: &mut Reader,
    ty: &SqlType,
    misfit: &mut Option<Error>,
) -> Walk<Option<Value>> {
    Ok(match (reader.peek(), ty) {
        (b'n', _) => reader.skip().map(|()| None)?,
        (b'[', SqlType::Array(element)) => {
            let mut elements = Vec::new();
            reader.elements(|reader| {
                read_value(reader, element, misfit).map(|value| elements.push(value))
            })?;
            Some(Value::Array(elements))
        }
        (b'{', SqlType::Map(key_type, value_type)) => {
            let mut entries = Vec::new();
            reader.members(|reader, key| {
                let Some(key) = key_text(key).and_then(|key| convert(key, key_type)) else {
                    return refuse(misfit, format_args!("a key is no {key_type}"));
                };
                read_value(reader, value_type, misfit).map(|value| entries.push((key, value)))
            })?;
            Some(Value::Map(entries))
        }
        (b'{', SqlType::Struct(fields)) => {
            // Fields are written by position, so they need no names.
            let mut values = vec![(String::new(), None); fields.len()];
            reader.members(|reader, key| {
                let key = key_text(key).unwrap_or_default();
                let Some(at) = fields.iter().position(|(name, _)| name.eq_ignore_ascii_case(&key))
                else {
                    return refuse(misfit, format_args!("an object has a key that {ty} lacks"));
                };
                read_value(reader, &fields[at].1, misfit).map(|value| values[at].1 = value)
            })?;
            Some(Value::Struct(values))
        }
        (first, _) if ty.is_primitive() && !matches!(first, b'[' | b'{') => {
            let json = reader.value()?;
            let is_text = first == b'"' || ty.is_string();
            let text = if is_text { cell(json.into()) } else { Some(json.into()) };
            text.and_then(|text| convert(text, ty))
        }
        (first, _) => {
            reader.skip()?;
            let found = match first {
                b'[' => "an array",
                b'{' => "an object",
                _ => "a plain value",
            };
            return refuse(misfit, format_args!("the JSON has {found} in the place of {ty}"));
        }
    })
}

fn refuse<T>(misfit: &mut Option<Error>, cause: std::fmt::Arguments) -> Walk<T> {
    *misfit = Some(Error::new(cause));
    Err(Fault::Malformed)
}

fn key_text(key: Quoted<'_>) -> Option<Cow<'_, str>> {
    let inside = str::from_utf8(key.inside).ok()?;
    if !key.has_escapes {
        return Some(inside.into());
    }
    let mut text = String::new();
    unescape(inside, |piece| text.write_str(piece.unwrap_or("?"))).ok()?;
    Some(text.into())
}

fn convert(text: Cow<str>, ty: &SqlType) -> Option<Value> {
    let real = || match &*text {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => parse_double(&text),
    };
    let whole = || {
        let cut = || real().filter(|real| real.abs() < i64::MAX as f64).map(|real| real as i64);
        text.parse().ok().or_else(cut)
    };
    Some(match *ty {
        SqlType::Boolean => (real()? != 0.0).into(),
        SqlType::TinyInt => i8::try_from(whole()?).ok()?.into(),
        SqlType::SmallInt => i16::try_from(whole()?).ok()?.into(),
        SqlType::Int => i32::try_from(whole()?).ok()?.into(),
        SqlType::BigInt => Value::BigInt(whole()?),
        SqlType::Float => (real()? as f32).into(),
        SqlType::Double => Value::Double(real()?),
        SqlType::Decimal(precision, scale) => parse_decimal(&text)?.fit(precision, scale)?.into(),
        SqlType::Date => parse_date(&text)?.into(),
        SqlType::Timestamp => {
            parse_timestamp(&text.trim_end_matches('Z').replacen('T', " ", 1))?.into()
        }
        SqlType::Binary => Value::Binary(STANDARD.decode(&*text).ok()?),
        SqlType::Void => return None,
        _ => text.into_owned().into(),
    })
}
