//! Functions that show when and how the evaluator calls them.

use udfkit::prelude::*;

/// Divides 12 by `x`.
///
/// It fails on zero.
///
/// ```sql
/// SELECT twelfth(4);
/// -- 3
/// ```
#[udf(aliases = ["dozenth"], class = "com.example.Twelfth")]
fn twelfth(x: i32) -> Result<i32, &'static str> {
    12i32.checked_div(x).ok_or("zero")
}

#[udf]
fn pick(first: bool, a: Lazy<i32>, b: Lazy<i32>) -> udfkit::Result<Option<i32>> {
    if first { a.get() } else { b.get() }
}

#[derive(Default)]
struct Counter(i32);

#[udf(volatile)]
impl Counter {
    fn evaluate(&mut self) -> i32 {
        self.0 += 1;
        self.0
    }
}

#[udtf(columns = ["n"])]
fn naturals(from: i64) -> impl Iterator<Item = i64> {
    from..
}

#[derive(Default)]
struct RowCount(i32);

#[udtf(columns = ["rows"])]
impl RowCount {
    fn process(&mut self, _x: Option<i32>) -> impl Iterator<Item = i32> {
        self.0 += 1;
        std::iter::empty()
    }

    fn close(&mut self) -> impl Iterator<Item = i32> {
        std::iter::once(self.0)
    }
}
