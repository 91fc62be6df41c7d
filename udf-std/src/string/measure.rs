//! Lengths, and characters as numbers.

use udfkit::prelude::*;

struct Length;

/// The number of characters in a string, or of bytes in a binary.
///
/// ```sql
/// SELECT length('héllo');
/// -- 5
/// ```
#[udf]
impl Length {
    fn evaluate(text: Str) -> i32 {
        text.char_count() as i32
    }

    fn evaluate(data: &[u8]) -> i32 {
        data.len() as i32
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        ascii_lengths(&batch.columns[0])
    }
}

struct CharacterLength;

/// The number of characters in a string, or in a binary that holds UTF-8.
///
/// ```sql
/// SELECT character_length('héllo');
/// -- 5
/// ```
#[udf(aliases = ["char_length"])]
impl CharacterLength {
    fn evaluate(text: Str) -> i32 {
        text.char_count() as i32
    }

    fn evaluate(data: &[u8]) -> i32 {
        data.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as i32
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        ascii_lengths(&batch.columns[0])
    }
}

fn ascii_lengths(column: &Column) -> Option<Column> {
    column.is_ascii().then(|| column.byte_lengths())?
}

struct OctetLength;

/// The number of bytes in a string or a binary.
///
/// ```sql
/// SELECT octet_length('héllo');
/// -- 6
/// ```
#[udf(T = [&str, &[u8]])]
impl OctetLength {
    fn evaluate<T: AsRef<[u8]>>(data: T) -> i32 {
        data.as_ref().len() as i32
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        batch.columns[0].byte_lengths()
    }
}

/// The first byte of a string, or 0 if it is empty. As in Hive, a byte above 127 is negative.
///
/// ```sql
/// SELECT ascii('Abc');
/// -- 65
/// ```
#[udf]
fn ascii(text: &str) -> i32 {
    text.bytes().next().map_or(0, |byte| (byte as i8).into())
}

struct Chr;

/// The character whose code is a number modulo 256, or an empty string for a negative number.
///
/// ```sql
/// SELECT chr(65);
/// -- A
/// ```
#[udf]
impl Chr {
    fn evaluate(code: i64, out: &mut Text) {
        push_code(code < 0, code as i16, out);
    }

    fn evaluate(code: f64, out: &mut Text) {
        push_code(code < 0.0, code as i32 as i16, out);
    }
}

/// Hive narrows the number to 16 bits, and tests its sign before and after.
fn push_code(was_negative: bool, code: i16, out: &mut Text) {
    if !was_negative && code >= 0 {
        out.push((code as u8).into());
    }
}
