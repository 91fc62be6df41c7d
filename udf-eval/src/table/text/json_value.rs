//! Reads a value from its JSON text, or from the near-JSON with bare keys that Hive hands a program.
//!
//! Values stay slices of the text until their type is known. So a decimal keeps every digit, and
//! what no column reads is never decoded.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;
use udfkit_core::{Column, Error, Result, SqlType};

use super::quoted::Quoting;
use super::value;
use crate::table::scan::Request;

const STRINGS: Quoting = Quoting { separator: b',', quote: b'"', escape: Some(b'\\') };

pub(super) struct Json<'a> {
    pub request: &'a Request,
    /// Whether an object holds all the fields of its struct in order, whatever their names.
    pub fields_by_position: bool,
}

impl Json<'_> {
    pub fn push(&self, out: &mut Column, ty: &SqlType, json: &str) -> Result<()> {
        let misfit = |found| {
            Error::new(format!("{found} cannot be read as {ty}")).with_note(
                "Declare an array as ARRAY, an object as STRUCT or MAP, or either as STRING.",
            )
        };
        let error = match (json.as_bytes(), ty) {
            (b"null", _) => {
                out.push_null();
                return Ok(());
            }
            ([b'[', ..], SqlType::Array(_))
            | ([b'{', ..], SqlType::Map(..) | SqlType::Struct(_) | SqlType::Union(_)) => {
                return out.push_nested(|children| self.push_parts(children, ty, json));
            }
            ([b'[', ..], _) if !ty.is_string() => misfit("an array"),
            ([b'{', ..], _) if !ty.is_string() => misfit("an object"),
            _ if !ty.is_primitive() => misfit("a single value"),
            _ => match unquote(json) {
                Some(text) => return value::push(out, ty, &text, self.request),
                None => Error::new("the string has a broken escape, such as half a surrogate pair"),
            },
        };
        value::refuse(out, || error, self.request)
    }

    fn push_parts(&self, out: &mut [Column], ty: &SqlType, json: &str) -> Result<()> {
        match ty {
            SqlType::Array(item) => {
                parts(json)?.into_iter().try_for_each(|part| self.push(&mut out[0], item, part))
            }
            SqlType::Map(key_type, value_type) => {
                let entries = parts(json)?;
                let entries = entries.chunks(2).map(|entry| (unquote(entry[0]), entry));
                for entry in entries.collect::<IndexMap<_, _>>().into_values() {
                    self.push(&mut out[0], key_type, entry[0])?;
                    if value::keeps_key(&mut out[0], self.request)? {
                        self.push(&mut out[1], value_type, entry[1])?;
                    }
                }
                Ok(())
            }
            SqlType::Struct(fields) if !self.fields_by_position => {
                let members = Members::of(json)?;
                let mut fields = out.iter_mut().zip(fields);
                fields.try_for_each(|(out, (name, ty))| self.push(out, ty, members.get(name)))
            }
            SqlType::Struct(fields) => {
                let parts = Some(parts(json)?).filter(|parts| parts.len() == 2 * fields.len());
                let values = parts.ok_or_else(malformed)?.into_iter().skip(1).step_by(2);
                let mut fields = out.iter_mut().zip(fields).zip(values);
                fields.try_for_each(|((out, (_, ty)), json)| self.push(out, ty, json))
            }
            _ => {
                let [tag, json] = parts(json)?[..] else { return Err(malformed()) };
                let types = ty.parts();
                let tag = unquote(tag).and_then(|tag| tag.parse::<usize>().ok());
                let tag = tag.filter(|&tag| tag < types.len()).ok_or_else(malformed)?;
                out[0].push(tag as i8)?;
                out[1..].iter_mut().zip(types).enumerate().try_for_each(|(index, (out, ty))| {
                    self.push(out, ty, if index == tag { json } else { "null" })
                })
            }
        }
    }
}

/// An object's values by key. A key in a name's own case beats one in another.
pub(super) struct Members<'a>(HashMap<Cow<'a, str>, &'a str>);

impl<'a> Members<'a> {
    pub fn of(object: &'a str) -> Result<Self> {
        let parts = parts(object)?;
        let mut members = HashMap::with_capacity(parts.len() / 2);
        for (key, json) in parts.chunks(2).filter_map(|pair| Some((unquote(pair[0])?, pair[1]))) {
            if key.contains(char::is_uppercase) {
                members.entry(key.to_lowercase().into()).or_insert(json);
            }
            members.insert(key, json);
        }
        Ok(Self(members))
    }

    pub fn get(&self, name: &str) -> &'a str {
        self.0.get(name).or_else(|| self.0.get(&*name.to_lowercase())).unwrap_or(&"null")
    }
}

/// The items of an array, or the keys and values of an object in turn.
pub(super) fn parts(json: &str) -> Result<Vec<&str>> {
    let (bytes, is_object) = (json.as_bytes(), json.starts_with('{'));
    let (mut parts, mut depth, mut start, mut at) = (Vec::with_capacity(16), 0, 1, 1);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => at = STRINGS.close(bytes, at).ok_or_else(malformed)?,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth > 0 => depth -= 1,
            b',' | b':' | b']' | b'}' if depth == 0 => {
                let part = json[start..at - 1].trim_ascii();
                let is_key = is_object && parts.len() % 2 == 0;
                let is_last = byte == if is_object { b'}' } else { b']' } && at == bytes.len();
                if is_last && part.is_empty() && parts.is_empty() {
                    return Ok(parts);
                } else if part.is_empty() || is_key != (byte == b':') {
                    break;
                }
                parts.push(part);
                match byte {
                    b',' | b':' => start = at,
                    _ if is_last => return Ok(parts),
                    _ => break,
                }
            }
            _ => {}
        }
    }
    Err(malformed())
}

/// The text of a string, or any other value as it is written.
pub(super) fn unquote(json: &str) -> Option<Cow<'_, str>> {
    match json.strip_prefix('"') {
        Some(rest) if rest.contains('\\') => serde_json::from_str(json).map(Cow::Owned).ok(),
        Some(rest) => rest.strip_suffix('"').map(Cow::Borrowed),
        None => Some(json.into()),
    }
}

fn malformed() -> Error {
    Error::new("the field is not JSON of the column's type")
}
