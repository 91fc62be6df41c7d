//! Cheap functions of each kind: the less a function does, the more the interface shows.

use udfkit::prelude::*;

udfkit::export_plugin!();

#[udf]
fn add_one(x: i32) -> i32 {
    x.wrapping_add(1)
}

#[udf]
fn length(text: Str) -> i32 {
    (if text.is_ascii() { text.len() } else { text.chars().count() }) as i32
}

#[udf]
fn trim(text: &str) -> &str {
    text.trim_matches(' ')
}

#[udf]
fn concat(first: Str, second: Str, out: &mut Text) {
    out.push_text(first);
    out.push_text(second);
}

#[udf]
fn lower(text: &str) -> String {
    text.to_lowercase()
}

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

#[derive(Default, UdfType)]
struct Mean {
    sum: i64,
    count: i64,
}

#[udaf]
impl Mean {
    fn iterate(&mut self, x: i32) {
        self.sum += i64::from(x);
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn terminate(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / self.count as f64)
    }
}

#[udtf(columns = ["word"])]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace()
}
