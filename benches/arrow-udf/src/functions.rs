//! The functions, each with one body under both frameworks.

use std::fmt::Write;

use arrow_udf::function;
use udfkit::prelude::*;

#[udf]
#[function("add_one(int32) -> int32", output = "peer_add_one", visibility = "pub")]
fn add_one(x: i32) -> i32 {
    x.wrapping_add(1)
}

#[udf]
#[function("shipping(int32, float64) -> float64", output = "peer_shipping", visibility = "pub")]
fn shipping(zip: i32, weight: f64) -> f64 {
    f64::from(zip.abs_diff(11344)) * 0.00045 + weight
}

#[udf]
#[function(
    "max_of_four(float64, float64, float64, float64) -> float64",
    output = "peer_max_of_four",
    visibility = "pub"
)]
fn max_of_four(a: f64, b: f64, c: f64, d: f64) -> f64 {
    a.max(b).max(c).max(d)
}

#[udf]
#[function("checked_add(int32, int32) -> int32", output = "peer_checked_add", visibility = "pub")]
fn checked_add(a: i32, b: i32) -> Result<i32, &'static str> {
    a.checked_add(b).ok_or("overflow")
}

#[udf]
#[function("add_or_null(int32, int32) -> int32", output = "peer_add_or_null", visibility = "pub")]
fn add_or_null(a: i32, b: i32) -> Option<i32> {
    a.checked_add(b)
}

#[udf]
#[function("lower(string) -> string", output = "peer_lower", visibility = "pub")]
fn lower(text: &str) -> String {
    text.to_lowercase()
}

/// `lower` with the hand-made kernel that arrow-udf has no place for.
struct LowerBatch;

#[udf]
impl LowerBatch {
    fn evaluate(text: &str) -> String {
        lower(text)
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        batch.columns[0].map_ascii(|byte| byte.to_ascii_lowercase())
    }
}

#[udf]
#[function("trim(string) -> string", output = "peer_trim", visibility = "pub")]
fn trim(text: &str) -> &str {
    text.trim_ascii()
}

#[udf]
fn concat(a: &str, b: &str, out: &mut Text) {
    let _ = out.write_str(a).and_then(|()| out.write_str(b));
}

#[function("concat(string, string) -> string", output = "peer_concat", visibility = "pub")]
fn concat_to_writer(a: &str, b: &str, out: &mut impl Write) {
    let _ = out.write_str(a).and_then(|()| out.write_str(b));
}

#[udf]
#[function(
    "array_contains(int32[], int32) -> boolean",
    output = "peer_array_contains",
    visibility = "pub"
)]
fn array_contains(items: &[i32], item: i32) -> bool {
    items.contains(&item)
}

/// arrow-udf drops a list before its iterator runs, so the body copies it.
#[udtf]
#[function("explode(int32[]) -> setof int32", output = "peer_explode", visibility = "pub")]
fn explode(items: &[i32]) -> impl Iterator<Item = i32> + use<> {
    Vec::from(items).into_iter()
}
