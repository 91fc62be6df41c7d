//! Reads the near-JSON in which Hive hands nested values to a program: keys may be bare numbers,
//! and a struct has all its fields, in order.

use udfkit_core::{Column, Error, Result, SqlType};

use super::{advice, value};

pub(super) fn push(out: &mut Column, ty: &SqlType, text: &str) -> Result<()> {
    let mut cursor = JsonCursor { rest: text };
    cursor.value(out, ty)?;
    if cursor.rest.trim_start().is_empty() { Ok(()) } else { Err(malformed()) }
}

struct JsonCursor<'a> {
    rest: &'a str,
}

impl JsonCursor<'_> {
    fn value(&mut self, out: &mut Column, ty: &SqlType) -> Result<()> {
        if self.eat("null") {
            out.push_null();
            return Ok(());
        }
        match ty {
            SqlType::Array(item) => out
                .push_nested(|children| self.list("[", "]", |at| at.value(&mut children[0], item))),
            SqlType::Map(key, value) => out.push_nested(|children| {
                self.list("{", "}", |at| {
                    at.value(&mut children[0], key)?;
                    at.expect(":")?;
                    at.value(&mut children[1], value)
                })
            }),
            SqlType::Struct(fields) => out.push_nested(|children| {
                let mut fields = children.iter_mut().zip(fields);
                self.list("{", "}", |at| {
                    let (out, (_, ty)) = fields.next().ok_or_else(malformed)?;
                    at.token()?;
                    at.expect(":")?;
                    at.value(out, ty)
                })?;
                fields.next().map_or(Ok(()), |_| Err(malformed()))
            }),
            SqlType::Union(types) => out.push_nested(|children| {
                self.expect("{")?;
                let tag = self.token()?.parse::<u8>().ok().map(usize::from);
                let tag = tag.filter(|&tag| tag < types.len()).ok_or_else(malformed)?;
                self.expect(":")?;
                children[0].push(tag as i8)?;
                for (index, (out, ty)) in children[1..].iter_mut().zip(types).enumerate() {
                    if index == tag { self.value(out, ty)? } else { out.push_null() }
                }
                self.expect("}")
            }),
            _ => {
                let token = self.token()?;
                match value::push(out, ty, &token, false)? {
                    true => Ok(()),
                    false => Err(advice::for_value(ty, &token, None, false)),
                }
            }
        }
    }

    fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
    }

    fn token(&mut self) -> Result<String> {
        let text = self.rest.trim_start();
        let (token, length) = if text.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(text).into_iter();
            (strings.next().and_then(|string| string.ok()), strings.byte_offset())
        } else {
            let length = text.find([',', ':', '[', ']', '{', '}']).unwrap_or(text.len());
            ((length > 0).then(|| text[..length].trim_end().to_owned()), length)
        };
        let token = token.ok_or_else(malformed)?;
        self.rest = &text[length..];
        Ok(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.trim_start().strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(malformed()) }
    }
}

fn malformed() -> Error {
    Error::new("the field is not JSON of the column's type")
}
