//! Ports of `Originals.java`, some of them wrong, and examples in the HiveQL that DuckDB lacks.
//! The tests add this module to the crate that `udfkit new` writes.
//!
//! ```sql
//! SELECT id, key, value
//! FROM (SELECT inline(array(named_struct('id', 1L, 'q', 'a=1&b=\'2\''), named_struct('id', 2L, 'q', "")))) t
//! LATERAL VIEW OUTER pairs(q) p AS key, value;
//! -- 1  a     1
//! -- 1  b     '2'
//! -- 2  NULL  NULL
//! SELECT pairs('a=\\');
//! -- a  \
//! SELECT sum(n), max(word) FROM (SELECT posexplode(fields('x,y,z')) AS (n, word)) t;
//! -- 3  z
//! SELECT k, v FROM (SELECT explode(map('b', 1, 'a', 2)) AS (k, v)) t ORDER BY k;
//! -- a  2
//! -- b  1
//! SELECT fields('a\tb,')[0] = 'a\tb', named_struct('d', DATE '2020-01-02', 'n', array(1.50BD)), 1e7D, NULL;
//! -- true  {"d":"2020-01-02","n":[1.5]}  1.0E7  NULL
//! SET my.greeting=hello;
//! CREATE TEMPORARY VIEW names AS SELECT 'ann' AS name;
//! SELECT greet(name) FROM names;
//! -- hello ann
//! ```

use std::collections::BTreeMap;

use udfkit::prelude::*;

/// Wrong: it counts bytes.
#[udf(class = "com.acme.Originals$Abbreviate")]
fn abbreviate(text: &str) -> String {
    if text.len() <= 3 { text.to_owned() } else { format!("{}.", &text[..3]) }
}

/// Wrong: Java rounds a half up, and Rust away from zero.
#[udf]
fn cents(price: f64) -> i64 {
    (price * 100.0).round() as i64
}

/// Wrong: Java drops the empty fields at the end.
#[udf]
fn fields(line: &str) -> Vec<&str> {
    line.split(',').collect()
}

/// Right, though its map is sorted and its floats are rounded otherwise.
///
/// ```sql
/// SELECT shares('b a');
/// -- {"a":0.5,"b":0.5}
/// SELECT shares('');
/// -- error: no words
/// ```
#[udf]
fn shares(text: &str) -> Result<BTreeMap<&str, f64>, &'static str> {
    let words: Vec<_> = text.split(' ').collect();
    let share =
        |word| words.iter().filter(|&&other| other == word).count() as f64 / words.len() as f64;
    if text.is_empty() {
        Err("no words")
    } else {
        Ok(words.iter().map(|&word| (word, share(word))).collect())
    }
}

/// The port of Hive's own `if`, for edge values of any type.
#[udf]
fn choose<'a>(
    first: Option<bool>,
    one: Option<Any<'a>>,
    other: Option<Any<'a>>,
) -> Option<Any<'a>> {
    if first == Some(true) { one } else { other }
}

/// It has the name of a built-in of both engines.
///
/// ```sql
/// SELECT reverse('ab');
/// -- ours
/// ```
#[udf]
fn reverse(_text: &str) -> &'static str {
    "ours"
}

struct Greet(String);

#[udf]
impl Greet {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.config("my.greeting").ok_or("no greeting")?.to_owned()))
    }

    fn evaluate(&self, name: &str) -> String {
        format!("{} {name}", self.0)
    }
}

#[derive(Default, UdfType)]
struct Longest(Option<String>);

/// Wrong: it counts bytes.
#[udaf]
impl Longest {
    fn iterate(&mut self, text: &str) {
        if self.0.as_ref().is_none_or(|best| text.len() > best.len()) {
            self.0 = Some(text.to_owned());
        }
    }

    fn merge(&mut self, other: Self) {
        other.0.iter().for_each(|text| self.iterate(text));
    }

    fn terminate(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

/// Wrong: it skips what is no pair, and has no `close`. So are these examples, but for the last.
///
/// ```sql
/// SELECT pairs('a=1');
/// -- a  2
/// ```
///
/// ```sql
/// SELECT no_such_function(1);
/// -- 1
/// ```
///
/// ```sql,ignore-spark,ignore-duckdb
/// SELECT pairs('skipped');
/// ```
#[udtf(columns = ["key", "value"])]
fn pairs(query: &str) -> impl Iterator<Item = (&str, &str)> {
    query.split('&').filter_map(|pair| pair.split_once('='))
}
