//! Functions for the tests of HetuEngine, whose loader passes few types.

use udfkit::prelude::*;

struct Echo;

#[udf]
impl Echo {
    fn evaluate(x: bool) -> bool {
        x
    }

    fn evaluate(x: i8) -> i8 {
        x
    }

    fn evaluate(x: i16) -> i16 {
        x
    }

    fn evaluate(x: i32) -> i32 {
        x
    }

    fn evaluate(x: i64) -> i64 {
        x
    }

    fn evaluate(x: f32) -> f32 {
        x
    }

    fn evaluate(x: f64) -> f64 {
        x
    }

    fn evaluate(x: &str) -> &str {
        x
    }

    fn evaluate(x: NaiveDate) -> NaiveDate {
        x
    }
}

#[udf]
fn utf8_bytes(text: &str) -> &[u8] {
    text.as_bytes()
}

#[udf]
fn gap_positions(numbers: List<Option<f64>>) -> Vec<i32> {
    (0..).zip(numbers.iter()).filter(|(_, number)| number.is_none()).map(|(at, _)| at).collect()
}

#[udf]
fn count_given(numbers: Variadic<Option<i64>>) -> i64 {
    numbers.iter().flatten().count() as i64
}

#[udf]
fn or_blank(text: Option<&str>) -> &str {
    text.unwrap_or_default()
}

#[udf]
fn sum_of_six(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64) -> i64 {
    a + b + c + d + e + f
}

struct ZoneAfterFile(String);

/// Packaging cannot see that it needs the zone, because planning stops at the file.
#[udf]
impl ZoneAfterFile {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        call.shared("lists/words.txt", |_| Ok(()))?;
        Ok(Self(call.zone()?.to_string()))
    }

    fn evaluate(&self, _row: i64) -> String {
        self.0.clone()
    }
}
