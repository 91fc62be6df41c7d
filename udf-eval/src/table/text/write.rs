//! Writes values as delimited text, the way `nested` reads them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use udfkit_core::{AnyType, Column, Error, Result, SqlType, View, text};

use super::advice::AS_HEX;
use super::dialect::Dialect;
use super::lines::is_line_end;

/// A line for each row of `batch`, whose columns have these names and types.
pub(in crate::table) fn write_lines(
    batch: &[Column],
    columns: &[(String, SqlType)],
    dialect: &Dialect,
    lenient: bool,
) -> Result<String> {
    let mut writer = FieldWriter { dialect, lenient, out: String::new() };
    for row in 0..batch.first().map_or(0, Column::len) {
        writer.parts(batch.iter().zip(columns), 0, |writer, (column, (name, ty))| {
            let written = writer.value(column.get(row), ty, 1);
            written.map_err(|error| error.context(format!("column `{name}`")))
        })?;
        writer.out.push('\n');
    }
    Ok(writer.out)
}

struct FieldWriter<'a> {
    dialect: &'a Dialect,
    lenient: bool,
    out: String,
}

impl FieldWriter<'_> {
    /// Writes a value, around which the first `depth` separators are in use.
    fn value(&mut self, value: Option<AnyType>, ty: &SqlType, depth: usize) -> Result<()> {
        let Some(value) = value else {
            self.out.push_str(&self.dialect.null);
            return Ok(());
        };
        let start = self.out.len();
        self.present_value(value, ty, depth)?;
        let (text, null) = (&self.out[start..], &self.dialect.null);
        let reads_as = match value.view() {
            _ if self.lenient => return Ok(()),
            _ if text == null && !null.is_empty() => "NULL",
            View::Array(items) if text.is_empty() && !items.is_empty() => "an empty array",
            _ => return Ok(()),
        };
        Err(Error::new(format!("a value would read as {reads_as}")).with_note(AS_HEX))
    }

    fn present_value(&mut self, value: AnyType, ty: &SqlType, depth: usize) -> Result<()> {
        let (start, as_parts) = (self.out.len(), !self.dialect.nests_as_json);
        match (value.view(), ty) {
            (View::Array(items), SqlType::Array(item)) if as_parts => {
                self.parts(items.iter(), depth, |writer, value| {
                    writer.value(value, item, depth + 1)
                })
            }
            (View::Map(keys, values), SqlType::Map(key_type, value_type)) if as_parts => self
                .parts(keys.iter().zip(values.iter()), depth, |writer, (key, value)| {
                    let entry = [(key, key_type), (value, value_type)].into_iter();
                    writer.parts(entry, depth + 1, |writer, (part, ty)| {
                        writer.value(part, ty, depth + 2)
                    })
                }),
            (View::Struct(values), SqlType::Struct(fields)) if as_parts => {
                let fields = values.iter().zip(fields);
                self.parts(fields, depth, |writer, (value, (_, ty))| {
                    writer.value(value, ty, depth + 1)
                })
            }
            (View::Union(tag, value), SqlType::Union(types)) if as_parts => {
                self.out += &format!("{tag}{}", char::from(self.dialect.separators[depth]));
                self.value(value, &types[usize::from(tag)], depth + 1)
            }
            (View::Binary(bytes), _) => {
                STANDARD.encode_string(bytes, &mut self.out);
                self.protect(start, depth)
            }
            _ => {
                text::write_value(Some(value), ty, &mut self.out);
                self.protect(start, depth)
            }
        }
    }

    fn parts<T>(
        &mut self,
        parts: impl Iterator<Item = T>,
        depth: usize,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        for (index, part) in parts.enumerate() {
            if index > 0 {
                self.out.push(self.dialect.separators[depth].into());
            }
            write(self, part)?;
        }
        Ok(())
    }

    /// Escapes the text from `start` on. Without an escape, Hive would shift the columns.
    fn protect(&mut self, start: usize, depth: usize) -> Result<()> {
        let Dialect { separators, escape, .. } = self.dialect;
        let is_special = |byte| {
            is_line_end(byte) || separators[..depth].contains(&byte) || Some(byte) == *escape
        };
        if !self.out[start..].bytes().any(is_special) || self.lenient && escape.is_none() {
            return Ok(());
        }
        let Some(escape) = escape.map(char::from) else {
            let error = Error::new("a value holds a separator or a line end, which would split it");
            return Err(error.with_note(AS_HEX));
        };
        for character in self.out.split_off(start).chars() {
            match character {
                '\n' => self.out.extend([escape, 'n']),
                '\r' => self.out.extend([escape, 'r']),
                _ if u8::try_from(character).is_ok_and(is_special) => {
                    self.out.extend([escape, character])
                }
                _ => self.out.push(character),
            }
        }
        Ok(())
    }
}
