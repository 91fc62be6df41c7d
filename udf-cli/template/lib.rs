//! SQL functions. `cargo test` runs the examples in their comments.

use udfkit::prelude::*;

udfkit::export_plugin!();
udfkit::test_examples!();

/// The text in upper case, with an exclamation mark.
///
/// ```sql
/// SELECT shout('hello');
/// -- HELLO!
/// ```
#[udf]
fn shout(text: &str) -> String {
    text.to_uppercase() + "!"
}

/// The fields are the partial state that travels between workers.
#[derive(Default, UdfType)]
struct Mean {
    sum: f64,
    count: i64,
}

/// The mean of a group's numbers, or NULL if it has none.
///
/// ```sql
/// SELECT mean(x) FROM (SELECT explode(array(1, 2)) AS x) numbers;
/// -- 1.5
/// ```
#[udaf]
impl Mean {
    fn iterate(&mut self, x: f64) {
        self.sum += x;
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn terminate(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// A row for each word of the text.
///
/// ```sql
/// SELECT words('hello world');
/// -- hello
/// -- world
/// ```
#[udtf(columns = ["word"])]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}
