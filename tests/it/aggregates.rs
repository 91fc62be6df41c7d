//! Aggregates, and the faults that other systems shipped in them.

use std::collections::{BTreeSet, HashSet};

use udfkit::arrow_array::BooleanArray;
use udfkit::prelude::*;
use udfkit::{AggregateKernel, Argument, Context, Groups, Registry, assert_sql};

use crate::support::{rows, type_of};

/// A kernel with one group, for a column of bigint.
fn kernel(name: &str) -> Box<dyn AggregateKernel> {
    let arguments = [Argument::column(SqlType::BigInt)];
    let bound = Registry::linked().unwrap().bind(name, &arguments, &Context::default()).unwrap();
    let mut kernel = bound.aggregate().unwrap();
    kernel.resize(1).unwrap();
    kernel
}

fn update(kernel: &mut dyn AggregateKernel, values: impl IntoIterator<Item = i64>) {
    let column = Column::from_values(&SqlType::BigInt, values).unwrap();
    kernel.update(&Batch::new(column.len(), &[column]), Groups::One(0), None).unwrap();
}

fn finish(kernel: &mut dyn AggregateKernel, ty: &str) -> String {
    let mut out = Column::new(&ty.parse().unwrap());
    kernel.finish(0..1, &mut out).unwrap();
    out.get(0).unwrap().to_string()
}

#[derive(UdfType)]
struct Quantile {
    share: f64,
    values: Vec<i64>,
}

#[udaf]
impl Quantile {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { share: if call.len() > 1 { call.constant(1)? } else { 0.5 }, values: Vec::new() })
    }

    fn iterate(&mut self, x: i64) {
        self.values.push(x);
    }

    fn iterate(&mut self, x: i64, _share: f64) {
        self.values.push(x);
    }

    fn merge(&mut self, other: Self) {
        self.values.extend(other.values);
    }

    fn terminate(&mut self) -> Option<f64> {
        self.values.sort_unstable();
        let place = self.values.len().checked_sub(1)? as f64 * self.share;
        Some((self.values[place as usize] + self.values[place.ceil() as usize]) as f64 / 2.0)
    }
}

#[test]
fn an_aggregate_takes_constants_and_skips_nulls() {
    let from = rows("3, NULL, 1, 2");
    assert_sql!(
        format!("SELECT quantile(x), quantile(x, 1), quantile(NULL) FROM {from}"),
        "2.0\t3.0\tNULL"
    );
    assert_sql!(format!("SELECT quantile(x) FROM {from} WHERE x > 5"), "NULL");
    assert_sql!(
        format!(
            "SELECT x % 2 AS odd, quantile(x, 0) FROM {from} WHERE x > 0 GROUP BY x % 2 ORDER BY odd"
        ),
        "0  2.0\n1  1.0"
    );
    assert_sql!(format!("SELECT quantile(x, x) FROM {from}"), "error: must be a constant");
}

#[test]
fn finishing_leaves_the_state_for_a_window() {
    let mut median = kernel("quantile");
    let running = [2, 4, 6].map(|x| {
        update(&mut *median, [x]);
        finish(&mut *median, "double")
    });
    assert_eq!(running, ["2.0", "3.0", "4.0"]);
}

#[test]
fn an_empty_part_does_not_spoil_a_variance() {
    let arguments = [Argument::column(SqlType::BigInt)];
    let bound = Registry::linked().unwrap().bind("var_samp", &arguments, &Context::default());
    let mut state = Column::new(&bound.unwrap().plan.state_type.unwrap());
    for parts in [[vec![], vec![2, 4]], [vec![2, 4], vec![]]] {
        let mut total = kernel("var_samp");
        for values in parts {
            let mut part = kernel("var_samp");
            update(&mut *part, values);
            part.state(0..1, &mut state).unwrap();
            total.merge(&state, Groups::One(0)).unwrap();
        }
        assert_eq!(finish(&mut *total, "double"), "2.0");
    }
}

#[test]
fn a_filtered_row_is_not_counted() {
    let (mut count, columns) =
        (kernel("count"), [Column::from_values(&SqlType::BigInt, [1_i64, 2]).unwrap()]);
    let filter = BooleanArray::from(vec![false, true]);
    count.update(&Batch::new(2, &columns), Groups::Each(&[0, 0]), Some(filter.values())).unwrap();
    assert_eq!(finish(&mut *count, "bigint"), "1");
}

#[derive(Default, UdfType)]
struct Gather(Vec<Value>);

#[udaf]
impl Gather {
    fn iterate(&mut self, x: Any) {
        self.0.push(x.to_value());
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> &[Value] {
        &self.0
    }
}

#[test]
fn distinct_applies_to_its_own_call_alone() {
    assert_sql!(
        format!("SELECT gather(DISTINCT x), gather(x) FROM {}", rows("5, 5")),
        "[5]\t[5,5]"
    );
    assert_sql!(format!("SELECT gather(x) FROM {}", rows("map('a', 1.5)")), r#"[{"a":1.5}]"#);
}

#[derive(Default, UdfType)]
struct Total<T>(T);

#[udaf(name = "add_up", T = [i64, f64])]
impl<T: Owned + Copy + std::ops::AddAssign> Total<T> {
    fn iterate(&mut self, x: T) {
        self.0 += x;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> T {
        self.0
    }
}

#[derive(Default, UdfType)]
struct Joined(String);

#[udaf(name = "add_up")]
impl Joined {
    fn iterate(&mut self, x: &str) -> Result<(), &str> {
        self.0 += x;
        if x.is_empty() { Err("nothing to add") } else { Ok(()) }
    }

    fn merge(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    fn terminate(&self) -> &str {
        &self.0
    }
}

#[test]
fn overloads_have_their_own_states_and_results() {
    assert_eq!(type_of("add_up(1), add_up(1.5), add_up('a')"), "bigint double string");
    assert_sql!(
        format!("SELECT add_up(x), add_up(x / 2), add_up(concat(x)) FROM {}", rows("1, 2")),
        "3\t1.5\t12"
    );
    assert_sql!("SELECT add_up('')", "error: add_up: nothing to add");
}

#[derive(Default, UdfType)]
struct CountByFields(HashSet<i64>);

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct CountBySerde(BTreeSet<i64>);

macro_rules! count_distinct {
    ($state:ident $(, $($options:tt)*)?) => {
        #[udaf($($($options)*)?)]
        impl $state {
            fn iterate(&mut self, x: i64) {
                self.0.insert(x);
            }

            fn merge(&mut self, other: Self) {
                self.0.extend(other.0);
            }

            fn terminate(&self) -> i64 {
                self.0.len() as i64
            }
        }
    };
}

count_distinct!(CountByFields);
count_distinct!(CountBySerde, state = serde);

#[test]
fn a_state_travels_and_is_measured_with_its_heap() {
    for name in ["count_by_fields", "count_by_serde"] {
        assert_sql!(format!("SELECT {name}(x) FROM {}", rows("1, 2, 1")), 2);
        let mut set = kernel(name);
        update(&mut *set, 0..10_000);
        assert!((80_000..800_000).contains(&set.size()), "{name} says {}", set.size());
    }
}
