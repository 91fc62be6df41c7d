//! The classic Hive walk-throughs, written with udfkit.
//!
//! Each function carries the name of the Java class that it replaces, so `register.sql` works as
//! it always did.

#![forbid(unsafe_code)]

use udfkit::prelude::*;

udfkit::export_plugin!();

struct AutoAddOne;

/// Adds one to an int, a bigint, or each int of an array. NULL where that would overflow.
///
/// ```sql
/// SELECT AutoAddOne(array(1, 2));
/// -- [2,3]
/// ```
#[udf(name = "AutoAddOne", class = "com.test.udf.AutoAddOne")]
impl AutoAddOne {
    fn evaluate(x: i32) -> Option<i32> {
        x.checked_add(1)
    }

    fn evaluate(x: i64) -> Option<i64> {
        x.checked_add(1)
    }

    fn evaluate(xs: List<Option<i32>>) -> Vec<Option<i32>> {
        xs.iter().map(|x| x?.checked_add(1)).collect()
    }
}

/// The text in lower case.
///
/// ```sql
/// SELECT my_lower('PÉREC');
/// -- pérec
/// ```
#[udf(class = "com.example.hive.udf.Lower")]
fn my_lower(text: &str) -> String {
    text.to_lowercase()
}

/// The text in lower case, followed by `sunwg`.
///
/// ```sql
/// SELECT sunwg('ABC');
/// -- abcsunwg
/// ```
#[udf(class = "com.example.hive.udf.Sunwg")]
fn sunwg(text: &str) -> String {
    format!("{text}sunwg").to_lowercase()
}

/// The map with its values in upper case, in the same order.
///
/// ```sql
/// SELECT MapUpper(map('class', 'algebra'));
/// -- {"class":"ALGEBRA"}
/// ```
#[udf(name = "MapUpper", class = "MapUpper")]
fn map_upper<'a>(
    map: Map<'a, &'a str, Option<&'a str>>,
) -> MapOf<impl Iterator<Item = (&'a str, Option<String>)>> {
    MapOf(map.iter().map(|(key, value)| (key, value.map(str::to_uppercase))))
}

/// The greatest of four marks.
///
/// ```sql
/// SELECT GetMaxMarks(85, 95, 86, 92);
/// -- 95.0
/// ```
#[udf(name = "GetMaxMarks", class = "com.hadoop.hive.GetMaxMarks")]
fn get_max_marks(math: f64, english: f64, physics: f64, computing: f64) -> f64 {
    math.max(english).max(physics).max(computing)
}

/// Cost of shipping `weight` pounds to `zip`.
///
/// ```sql
/// SELECT ComputeShipping(11344, 2.0);
/// -- 2.0
/// ```
#[udf(name = "ComputeShipping", class = "hiveudfs.ComputeShipping")]
fn compute_shipping(zip: i32, weight: f64) -> f64 {
    f64::from(zip.abs_diff(11344)) * 0.00045 + weight
}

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
#[udaf(class = "hiveudfs.Mean")]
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

/// A row for each word of the text, with its position.
///
/// ```sql
/// SELECT word FROM (SELECT words('Dock Road')) w WHERE pos = 1;
/// -- Road
/// ```
#[udtf(columns = ["pos", "word"], class = "hiveudfs.Words")]
fn words(text: &str) -> impl Iterator<Item = (i32, &str)> {
    (0..).zip(text.split_whitespace())
}
