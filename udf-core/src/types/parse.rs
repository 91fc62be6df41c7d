//! Reads Hive's spelling of a type.

use std::borrow::Cow;
use std::str::FromStr;

use super::{MAX_TYPE_DEPTH, PLAIN, SqlType};
use crate::error::bail;
use crate::{Error, Result};

impl FromStr for SqlType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text, false)
    }
}

/// Hive has no maps with `nested_keys`, but an aggregate's state and other hosts have.
pub(super) fn parse(text: &str, nested_keys: bool) -> Result<SqlType> {
    let mut parser = Parser { rest: text, nested_keys };
    let parsed = parser.ty(0).and_then(|ty| match parser.rest.trim() {
        "" => Ok(ty),
        _ => Err(parser.expected("the end")),
    });
    parsed.map_err(|error| error.context(format_args!("`{text:.80}` is not a type")))
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// A field's name as the parser reads it back.
pub(super) fn quote_name(name: &str) -> Cow<'_, str> {
    if !name.is_empty() && name.chars().all(is_word_character) {
        return name.into();
    }
    format!("`{}`", name.replace('`', "``")).into()
}

struct Parser<'a> {
    rest: &'a str,
    nested_keys: bool,
}

impl<'a> Parser<'a> {
    fn ty(&mut self, depth: usize) -> Result<SqlType> {
        if depth > MAX_TYPE_DEPTH {
            bail!("types nest at most {MAX_TYPE_DEPTH} deep");
        }
        let inner = |parser: &mut Self| parser.ty(depth + 1);
        Ok(match self.word("a type's name")?.to_ascii_lowercase().as_str() {
            "integer" => SqlType::Int,
            "decimal" | "numeric" => match self.sizes()?[..] {
                [] => SqlType::Decimal(10, 0),
                [precision] => SqlType::decimal(precision, 0)?,
                [precision, scale] => SqlType::decimal(precision, scale)?,
                _ => bail!("decimal takes a precision and a scale"),
            },
            "char" => match self.sizes().as_deref() {
                Ok(&[length]) if length > 0 => SqlType::Char(length),
                _ => bail!("char needs a length from 1 to 255"),
            },
            "varchar" => match self.sizes().as_deref() {
                Ok(&[length]) if length > 0 => SqlType::Varchar(length),
                _ => bail!("varchar needs a length from 1 to 65535"),
            },
            "array" => match <[SqlType; 1]>::try_from(self.list('<', '>', inner)?) {
                Ok([element]) => SqlType::array(element),
                Err(_) => bail!("array takes one type"),
            },
            "map" => match <[SqlType; 2]>::try_from(self.list('<', '>', inner)?) {
                Ok([key, value]) if key.is_primitive() || self.nested_keys => {
                    SqlType::map(key, value)
                }
                _ => bail!("map takes a primitive key type and a value type"),
            },
            "struct" => SqlType::Struct(self.list('<', '>', |parser| {
                let name = parser.name()?;
                parser.expect(':')?;
                Ok((name, inner(parser)?))
            })?),
            "uniontype" => SqlType::Union(self.list('<', '>', inner)?),
            word => match PLAIN.iter().find(|(_, name)| *name == word) {
                Some((ty, _)) => ty.clone(),
                None => bail!("Hive has no type `{word:.80}`"),
            },
        })
    }

    fn sizes<N: FromStr>(&mut self) -> Result<Vec<N>> {
        if !self.rest.trim_start().starts_with('(') {
            return Ok(Vec::new());
        }
        self.list('(', ')', |parser| {
            parser.word("a number")?.parse().map_err(|_| Error::new("its size is out of range"))
        })
    }

    fn list<T>(
        &mut self,
        open: char,
        close: char,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Result<String> {
        if !self.eat('`') {
            return self.word("a field's name").map(str::to_owned);
        }
        let mut name = String::new();
        loop {
            let (part, rest) =
                self.rest.split_once('`').ok_or_else(|| self.expected("a closing backtick"))?;
            name.push_str(part);
            self.rest = rest.strip_prefix('`').unwrap_or(rest);
            if self.rest.len() == rest.len() {
                return Ok(name);
            }
            name.push('`');
        }
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        let text = self.rest.trim_start();
        let (word, rest) =
            text.split_at(text.find(|c| !is_word_character(c)).unwrap_or(text.len()));
        if word.is_empty() {
            return Err(self.expected(what));
        }
        self.rest = rest;
        Ok(word)
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        match self.rest.trim() {
            "" => Error::new(format_args!("expected {what} at the end")),
            rest => Error::new(format_args!("expected {what} before `{rest:.20}`")),
        }
    }
}
