//! A pure function runs about once for each distinct set of arguments, and gives the same answers.

use std::cell::Cell;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use udfkit::prelude::*;
use udfkit::{Argument, Context, Registry, ScalarKernel, Zone};

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

/// Counts a call, and makes it far dearer than a lookup on any machine, even under Valgrind.
fn work() {
    CALLS.set(CALLS.get() + 1);
    std::thread::sleep(Duration::from_millis(3));
}

#[udf]
fn slow_spelling(a: Option<AnyType>, b: Option<AnyType>) -> String {
    work();
    format!("{:?} {:?}", a.map(Any::to_value), b.map(Any::to_value))
}

#[udf]
fn slow_half(x: i64) -> Result<Option<i64>> {
    work();
    if x < 0 { Err("negative".into()) } else { Ok((x % 2 == 0).then_some(x / 2)) }
}

#[udf]
fn slow_words(text: &str) -> Option<Vec<&str>> {
    work();
    (!text.is_empty()).then(|| text.split(' ').collect())
}

#[udf]
fn slow_tail(text: &str) -> Option<&str> {
    work();
    text.get(1..)
}

#[udf]
fn slow_twice(text: &str) -> Option<String> {
    work();
    (!text.is_empty()).then(|| text.repeat(2))
}

#[udf]
fn slow_sum(a: i64, b: i64) -> i64 {
    work();
    a + b
}

#[udf(volatile)]
fn slow_volatile(x: i64) -> i64 {
    work();
    x
}

#[udf]
fn slow_lazy(x: Lazy<i64>) -> Result<Option<i64>> {
    work();
    x.get()
}

fn kernel(name: &str, columns: &[Column], reuses: bool) -> (Box<dyn ScalarKernel>, Column) {
    let mut context = Context { string_views: true, ..Context::default() };
    context.config.insert("udfkit.reuse_results".into(), reuses.to_string());
    let arguments: Vec<_> =
        columns.iter().map(|column| Argument::column(column.sql_type().clone())).collect();
    let bound = Registry::linked().unwrap().bind(name, &arguments, &context).unwrap();
    (bound.scalar().unwrap(), Column::new(&bound.plan.result_type))
}

/// Runs random picks of the rows of `distinct`, checks each result, and returns how often the body ran.
fn calls(name: &str, distinct: &[Column], batch_rows: usize, batches: usize) -> usize {
    let count = distinct[0].len();
    let (mut plain, mut expected) = kernel(name, distinct, false);
    plain.evaluate(&Batch::new(count, distinct), &mut expected, None).unwrap();
    let ((mut reusing, mut out), mut random) =
        (kernel(name, distinct, true), StdRng::seed_from_u64(1));
    CALLS.set(0);
    for _ in 0..batches {
        let picks: Vec<_> = (0..batch_rows).map(|_| random.random_range(0..count)).collect();
        let pick = |column: &Column| {
            Column::from_values(column.sql_type(), picks.iter().map(|&row| column.get(row)))
                .unwrap()
        };
        let columns: Vec<_> = distinct.iter().map(pick).collect();
        reusing.evaluate(&Batch::new(batch_rows, &columns), &mut out, None).unwrap();
        let wanted = pick(&expected).take_arrow();
        assert_eq!(
            &out.take_arrow_as(wanted.data_type(), &Context::default()).unwrap(),
            &wanted,
            "{name}"
        );
    }
    CALLS.get()
}

fn column(ty: &str, values: impl IntoIterator<Item = impl udfkit::Ret>) -> Column {
    Column::from_values(&ty.parse().unwrap(), values).unwrap()
}

#[test]
fn each_kind_of_result_is_computed_about_once_in_batches_and_row_by_row() {
    let texts = [column(
        "string",
        (0..70).map(|length| {
            (length != 9).then(|| "é a".chars().cycle().take(length).collect::<String>())
        }),
    )];
    let numbers = [column("bigint", (0..70).map(|n: i64| (n != 9).then_some(n)))];
    let of_texts = ["slow_words", "slow_tail", "slow_twice"].map(|name| (name, &texts));
    for (name, distinct) in of_texts.into_iter().chain([("slow_half", &numbers)]) {
        assert!(calls(name, distinct, 1000, 3) < 100, "{name}");
        assert!(calls(name, distinct, 1, 3000) < 160, "{name}");
    }
}

#[test]
fn arguments_that_sql_calls_equal_are_kept_apart() {
    let new_york: Zone = "America/New_York".parse().unwrap();
    let passes =
        [1_730_611_800, 1_730_615_400].map(|s| Moment::new(s, 0).unwrap().utc_to_local(&new_york));
    for pair in [
        column("double", [0.0, -0.0]),
        column("timestamp", passes),
        column("map<int,int>", [MapOf([(1, 1), (2, 2)]), MapOf([(2, 2), (1, 1)])]),
        column("string", ["a", "a\0"]),
        column("string", [None, Some("")]),
        column("string", ["a", "b"].map(|last| format!("{last:>63}"))),
        column("string", ["a", "b"].map(|last| format!("{last:>64}"))),
        column("string", ["\0".repeat(63), "\0".repeat(64)]),
        column("binary", [None, Some(vec![u8::MAX; 63])]),
        column("bigint", [None, Some(-1_i64)]),
        column("decimal(38,0)", [None, Some(Decimal::from(-1))]),
        column("array<string>", [vec!["a", ""], vec!["", "a"]]),
    ] {
        let swapped = Column::from_values(pair.sql_type(), [pair.get(1), pair.get(0)]).unwrap();
        assert!(calls("slow_spelling", &[pair, swapped], 500, 1) < 20);
    }
}

#[test]
fn volatile_and_lazy_calls_run_for_every_row() {
    for name in ["slow_volatile", "slow_lazy"] {
        assert_eq!(calls(name, &[column("bigint", [1_i64, 2])], 200, 1), 200);
    }
}

#[test]
fn a_failure_comes_at_its_row_every_time() -> Result<()> {
    let columns =
        [column("bigint", (0..200).map(|row: i64| if row % 100 == 70 { -1_i64 } else { 4 }))];
    let (mut kernel, mut out) = kernel("slow_half", &columns, true);
    let mut failed = Vec::new();
    kernel.evaluate(&Batch::new(200, &columns), &mut out, Some(&mut failed))?;
    assert_eq!((failed, out.iter::<i64>().flatten().sum::<i64>()), (vec![70, 170], 198 * 2));
    assert_eq!(
        kernel.evaluate(&Batch::new(200, &columns), &mut out, None).unwrap_err().row(),
        Some(70)
    );
    Ok(())
}

#[test]
fn results_are_forgotten_past_a_size() {
    let large = [column("string", (0..64).map(|n| format!("{n}{}", "x".repeat(100_000))))];
    assert!(calls("slow_tail", &large, 64, 6) > 100);
}

#[test]
fn a_batch_of_keys_past_the_size_is_computed_in_full() {
    let huge = [column("string", (0..40).map(|n| format!("{}{n}", "x".repeat(1 << 20))))];
    assert!(calls("slow_tail", &huge, 64, 1) >= 64);
}

#[test]
fn a_batch_may_start_with_many_nulls() -> Result<()> {
    let late = || (0..200).map(|row| (row >= 100).then_some(2_i64));
    let columns = [column("bigint", late()), column("bigint", late())];
    let (mut kernel, mut out) = kernel("slow_sum", &columns, true);
    kernel.evaluate(&Batch::new(200, &columns), &mut out, None)?;
    assert!(out.iter::<i64>().eq(late().map(|two| two.and(Some(4)))));
    Ok(())
}
