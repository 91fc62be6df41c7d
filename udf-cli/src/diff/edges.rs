//! Values of each type as Spark's SQL: those where Java and Rust tend to part, and random ones.

use fastrand::Rng;
use udfkit_core::{Error, Result, SqlType};

/// The zone whose changes of the clocks the timestamps lie around.
pub const ZONE: &str = "America/New_York";

const TEXTS: &[&str] = &[
    "Hello, World",
    "",
    " ",
    "a",
    "A",
    " a ",
    "a  b",
    "a\tb",
    "a\nb",
    "a\r\n",
    "\0",
    "\u{1f}a",
    // White space to Rust and not to Java's `trim`, and characters that are not seen.
    "\u{a0}",
    "a\u{2003}b",
    "\u{85}a",
    "\u{200b}",
    "\u{feff}a",
    // Two bytes, a combining mark, changes of case that alter the length, and two UTF-16 units.
    "é",
    "e\u{301}",
    "ß",
    "İ",
    "ı",
    "ΟΔΟΣ",
    "ǅ",
    "日本語",
    "שלום",
    "😀",
    "a😀b",
    "👩‍👩‍👧",
    "\u{fffd}",
    "\u{ffff}",
    "𐐀",
    "0",
    "-1",
    "+1",
    "007",
    "1.5",
    "1e3",
    " 1",
    "٣",
    "2147483648",
    "9223372036854775808",
    "NaN",
    "true",
    "null",
    ",",
    "a,b",
    "a,,b,",
    ",a",
    "a=1&b=",
    "a.b",
    "a|b",
    "a-b_c",
    "'",
    "\"",
    "\\",
    "%",
    "%zz",
    "$1",
    ".*",
    "[",
    "2024-02-29",
    "2023-02-29",
    "2024-11-03 01:30:00",
    "https://example.com/a%20b?c=d#e",
    "{\"a\":[1,null]}",
];
const DOUBLES: &[&str] = &[
    "1.5",
    "0",
    "-0.0",
    "1",
    "-1",
    "0.5",
    "-0.5",
    "2.5",
    "-2.5",
    "0.1",
    "1.005",
    "0.49999999999999994",
    "1e-4",
    "1e7",
    "2147483648",
    "9007199254740993",
    "1e19",
    "NaN",
    "Infinity",
    "-Infinity",
];
const DATES: &[&str] = &[
    "2024-06-15",
    "1970-01-01",
    "1969-12-31",
    "2024-02-29",
    "2023-01-31",
    "1900-02-28",
    "2021-01-03",
    "2024-12-30",
    "2024-03-10",
    "2024-11-03",
    "1582-10-15",
    "1582-10-04",
    "0001-01-01",
    "9999-12-31",
];
const TIMESTAMPS: &[&str] = &[
    "2024-06-15 12:34:56",
    "1970-01-01 00:00:00Z",
    "1969-12-31 23:59:59.999999Z",
    "2024-02-29 23:59:59.999999",
    // Both passes through the repeated hour, and both sides of the skipped one.
    "2024-11-03 01:30:00-04:00",
    "2024-11-03 01:30:00-05:00",
    "2024-03-10 01:59:59-05:00",
    "2024-03-10 03:00:00-04:00",
    "2024-01-01 00:00:00",
    "2024-12-31 23:30:00",
    "2024-06-15 12:00:00.0005",
    "2038-01-19 03:14:08Z",
    "1883-01-01 00:00:00",
    "1582-10-04 12:00:00",
    "0001-01-02 00:00:00",
    "9999-12-30 23:59:59.999999",
];

/// The edge values of a type. The first is an ordinary one, and the last is NULL.
pub fn edges(ty: &SqlType) -> Result<Vec<String>> {
    let cast_all = |texts: &[&str]| texts.iter().map(|text| cast(text, ty)).collect::<Vec<_>>();
    let mut values = match ty {
        SqlType::Void => Vec::new(),
        SqlType::Boolean => cast_all(&["true", "false"]),
        SqlType::TinyInt | SqlType::SmallInt | SqlType::Int | SqlType::BigInt => {
            let most = largest(ty);
            let near = [
                3,
                0,
                1,
                -1,
                2,
                -2,
                -7,
                10,
                127,
                128,
                255,
                256,
                65_536,
                1 << 31,
                1 << 32,
                (1 << 53) + 1,
            ];
            let all = near.into_iter().filter(|&n| n < most).chain([most, -most, -most - 1]);
            all.map(|n| cast(&n.to_string(), ty)).collect()
        }
        SqlType::Float => {
            cast_all(&[DOUBLES, &["3.4028235e38", "-3.4028235e38", "1.4e-45"]].concat())
        }
        SqlType::Double => cast_all(
            &[DOUBLES, &["1.7976931348623157e308", "-1.7976931348623157e308", "4.9e-324"]].concat(),
        ),
        &SqlType::Decimal(precision, scale) => {
            let most = "9".repeat(precision.into());
            let halves = ["15", "25", "5"]
                .map(|digits| digits.to_owned() + &"0".repeat(scale.max(1) as usize - 1));
            let digits = halves.iter().map(String::as_str).chain(["0", "1", "5", &most]);
            let fitting = digits.filter(|digits| digits.len() <= most.len());
            fitting
                .flat_map(|digits| {
                    ["", "-"].map(|sign| cast(&format!("{sign}{digits}E-{scale}"), ty))
                })
                .collect()
        }
        SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => TEXTS
            .iter()
            .copied()
            .chain([&*"long é ".repeat(150)])
            .map(|text| string(text, ty))
            .collect(),
        SqlType::Binary => {
            let all: [&[u8]; 7] =
                [b"abc", b"", b"\0", b"\x7f", b"\x80", b"\xff\xfe\0", b"\xf0\x9f\x98"];
            all.map(binary).into()
        }
        SqlType::Date => cast_all(DATES),
        SqlType::Timestamp => cast_all(TIMESTAMPS),
        SqlType::Array(item) => {
            let items = edges(item)?;
            let (first, last) = (&items[0], &items[items.len() - 1]);
            let few = items[..items.len().min(3)].join(", ");
            let lists =
                [few, String::new(), format!("{first}, {first}"), format!("{first}, {last}")];
            lists.iter().chain(&items).map(|items| format!("array({items})")).collect()
        }
        SqlType::Map(key, value) => {
            let entries = one_at_a_time(&[edges(key)?, edges(value)?]);
            let entries = entries
                .iter()
                .filter(|entry| entry[0] != null(key))
                .map(|entry| format!("map({})", entry.join(", ")));
            entries.chain([format!("CAST(map() AS {})", type_name(ty))]).collect()
        }
        SqlType::Struct(fields) => {
            let parts = fields.iter().map(|(_, ty)| edges(ty)).collect::<Result<Vec<_>>>()?;
            one_at_a_time(&parts).iter().map(|values| structure(fields, values)).collect()
        }
        SqlType::Union(_) => return Err(Error::new("Spark has no uniontype")),
    };
    values.push(null(ty));
    Ok(values)
}

/// Each value of each part, beside the first value of every other part.
pub fn one_at_a_time(parts: &[Vec<String>]) -> Vec<Vec<String>> {
    let ordinary: Vec<_> = parts.iter().map(|values| values[0].clone()).collect();
    let mut rows = vec![ordinary.clone()];
    for (position, values) in parts.iter().enumerate() {
        for value in &values[1..] {
            let mut row = ordinary.clone();
            row[position].clone_from(value);
            rows.push(row);
        }
    }
    rows
}

/// A random value that is not NULL, though its parts may be.
pub fn random(ty: &SqlType, rng: &mut Rng) -> String {
    let part =
        |ty: &SqlType, rng: &mut Rng| if rng.u8(..10) == 0 { null(ty) } else { random(ty, rng) };
    let day =
        |rng: &mut Rng| format!("{}-{}-{}", rng.u32(1950..2050), rng.u32(1..=12), rng.u32(1..=28));
    match ty {
        SqlType::Void | SqlType::Union(_) => null(ty),
        SqlType::Boolean => rng.bool().to_string(),
        SqlType::TinyInt | SqlType::SmallInt | SqlType::Int | SqlType::BigInt => {
            let most =
                if rng.bool() { 20 } else { largest(ty) >> rng.u32(..largest(ty).count_ones()) };
            cast(&rng.i64(-most..=most).to_string(), ty)
        }
        SqlType::Float | SqlType::Double => {
            cast(&format!("{}e{}", rng.i32(-99_999..=99_999), rng.i32(-6..=2)), ty)
        }
        &SqlType::Decimal(precision, scale) => {
            let digits: String = (0..rng.u8(1..=precision)).map(|_| rng.digit(10)).collect();
            cast(&format!("{}{digits}E-{scale}", if rng.bool() { "-" } else { "" }), ty)
        }
        SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => {
            let mut text = String::new();
            for _ in 0..rng.u8(1..=12) {
                match rng.u8(..12) {
                    0 => text += TEXTS[rng.usize(..TEXTS.len())],
                    1 => text.push(' '),
                    _ => text.push(rng.alphanumeric()),
                }
            }
            string(&text, ty)
        }
        SqlType::Binary => binary(&(0..rng.u8(..20)).map(|_| rng.u8(..)).collect::<Vec<_>>()),
        SqlType::Date => cast(&day(rng), ty),
        SqlType::Timestamp => {
            let time = format!(
                "{}:{}:{}.{:06}",
                rng.u8(..24),
                rng.u8(..60),
                rng.u8(..60),
                rng.u32(..1_000_000)
            );
            cast(&format!("{} {time}", day(rng)), ty)
        }
        SqlType::Array(item) => {
            format!(
                "array({})",
                (0..rng.u8(1..=5)).map(|_| part(item, rng)).collect::<Vec<_>>().join(", ")
            )
        }
        SqlType::Map(key, value) => {
            // Keys that are spelt differently may still be equal, and Spark refuses those.
            let keys: Vec<_> = (0..rng.u8(1..=4)).map(|_| random(key, rng)).collect();
            let values: Vec<_> = keys.iter().map(|_| part(value, rng)).collect();
            let keys = format!("array_distinct(array({}))", keys.join(", "));
            format!("map_from_arrays({keys}, slice(array({}), 1, size({keys})))", values.join(", "))
        }
        SqlType::Struct(fields) => {
            structure(fields, &fields.iter().map(|(_, ty)| part(ty, rng)).collect::<Vec<_>>())
        }
    }
}

fn largest(ty: &SqlType) -> i64 {
    match ty {
        SqlType::TinyInt => i8::MAX.into(),
        SqlType::SmallInt => i16::MAX.into(),
        SqlType::Int => i32::MAX.into(),
        _ => i64::MAX,
    }
}

/// Unlike Hive, Spark takes a keyword or a name that starts with `_` or `$` only in quotes.
fn type_name(ty: &SqlType) -> String {
    match ty {
        SqlType::Char(_) | SqlType::Varchar(_) => "string".into(),
        SqlType::Array(item) => format!("array<{}>", type_name(item)),
        SqlType::Map(key, value) => format!("map<{},{}>", type_name(key), type_name(value)),
        SqlType::Struct(fields) => {
            let fields = fields
                .iter()
                .map(|(name, ty)| format!("{}:{}", crate::tokens::quote_name(name), type_name(ty)));
            format!("struct<{}>", fields.collect::<Vec<_>>().join(","))
        }
        _ => ty.to_string(),
    }
}

fn null(ty: &SqlType) -> String {
    format!("CAST(NULL AS {})", type_name(ty))
}

fn cast(text: &str, ty: &SqlType) -> String {
    format!("CAST('{text}' AS {ty})")
}

/// As bytes, which mean the same under each of Spark's settings for escapes.
fn string(text: &str, ty: &SqlType) -> String {
    let most = match *ty {
        SqlType::Char(length) => length.into(),
        SqlType::Varchar(length) => length.into(),
        _ => usize::MAX,
    };
    format!("string({})", binary(text.chars().take(most).collect::<String>().as_bytes()))
}

fn binary(bytes: &[u8]) -> String {
    format!("X'{}'", bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>())
}

fn structure(fields: &[(String, SqlType)], values: &[String]) -> String {
    let named = fields
        .iter()
        .zip(values)
        .map(|((name, _), value)| format!("{}, {value}", string(name, &SqlType::String)));
    format!("named_struct({})", named.collect::<Vec<_>>().join(", "))
}
