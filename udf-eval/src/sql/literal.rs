//! The types and values of Hive's literals.

use udfkit_core::{Decimal, Error, Result, SqlType, Value, text};

use super::ast::ExprKind;

/// The text between a string's quotes, with Hive's escapes applied.
pub(super) fn unescape(raw: &str, quote: char) -> Result<String> {
    // UTF-16, because a character may be written as two `\u` halves.
    let mut units = Vec::with_capacity(raw.len());
    let mut chars = raw.chars();
    while let Some(c) = chars.next() {
        let c = match c {
            // A doubled quote ends one string and starts the next, and the two are joined.
            _ if c == quote => continue,
            '\\' => {
                let rest = chars.as_str();
                if let Some((unit, length)) = numeric_escape(rest) {
                    units.push(unit);
                    chars = rest[length..].chars();
                    continue;
                }
                match chars.next().unwrap_or('\\') {
                    '0' => '\0',
                    'b' => '\u{8}',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'Z' => '\u{1a}',
                    // The backslash stays, for LIKE.
                    wildcard @ ('%' | '_') => {
                        units.push(u16::from(b'\\'));
                        wildcard
                    }
                    other => other,
                }
            }
            _ => c,
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).map_err(|_| Error::new("a \\u escape is half of a surrogate pair"))
}

/// Reads an escape such as `u00e9` or `101`, after its backslash: its code unit and its length.
fn numeric_escape(text: &str) -> Option<(u16, usize)> {
    let (digits, radix, length) = match text.as_bytes().first()? {
        b'u' => (text.get(1..5)?, 16, 5),
        b'0' | b'1' => (text.get(..3)?, 8, 3),
        _ => return None,
    };
    let unit = u16::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some((unit, length))
}

/// A number's digits and its suffix in upper case, which may be empty.
pub(super) fn split_number(text: &str) -> Option<(&str, String)> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let suffix = text[digits.len()..].to_ascii_uppercase();
    let known = matches!(&*suffix, "" | "Y" | "S" | "L" | "D" | "BD");
    (known && digits.parse::<f64>().is_ok()).then_some((digits, suffix))
}

pub(super) fn number(text: &str) -> Result<ExprKind> {
    let (digits, suffix) = split_number(text).ok_or_else(|| format!("{text} is not a number"))?;
    let typed = |ty, value| ExprKind::Literal(ty, Some(value));
    let int = || Some(typed(SqlType::Int, Value::Int(digits.parse().ok()?)));
    let bigint = || Some(typed(SqlType::BigInt, Value::BigInt(digits.parse().ok()?)));
    let double = || Some(typed(SqlType::Double, Value::Double(digits.parse().ok()?)));
    let (literal, wanted) = match &*suffix {
        "Y" => (digits.parse().ok().map(|n| typed(SqlType::TinyInt, Value::TinyInt(n))), "tinyint"),
        "S" => {
            (digits.parse().ok().map(|n| typed(SqlType::SmallInt, Value::SmallInt(n))), "smallint")
        }
        "L" => (bigint(), "bigint"),
        "BD" => (decimal(digits), "decimal"),
        _ if suffix == "D" || digits.contains(['e', 'E']) => (double(), "double"),
        _ => (int().or_else(bigint).or_else(|| decimal(digits)).or_else(double), "double"),
    };
    literal.ok_or_else(|| Error::new(format!("{text} does not fit a {wanted}")))
}

/// A decimal whose type has just the digits that the value needs.
fn decimal(digits: &str) -> Option<ExprKind> {
    let value = digits.parse::<Decimal>().ok()?.normalized();
    let ty = SqlType::decimal(value.precision().max(value.scale()), value.scale()).ok()?;
    Some(ExprKind::Literal(ty, Some(Value::Decimal(value))))
}

pub(super) fn date(text: &str) -> Result<ExprKind> {
    let date = text::parse_date(text).filter(|_| !text.contains(':'));
    let date = date.ok_or("a date literal must be a day that exists, written yyyy-MM-dd")?;
    Ok(ExprKind::Literal(SqlType::Date, Some(Value::Date(date))))
}

pub(super) fn timestamp(text: &str) -> Result<ExprKind> {
    let time = text::parse_timestamp(text).filter(|_| text.contains(':'));
    let time = time.ok_or(
        "a timestamp literal must be a time that exists, written yyyy-MM-dd HH:mm:ss[.fffffffff]",
    )?;
    Ok(ExprKind::Literal(SqlType::Timestamp, Some(Value::Timestamp(time.into()))))
}
