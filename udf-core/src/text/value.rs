//! Values of any type, as Hive's command line prints them.

use std::fmt::{self, Write};

use super::{write_date, write_double, write_float, write_timestamp};
use crate::{Any, AnyType, SqlType, Value, View};

/// Appends one cell as Hive's command line prints it: `NULL`, decimals and chars padded to their
/// type, binary as text, and nested values as [`write_json`] has them.
///
/// ```
/// use udfkit::{SqlType, Value, text::write_value};
///
/// let mut out = String::new();
/// write_value(Some(Value::Double(1e7).as_any()), &SqlType::Double, &mut out);
/// assert_eq!(out, "1.0E7");
/// ```
pub fn write_value(value: Option<AnyType>, ty: &SqlType, out: &mut String) {
    match value {
        None => out.push_str("NULL"),
        Some(value) => write_plain(&value.view(), ty, out).expect("a String takes any text"),
    }
}

/// Appends a value as Hive prints the inside of a nested one. It is nearly JSON: map keys keep
/// their type (`{1:"a"}`), and binary is bare.
///
/// ```
/// use udfkit::{SqlType, Value, text::write_json};
///
/// let list = Value::Array(vec![Some(Value::String("a".into())), None]);
/// let mut out = String::new();
/// write_json(Some(list.as_any()), &SqlType::array(SqlType::String), &mut out);
/// assert_eq!(out, r#"["a",null]"#);
/// ```
pub fn write_json(value: Option<AnyType>, ty: &SqlType, out: &mut String) {
    write_inner(value, ty, out).expect("a String takes any text");
}

fn write_plain(value: &View, ty: &SqlType, out: &mut String) -> fmt::Result {
    let mut integer = itoa::Buffer::new();
    match (*value, ty) {
        (View::Boolean(value), _) => out.write_str(if value { "true" } else { "false" }),
        (View::TinyInt(value), _) => out.write_str(integer.format(value)),
        (View::SmallInt(value), _) => out.write_str(integer.format(value)),
        (View::Int(value), _) => out.write_str(integer.format(value)),
        (View::BigInt(value), _) => out.write_str(integer.format(value)),
        (View::Float(value), _) => write_float(value, out),
        (View::Double(value), _) => write_double(value, out),
        (View::Decimal(value), &SqlType::Decimal(precision, scale)) => {
            write!(out, "{}", value.fit(precision, scale).unwrap_or(value))
        }
        (View::Decimal(value), _) => write!(out, "{value}"),
        (View::String(text), _) => {
            out.push_str(text);
            pad(text, ty, out)
        }
        (View::Binary(bytes), _) => out.write_str(&String::from_utf8_lossy(bytes)),
        (View::Date(date), _) => write_date(date, out),
        (View::Timestamp(timestamp), _) => write_timestamp(timestamp, out),
        (View::Array(items), _) => write_list(['[', ']'], items.iter(), out, |item, out| {
            write_inner(item, part(ty, 0), out)
        }),
        (View::Map(keys, values), _) => {
            write_list(['{', '}'], keys.iter().zip(values.iter()), out, |(key, value), out| {
                write_inner(key, part(ty, 0), out)?;
                out.push(':');
                write_inner(value, part(ty, 1), out)
            })
        }
        (View::Struct(fields), _) => {
            write_list(['{', '}'], fields.iter().enumerate(), out, |(position, field), out| {
                write_name(fields.name(position), out)?;
                out.push(':');
                write_inner(field, part(ty, position), out)
            })
        }
        (View::Union(tag, value), _) => {
            write!(out, "{{{tag}:")?;
            write_inner(value, part(ty, tag.into()), out)?;
            out.write_char('}')
        }
    }
}

/// Hive prints a field's name in lower case, however its type spells it.
/// Few names need a change of case or an escape.
#[inline]
fn write_name(name: &str, out: &mut String) -> fmt::Result {
    if name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
        out.push('"');
        out.push_str(name);
        return out.write_char('"');
    }
    write_quoted(&name.to_lowercase(), &SqlType::String, out)
}

fn write_inner(value: Option<AnyType>, ty: &SqlType, out: &mut String) -> fmt::Result {
    let Some(value) = value else {
        return out.write_str("null");
    };
    let value = &value.view();
    match *value {
        View::String(text) => write_quoted(text, ty, out),
        View::Decimal(value) => write!(out, "{}", value.normalized()),
        View::Date(_) | View::Timestamp(_) => {
            out.push('"');
            write_plain(value, ty, out)?;
            out.write_char('"')
        }
        _ => write_plain(value, ty, out),
    }
}

/// The type of a nested value's part. Void, which adds no padding, where `ty` does not say.
fn part(ty: &SqlType, position: usize) -> &SqlType {
    match ty {
        SqlType::Array(item) => Some(&**item),
        SqlType::Map(key, value) => Some(&**if position == 0 { key } else { value }),
        SqlType::Struct(fields) => fields.get(position).map(|(_, ty)| ty),
        SqlType::Union(alternatives) => alternatives.get(position),
        _ => None,
    }
    .unwrap_or(&SqlType::Void)
}

fn write_list<T>(
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    out: &mut String,
    write_item: impl Fn(T, &mut String) -> fmt::Result,
) -> fmt::Result {
    out.push(open);
    for (position, item) in items.enumerate() {
        if position > 0 {
            out.push(',');
        }
        write_item(item, out)?;
    }
    out.write_char(close)
}

fn write_quoted(text: &str, ty: &SqlType, out: &mut String) -> fmt::Result {
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            mark @ (b'"' | b'\\') => out.extend(['\\', mark.into()]),
            0x08 => out.push_str("\\b"),
            0x0c => out.push_str("\\f"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            control => write!(out, "\\u{control:04x}")?,
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    pad(text, ty, out)?;
    out.write_char('"')
}

/// Pads a char(n) with spaces, which columns do not store.
fn pad(text: &str, ty: &SqlType, out: &mut String) -> fmt::Result {
    let &SqlType::Char(length) = ty else {
        return Ok(());
    };
    write!(out, "{:1$}", "", usize::from(length).saturating_sub(text.chars().count()))
}

/// Hive's text of the value.
impl<const N: usize> fmt::Display for Any<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_value(Some(self.cast()), &SqlType::Void, &mut text);
        f.pad(&text)
    }
}

/// Hive's text of the value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_any(), f)
    }
}
