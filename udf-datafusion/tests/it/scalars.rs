//! Scalar functions.

use std::convert::Infallible;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use datafusion::arrow::array::{AsArray, RecordBatch, StringViewArray};
use datafusion::common::ScalarValue;
use datafusion::prelude::{col, lit};
use udfkit::prelude::*;

use crate::{batches, fails, frame_rows, hive_session, rows, session};

struct Width;

#[udf]
impl Width {
    fn evaluate(_x: i32) -> &'static str {
        "int"
    }

    fn evaluate(_x: i64) -> &'static str {
        "bigint"
    }

    fn evaluate(_x: f64) -> &'static str {
        "double"
    }
}

#[udf]
fn halve(x: i32) -> Result<i32, &'static str> {
    assert!(x != 13, "unlucky");
    if x % 2 == 0 { Ok(x / 2) } else { Err("odd") }
}

#[udf]
fn total(xs: List<i32>) -> i32 {
    xs.iter().sum()
}

#[tokio::test]
async fn whole_literals_are_ints_as_in_hive() {
    let ctx = session();
    let sql =
        "SELECT width(1), width(3000000000), width(CAST(1 AS BIGINT)), width(1.5), width('2')";
    assert_eq!(rows(&ctx, sql).await, ["int bigint bigint double double"]);
    let sql = "SELECT halve(x + 1), halve(2 * 4), total([1, 2, x]) FROM (SELECT CAST(value AS INT) AS x FROM range(3, 4))";
    assert_eq!(rows(&ctx, sql).await, ["2 4 6"]);
    fails(&ctx, "SELECT halve(value) FROM range(2)", "halve").await;
    let sql = "SELECT halve(value + 1) FROM range(7777777777, 7777777779)";
    assert!(!fails(&ctx, sql, "does not fit").await.contains("77777"));
}

#[tokio::test]
async fn folding_and_late_coercion_keep_the_overload() {
    let ctx = session();
    assert_eq!(rows(&ctx, "SELECT width(x) FROM (SELECT 1 AS x)").await, ["bigint"]);
    let sql = "SELECT width(x) FROM (SELECT 1 AS x UNION ALL SELECT 2.5)";
    assert_eq!(rows(&ctx, sql).await, ["double", "double"]);
}

#[tokio::test]
async fn errors_and_panics_fail_only_the_rows_that_need_them() {
    let ctx = session();
    let sql = "SELECT halve(CAST(value AS INT)) FROM range(4242, 4244)";
    assert!(!fails(&ctx, sql, "halve: odd").await.contains("4243"));
    fails(&ctx, "SELECT halve(13)", "unlucky").await;
    let sql = "SELECT CASE WHEN value < 0 THEN halve(3) ELSE 0 END FROM range(1)";
    assert_eq!(rows(&ctx, sql).await, ["0"]);
}

static PARSED: AtomicUsize = AtomicUsize::new(0);

struct Prefix(String);

impl FromStr for Prefix {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        PARSED.fetch_add(1, Ordering::Relaxed);
        Ok(Self(text.to_owned()))
    }
}

#[udf]
fn has_prefix(text: &str, prefix: Parsed<Prefix>) -> bool {
    text.starts_with(&prefix.0)
}

static INITIALIZED: AtomicUsize = AtomicUsize::new(0);

struct Times(i64);

#[udf]
impl Times {
    fn initialize(call: &Call) -> Result<Self> {
        INITIALIZED.fetch_add(1, Ordering::Relaxed);
        Ok(Self(call.constant(1)?))
    }

    fn evaluate(&self, x: i64, _factor: i64) -> i64 {
        x * self.0
    }
}

#[tokio::test]
async fn constants_are_prepared_once_for_each_call_site() {
    let sql = "SELECT sum(times(value, 1 + 1)), sum(times(value, 3)) FROM range(25600)
               WHERE has_prefix(CAST(value AS STRING), '2559' || '9')";
    assert_eq!(rows(&session(), sql).await, ["51198 76797"]);
    // There are 100 batches. Planning binds a call more than once.
    assert!((1..10).contains(&PARSED.load(Ordering::Relaxed)), "{PARSED:?}");
    assert!((2..10).contains(&INITIALIZED.load(Ordering::Relaxed)), "{INITIALIZED:?}");
}

#[derive(Default)]
struct Ticket(i64);

#[udf(volatile)]
impl Ticket {
    fn evaluate(&mut self) -> i64 {
        self.0 += 1;
        self.0
    }
}

#[tokio::test]
async fn a_stateful_call_sees_each_row_once_and_starts_anew_in_each_run() {
    let ctx = session();
    let frame = ctx.sql("SELECT ticket() AS a, ticket() AS b FROM range(3)").await.unwrap();
    for _ in 0..2 {
        assert_eq!(frame_rows(frame.clone()).await, ["1 1", "2 2", "3 3"]);
    }
    let sql = "SELECT count(DISTINCT n), max(n) FROM (SELECT ticket() AS n FROM range(9000) GROUP BY value)";
    assert_eq!(rows(&ctx, sql).await, ["9000 9000"]);
}

struct Setting(String);

#[udf]
impl Setting {
    fn initialize(call: &Call) -> Result<Self> {
        let text = call.shared("greeting.txt", |path| Ok(std::fs::read_to_string(path)?))?;
        Ok(Self(format!("{text} {}", call.config("who.name").unwrap_or("nobody"))))
    }

    fn evaluate(&self) -> String {
        self.0.clone()
    }
}

#[tokio::test]
async fn settings_and_files_carry_over() {
    let (ctx, folder) = (hive_session(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("greeting.txt"), "hello").unwrap();
    udfkit_datafusion::add_file(&ctx, folder.path());
    assert_eq!(rows(&ctx, "SELECT setting()").await, ["hello nobody"]);
    rows(&ctx, "SET udfkit.who.name = 'you'").await;
    assert_eq!(rows(&ctx, "SELECT setting()").await, ["hello you"]);
    rows(&ctx, "SET datafusion.execution.time_zone = '+02:00'").await;
    let sql = "SELECT from_unixtime(0), hour(arrow_cast(0, 'Timestamp(s, \"UTC\")'))";
    assert_eq!(rows(&ctx, sql).await, ["1970-01-01 02:00:00 2"]);
}

#[udf]
fn same_time(time: Moment) -> Moment {
    time
}

#[tokio::test]
async fn timestamps_keep_their_range_or_their_nanoseconds() {
    let sql = "SELECT same_time(TIMESTAMP '2020-01-01 00:00:00.123456789'),
                      same_time(arrow_cast('9999-12-31 23:59:59', 'Timestamp(ms)'))";
    assert_eq!(rows(&session(), sql).await, ["2020-01-01T00:00:00.123456789 9999-12-31T23:59:59"]);
}

#[udf]
fn tail(text: &str) -> Option<&str> {
    text.get(1..)
}

#[tokio::test]
async fn string_views_pass_without_a_copy() {
    let ctx = session();
    let texts = StringViewArray::from_iter_values(
        (0..100).map(|n| format!("text {n}, too long to inline")),
    );
    let start = texts.value(0).as_ptr();
    ctx.register_batch("t", RecordBatch::try_from_iter([("s", Arc::new(texts) as _)]).unwrap())
        .unwrap();
    // A result that is kept for later rows is a copy.
    rows(&ctx, "SET udfkit.reuse_results = false").await;
    let result = batches(&ctx, "SELECT tail(s) FROM t").await.unwrap();
    assert_eq!(result[0].column(0).as_string_view().value(0).as_ptr(), start.wrapping_add(1));
}

#[tokio::test]
async fn any_layout_is_accepted() {
    let sql = "SELECT tail(arrow_cast(s, 'Dictionary(Int32, Utf8)')) AS a, tail(arrow_cast(s, 'LargeUtf8')) AS b
               FROM (VALUES ('abc'), (NULL), ('abc')) AS t (s)";
    assert_eq!(rows(&session(), sql).await, ["bc bc", "NULL NULL", "bc bc"]);
    fails(&session(), "SELECT tail(INTERVAL '1 day')", "tail: Hive has no type").await;
}

#[udf]
fn or_else(first: Option<i32>, second: Lazy<i32>) -> Result<Option<i32>> {
    first.map_or_else(|| second.get(), |first| Ok(Some(first)))
}

#[tokio::test]
async fn lazy_arguments_are_eager() {
    let ctx = session();
    let from = "FROM (SELECT CAST(value AS INT) AS x FROM range(2))";
    assert_eq!(rows(&ctx, &format!("SELECT or_else(nullif(x, 0), 7) {from}")).await, ["7", "1"]);
    fails(&ctx, &format!("SELECT or_else(x, halve(x)) {from}"), "odd").await;
}

#[tokio::test]
async fn the_dataframe_api_and_prepared_statements_work() {
    let ctx = session();
    let width = |argument| udfkit_datafusion::call(&ctx, "width", vec![argument]).unwrap();
    let by_lookup = ctx.state().scalar_functions()["width"].call(vec![lit(1.5)]);
    let frame = ctx.sql("SELECT * FROM range(1)").await.unwrap();
    let frame = frame.select(vec![width(col("value")), width(lit(1)), by_lookup]).unwrap();
    assert_eq!(frame_rows(frame).await, ["bigint int double"]);

    rows(&ctx, "PREPARE half(INT) AS SELECT halve($1)").await;
    assert_eq!(rows(&ctx, "EXECUTE half(8)").await, ["4"]);
    assert_eq!(rows(&ctx, "EXECUTE half(10)").await, ["5"]);
    let frame = ctx.sql("SELECT halve($1) AS half").await.unwrap();
    assert_eq!(
        frame_rows(frame.with_param_values(vec![ScalarValue::from(6)]).unwrap()).await,
        ["3"]
    );
}
