//! Aggregates and window functions.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, BooleanArray, Int64Array};
use datafusion::arrow::datatypes::{DataType, Field, Int64Type, Schema};
use datafusion::logical_expr::{EmitTo, GroupsAccumulator};
use datafusion::physical_expr::aggregate::AggregateExprBuilder;
use datafusion::physical_expr::expressions::Column as InputColumn;
use datafusion::prelude::{col, lit};
use udfkit::prelude::*;

use crate::{fails, frame_rows, hive_session, rows, session};

#[derive(Default, UdfType)]
struct Tally(i64);

/// Adds whole numbers, and gives 0 for none.
#[udaf]
impl Tally {
    fn iterate(&mut self, x: i64) {
        self.0 += x;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> i64 {
        self.0
    }
}

#[derive(Default, UdfType)]
struct RowCount(i64);

#[udaf]
impl RowCount {
    fn iterate(&mut self) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> i64 {
        self.0
    }
}

/// Keeps its rows in the order in which they came.
#[derive(Default, UdfType)]
struct Gather {
    values: Vec<i64>,
}

#[udaf]
impl Gather {
    fn iterate(&mut self, x: i64) {
        self.values.push(x);
    }

    fn merge(&mut self, other: Self) {
        self.values.extend(other.values);
    }

    fn terminate(&self) -> Vec<i64> {
        self.values.clone()
    }
}

#[derive(UdfType)]
struct Largest {
    values: Vec<i64>,
    #[udf(skip)]
    count: usize,
}

#[udaf]
impl Largest {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { values: Vec::new(), count: call.constant::<i64>(1)?.try_into()? })
    }

    fn iterate(&mut self, x: i64, _count: i64) {
        self.values.insert(self.values.partition_point(|&kept| kept > x), x);
        self.values.truncate(self.count);
    }

    fn merge(&mut self, other: Self) {
        other.values.into_iter().for_each(|x| self.iterate(x, 0));
    }

    fn terminate(&self) -> Vec<i64> {
        self.values.clone()
    }
}

#[tokio::test]
async fn constants_reach_the_merge_stage() {
    let ctx = session();
    let sql = "SELECT largest(value, 1 + 1), largest(value, 1), row_count() FROM range(5000)";
    assert_eq!(rows(&ctx, sql).await, ["[4999, 4998] [4999] 5000"]);
    let sql = "SELECT largest(value, 2) FROM range(5000) GROUP BY value % 2 ORDER BY value % 2";
    assert_eq!(rows(&ctx, sql).await, ["[4998, 4996]", "[4999, 4997]"]);

    let largest = udfkit_datafusion::call(&ctx, "largest", vec![col("value"), lit(2)]).unwrap();
    let frame = ctx.sql("SELECT * FROM range(9)").await.unwrap();
    assert_eq!(frame_rows(frame.aggregate(vec![], vec![largest]).unwrap()).await, ["[8, 7]"]);
}

#[tokio::test]
async fn distinct_and_filter_apply_beside_a_plain_call() {
    let items = "tally(DISTINCT value % 5), tally(value % 5), tally(value) FILTER (WHERE nullif(value, 1) < 4)";
    let ctx = session();
    assert_eq!(rows(&ctx, &format!("SELECT {items} FROM range(1000)")).await, ["10 2000 5"]);
    let sql = format!("SELECT {items} FROM range(1000) GROUP BY value % 2 ORDER BY value % 2");
    assert_eq!(rows(&ctx, &sql).await, ["10 1000 2", "10 1000 3"]);
}

#[tokio::test]
async fn no_rows_give_the_functions_own_answer() {
    let ctx = session();
    assert_eq!(rows(&ctx, "SELECT tally(value), gather(value) FROM range(0)").await, ["0 []"]);
    let sql = "SELECT (SELECT tally(b.value + 5) FROM range(1) b WHERE b.value = a.value)
               FROM range(2) a ORDER BY a.value";
    assert_eq!(rows(&ctx, sql).await, ["5", "0"]);
}

#[tokio::test]
async fn the_optimizer_may_rewrite_hives_sum_and_count() {
    let ctx = hive_session();
    for (items, expected) in [
        ("count(DISTINCT value % 7), sum(1), min(3)", "7 1000 3"),
        ("count(DISTINCT value % 7), sum(CAST(value AS DECIMAL(9, 1))) * 2", "7 999000.0"),
        ("count(*), count(), count(nullif(value, 3))", "1000 1000 999"),
    ] {
        assert_eq!(rows(&ctx, &format!("SELECT {items} FROM range(1000)")).await, [expected]);
    }
}

#[tokio::test]
async fn clauses_that_would_be_ignored_are_refused() {
    let ctx = session();
    fails(&ctx, "SELECT gather(value ORDER BY value DESC) FROM range(3)", "no ORDER BY").await;
    fails(&ctx, "SELECT gather(value) IGNORE NULLS OVER () FROM range(3)", "IGNORE NULLS").await;
}

#[tokio::test]
async fn every_frame_holds_its_rows_in_order() {
    let ctx = session();
    for (frame, first, last) in [
        ("ROWS UNBOUNDED PRECEDING", -600, 0),
        ("ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING", -1, 1),
        ("ROWS BETWEEN 300 PRECEDING AND 7 PRECEDING", -300, -7),
        ("ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", 0, 600),
        ("RANGE BETWEEN 150 FOLLOWING AND 400 FOLLOWING", 150, 400),
    ] {
        let sql = format!(
            "SELECT gather(value) OVER w, value FROM range(600) WINDOW w AS (ORDER BY value {frame}) ORDER BY value"
        );
        let expected = |row: i64| {
            format!(
                "{:?} {row}",
                ((row + first).max(0)..=(row + last).min(599)).collect::<Vec<_>>()
            )
        };
        assert_eq!(rows(&ctx, &sql).await, (0..600).map(expected).collect::<Vec<_>>(), "{frame}");
    }
    let sql =
        "SELECT tally(DISTINCT value / 2) OVER (ORDER BY value ROWS 2 PRECEDING) FROM range(6)";
    assert_eq!(rows(&ctx, sql).await, ["0", "0", "1", "1", "3", "3"]);
}

fn grouped(name: &str) -> Box<dyn GroupsAccumulator> {
    let function = session().state().aggregate_functions()[name].clone();
    let schema = Schema::new(vec![Field::new("x", DataType::Int64, true)]);
    let call = AggregateExprBuilder::new(function, vec![Arc::new(InputColumn::new("x", 0))]);
    call.schema(schema.into()).alias(name).build().unwrap().create_groups_accumulator().unwrap()
}

fn numbers(values: impl IntoIterator<Item = i64>) -> [ArrayRef; 1] {
    [Arc::new(Int64Array::from_iter_values(values))]
}

#[test]
fn groups_are_emitted_in_parts_and_rows_become_states() {
    let mut tally = grouped("tally");
    let emit = |tally: &mut Box<dyn GroupsAccumulator>, to| {
        tally.evaluate(to).unwrap().as_primitive::<Int64Type>().values().to_vec()
    };
    tally.update_batch(&numbers([1, 2, 3, 4]), &[0, 1, 2, 0], None, 3).unwrap();
    assert_eq!(emit(&mut tally, EmitTo::First(2)), [5, 2]);

    let filter =
        BooleanArray::new(vec![true, true, false].into(), Some(vec![true, false, true].into()));
    let states = tally.convert_to_state(&numbers([10, 20, 30]), Some(&filter)).unwrap();
    tally.merge_batch(&states, &[0, 1, 1], 2).unwrap();
    assert_eq!(emit(&mut tally, EmitTo::All), [13, 0]);
}

#[test]
fn size_counts_the_heap_and_falls_after_an_emit() {
    let mut gather = grouped("gather");
    gather.update_batch(&numbers(0..10_000), &[0; 10_000], None, 1).unwrap();
    assert!((80_000..400_000).contains(&gather.size()), "{}", gather.size());
    gather.state(EmitTo::All).unwrap();
    assert!(gather.size() < 8_000, "{}", gather.size());
}
