//! What an `impl` or an attribute adds to a scalar function.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use udfkit::assert_sql;
use udfkit::prelude::*;

use crate::support::{printed, rows, type_of};

struct Greet(String);

/// Greets someone.
///
/// ```sql
/// SELECT greet('Ada', '!');
/// -- Hello Ada! (string)
/// ```
#[udf(aliases = ["Hail"], class = "com.example.Greet")]
impl Greet {
    fn initialize(call: &Call) -> Result<Self> {
        let (word, mark) = (call.config("greeting").unwrap_or("Hello"), call.constant::<&str>(1)?);
        Ok(Self(format!("{word} NAME{mark} ({})", call.given_types()[0])))
    }

    fn evaluate(&self, name: &str, _mark: &str) -> String {
        self.0.replace("NAME", name)
    }

    fn display(args: &[&str]) -> String {
        format!("GREET {} WITH {}", args[0], args[1])
    }
}

#[test]
fn initialize_sees_types_constants_and_settings() {
    assert_sql!("SET greeting=Hi; SELECT greet(7, concat('!', '?'))", "Hi 7!? (int)");
    assert_sql!(
        format!("SELECT greet('a', x) FROM {}", rows("'!'")),
        "error: argument 2 must be a constant"
    );
}

#[test]
fn a_function_has_its_other_names() {
    assert_sql!("SELECT HAIL('a', '')", "Hello a (string)");
    assert_sql!(
        "CREATE TEMPORARY FUNCTION hi AS 'com.example.Greet'; SELECT hi('a', '')",
        "Hello a (string)"
    );
}

#[test]
fn help_comes_from_the_declaration() {
    let help = printed("DESCRIBE FUNCTION EXTENDED greet");
    for part in [
        "Greets someone.",
        "Synonyms: hail",
        "greet(name string, mark string) -> string",
        "com.example.Greet",
    ] {
        assert!(help.contains(part), "{help}");
    }
    let plan = printed(&format!("EXPLAIN SELECT greet(x, '!') FROM {}", rows("1")));
    for part in ["GREET x WITH '!'", "greet(name string, mark string)", "int"] {
        assert!(plan.contains(part), "{plan}");
    }
}

static LOADS: AtomicI64 = AtomicI64::new(0);

struct FileLength(Arc<i64>);

#[udf]
impl FileLength {
    fn initialize(call: &Call) -> Result<Self> {
        let load = |path: &std::path::Path| {
            LOADS.fetch_add(1, Relaxed);
            Ok(std::fs::read(path)?.len() as i64)
        };
        call.shared(call.constant(0)?, load).map(Self)
    }

    fn evaluate(&self, _file: &str, x: i64) -> i64 {
        *self.0 + x
    }
}

#[test]
fn a_shared_file_is_loaded_once_and_never_to_plan() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "abc").unwrap();
    let query =
        |x| format!("SELECT file_length('{}', {x}) FROM {}", file.path().display(), rows("1"));
    printed(&format!("EXPLAIN {}", query("x")));
    printed(&format!("EXPLAIN {}", query("1")));
    assert_eq!(LOADS.load(Relaxed), 0);
    assert_sql!(query("x"), 4);
    assert_sql!(query("2"), 5);
    assert_eq!(LOADS.load(Relaxed), 1);
    assert_sql!("SELECT file_length('absent.txt', 1)", "error: `absent.txt` was not found");
}

struct Cents;

#[udf]
impl Cents {
    fn argument_types(_: &Call) -> Result<Vec<SqlType>> {
        Ok(vec!["decimal(10,2)".parse()?])
    }

    fn return_type(call: &Call) -> Result<SqlType> {
        Ok(SqlType::array(call.types()[0].clone()))
    }

    fn evaluate(x: Decimal) -> [Decimal; 1] {
        [x]
    }
}

#[test]
fn hooks_compute_the_types() {
    assert_eq!(type_of("cents('1.239')"), "array<decimal(10,2)>");
    assert_sql!("SELECT cents('1.239')", "[1.24]");
}

#[derive(Default)]
struct RunningTotal(i64);

#[udf]
impl RunningTotal {
    fn evaluate(&mut self, x: i64) -> i64 {
        self.0 += x;
        self.0
    }
}

#[test]
fn each_call_site_has_a_state_that_sees_every_row_once_in_order() {
    let query = format!(
        "SELECT running_total(x), running_total(1), running_total(1) FROM {}",
        rows("5, NULL, 5")
    );
    assert_sql!(query, "5  1  1\nNULL  2  2\n10  3  3");
    assert_sql!(format!("SET udfkit.batch.rows=1; {query}"), "5  1  1\nNULL  2  2\n10  3  3");
}

#[udf(volatile)]
fn ticket() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

#[udf]
fn answer() -> i32 {
    42
}

#[test]
fn a_function_without_arguments_gives_a_result_for_each_row() {
    assert_sql!(
        format!("SELECT answer(), ticket() FROM {}", rows("1, 1, 1")),
        "42  0\n42  1\n42  2"
    );
}

struct WhoRan;

#[udf]
impl WhoRan {
    fn evaluate(_: i32) -> &'static str {
        "row"
    }

    fn evaluate_batch(batch: &Batch) -> Option<Result<Column>> {
        (batch.rows == 3).then(|| Column::from_values(&SqlType::String, ["batch"; 3]))
    }
}

#[test]
fn evaluate_batch_takes_or_declines_a_batch_and_nulls_are_applied() {
    assert_eq!(
        printed(&format!("SELECT who_ran(x) FROM {}", rows("1, NULL, 3"))),
        "batch\nNULL\nbatch\n"
    );
    assert_eq!(printed(&format!("SELECT who_ran(x) FROM {}", rows("1, 2"))), "row\nrow\n");
}
