//! Reads one field of any type: each depth of nesting has its own separator.

use std::borrow::Cow;

use udfkit_core::{Column, Error, Result, SqlType};

use super::dialect::Dialect;
use super::fields::Fields;
use super::index::is_escaped;
use super::json_value::Json;
use super::value;

const ITEMS: &str = "Declare what stands between the items: COLLECTION ITEMS TERMINATED BY '|'.";

impl Fields<'_> {
    pub fn push_field(&self, out: &mut Column, ty: &SqlType, text: Option<&str>) -> Result<()> {
        let json = Json { request: self.request, fields_by_position: true };
        match text {
            Some(text) if self.is_json(ty, text) => json.push(out, ty, text.trim_end()),
            _ => self.push(out, ty, text, 1),
        }
    }

    /// Hive hands a program nested values as JSON, and Spark with separators, which JSON escapes.
    fn is_json(&self, ty: &SqlType, text: &str) -> bool {
        let Dialect { nests_as_json, separators, .. } = self.dialect;
        *nests_as_json
            && !ty.is_primitive()
            && text.starts_with(if matches!(ty, SqlType::Array(_)) { '[' } else { '{' })
            && memchr::memchr2(separators[1], separators[2], text.as_bytes()).is_none()
    }

    fn push(&self, out: &mut Column, ty: &SqlType, text: Option<&str>, depth: usize) -> Result<()> {
        let Some(text) = text.filter(|text| *text != self.dialect.null) else {
            out.push_null();
            return Ok(());
        };
        match ty {
            SqlType::Array(item) => out.push_nested(|children| {
                let mut parts = self.parts(text, depth);
                parts.try_for_each(|part| self.push(&mut children[0], item, Some(part), depth + 1))
            }),
            SqlType::Map(key, value) => {
                out.push_nested(|children| self.push_entries(children, key, value, text, depth))
            }
            SqlType::Struct(fields) => {
                let found = self.parts(text, depth).count();
                if !self.request.lenient && found != 0 && found != fields.len() {
                    let error = Error::new(format!("{found} values cannot fill {ty}"));
                    return Err(error.with_note(ITEMS));
                }
                let mut parts = self.parts(text, depth).chain(text.is_empty().then_some(""));
                out.push_nested(|children| {
                    let mut fields = children.iter_mut().zip(fields);
                    fields
                        .try_for_each(|(out, (_, ty))| self.push(out, ty, parts.next(), depth + 1))
                })
            }
            SqlType::Union(types) => {
                let (tag, value) = self.split_once(text, depth);
                let Some(tag) =
                    tag.parse::<u8>().ok().filter(|&tag| usize::from(tag) < types.len())
                else {
                    return value::push(out, ty, text, self.request);
                };
                out.push_nested(|children| {
                    children[0].push(tag as i8)?;
                    children[1..].iter_mut().zip(types).zip(0..).try_for_each(|((out, ty), i)| {
                        self.push(out, ty, value.filter(|_| i == tag), depth + 1)
                    })
                })
            }
            _ => {
                let plain = if ty.is_string() { self.unescape(text) } else { text.into() };
                let pushed = value::push(out, ty, &plain, self.request);
                pushed.map_err(|error| if depth > 1 { error.with_note(ITEMS) } else { error })
            }
        }
    }

    fn push_entries(
        &self,
        out: &mut [Column],
        key_type: &SqlType,
        value_type: &SqlType,
        text: &str,
        depth: usize,
    ) -> Result<()> {
        let mut seen = foldhash::HashSet::default();
        for entry in self.parts(text, depth) {
            let (key, value) = self.split_once(entry, depth + 1);
            let row = out[0].len();
            self.push(&mut out[0], key_type, Some(key), depth + 2)?;
            // As in Hive's reader, the first of equal keys wins.
            let identity = match key_type.is_integer() {
                true => value::integer(key).ok_or(key),
                false => Err(key),
            };
            if !value::keeps_key(&mut out[0], self.request)? || !seen.insert(identity) {
                out[0].truncate(row);
            } else {
                self.push(&mut out[1], value_type, value, depth + 2)?;
            }
        }
        Ok(())
    }

    /// Splits `text` at the separator of `depth`. Empty text has no parts.
    fn parts<'t>(&self, text: &'t str, depth: usize) -> impl Iterator<Item = &'t str> {
        let mut rest = Some(text).filter(|text| !text.is_empty());
        std::iter::from_fn(move || {
            let (part, after) = self.split_once(rest?, depth);
            rest = after;
            Some(part)
        })
    }

    fn split_once<'t>(&self, text: &'t str, depth: usize) -> (&'t str, Option<&'t str>) {
        let (bytes, separator) = (text.as_bytes(), self.dialect.separators[depth]);
        let escape = self.dialect.bare_escape();
        let found = (0..bytes.len()).find(|&at| {
            bytes[at] == separator && !escape.is_some_and(|escape| is_escaped(bytes, at, escape))
        });
        found.map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
    }

    fn unescape<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let escape = self.dialect.bare_escape().map(char::from);
        let Some(escape) = escape.filter(|&escape| text.contains(escape)) else {
            return text.into();
        };
        let mut characters = text.chars();
        let unescaped = std::iter::from_fn(|| match characters.next()? {
            character if character != escape => Some(character),
            _ => Some(match characters.next().unwrap_or(escape) {
                'n' => '\n',
                'r' => '\r',
                protected => protected,
            }),
        });
        unescaped.collect::<String>().into()
    }
}
