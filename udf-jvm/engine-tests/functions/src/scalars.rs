use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use udfkit::prelude::*;

#[udf(class = "checks.Same")]
fn same(value: Any) -> Any {
    value
}

#[udf]
fn spelt(value: AnyType) -> String {
    match value.view() {
        View::Date(date) => date.to_string(),
        View::Timestamp(time) => time.format("%F %T%.3f").to_string(),
        View::Decimal(decimal) => decimal.to_string(),
        other => format!("{other:?}"),
    }
}

/// Counts the bytes of `text`.
///
/// A rocket, 🚀, has four.
#[udf]
fn byte_length(text: &str) -> i64 {
    text.len() as i64
}

#[udf]
fn or_zero(number: Option<i64>) -> i64 {
    number.unwrap_or(0)
}

struct OrElse;

#[udf]
impl OrElse {
    fn evaluate(number: Option<i64>, otherwise: Lazy<i64>) -> udfkit::Result<Option<i64>> {
        number.map_or_else(|| otherwise.get(), |number| Ok(Some(number)))
    }

    fn display(arguments: &[&str]) -> String {
        arguments.join(" OR ELSE ")
    }
}

#[udf]
fn fail_at(number: i64, bad: i64) -> Result<i64, &'static str> {
    if number == bad { Err("reached the bad number") } else { Ok(number) }
}

#[udf]
fn panic_at(number: i64, bad: i64) -> i64 {
    assert!(number != bad, "lost my head");
    number
}

#[derive(Default)]
struct RunningTotal(i64);

#[udf]
impl RunningTotal {
    fn evaluate(&mut self, number: i64) -> i64 {
        self.0 += number;
        self.0
    }
}

struct Greet(String);

#[udf]
impl Greet {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        Ok(Self(call.config("my.greeting").ok_or("my.greeting is not set")?.to_owned()))
    }

    fn evaluate(&self, name: &str) -> String {
        format!("{} {name}", self.0)
    }
}

static WORD_LIST_LOADS: AtomicI32 = AtomicI32::new(0);

struct BundledWord(Arc<Vec<String>>);

#[udf]
impl BundledWord {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        let words = call.shared("lists/words.txt", |path| {
            WORD_LIST_LOADS.fetch_add(1, Ordering::Relaxed);
            Ok(fs::read_to_string(path)?.lines().map(str::to_owned).collect())
        });
        words.map(Self)
    }

    fn evaluate(&self, index: i64) -> String {
        self.0[index as usize % self.0.len()].clone()
    }
}

#[udf(volatile)]
fn word_list_loads(_after: &str) -> i32 {
    WORD_LIST_LOADS.load(Ordering::Relaxed)
}

struct AddedText(Arc<String>);

#[udf]
impl AddedText {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        call.shared("added.txt", |path| Ok(fs::read_to_string(path)?)).map(Self)
    }

    fn evaluate(&self, _row: i64) -> String {
        self.0.to_string()
    }
}

#[udf(volatile)]
fn say(text: &str) -> bool {
    log::info!("said {text}");
    log::debug!("whispered {text}");
    std::thread::scope(|scope| {
        scope.spawn(|| log::warn!("another thread said {text}")).join().is_ok()
    })
}

struct LineAt(Arc<String>);

/// A line of the word list, from a loader that captures the line's number.
#[udf]
impl LineAt {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        let line: usize = call.constant::<i32>(1)?.try_into()?;
        let word = call.shared("lists/words.txt", |path| {
            Ok(fs::read_to_string(path)?.lines().nth(line).unwrap_or_default().to_owned())
        });
        word.map(Self)
    }

    fn evaluate(&self, _row: i64, _line: i32) -> String {
        self.0.to_string()
    }
}
