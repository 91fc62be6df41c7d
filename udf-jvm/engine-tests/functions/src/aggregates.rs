use std::collections::HashSet;

use udfkit::prelude::*;

#[derive(Default, UdfType)]
struct CountNulls {
    nulls: i64,
}

#[udaf]
impl CountNulls {
    fn iterate(&mut self, number: Option<i64>) {
        self.nulls += i64::from(number.is_none());
    }

    fn merge(&mut self, other: Self) {
        self.nulls += other.nulls;
    }

    fn terminate(&self) -> i64 {
        self.nulls
    }
}

#[derive(Default, UdfType)]
struct CountValues {
    seen: HashSet<i64>,
}

#[udaf(class = "checks.CountValues")]
impl CountValues {
    fn iterate(&mut self, number: i64) {
        self.seen.insert(number);
    }

    fn merge(&mut self, other: Self) {
        self.seen.extend(other.seen);
    }

    fn terminate(&self) -> i64 {
        self.seen.len() as i64
    }
}

/// `keep` is no part of the partial state, so the merge stage has it only from the constant.
#[derive(UdfType)]
struct Largest {
    numbers: Vec<i64>,
    #[udf(skip)]
    keep: usize,
}

#[udaf]
impl Largest {
    fn initialize(call: &Call) -> udfkit::Result<Self> {
        Ok(Self { numbers: Vec::new(), keep: call.constant::<i32>(1)?.try_into()? })
    }

    fn iterate(&mut self, number: i64, _keep: i32) {
        self.merge(Self { numbers: vec![number], keep: 0 });
    }

    fn merge(&mut self, other: Self) {
        self.numbers.extend(other.numbers);
        self.numbers.sort_by(|a, b| b.cmp(a));
        self.numbers.truncate(self.keep);
    }

    fn terminate(&self) -> Vec<i64> {
        self.numbers.clone()
    }
}

#[derive(Default, UdfType)]
struct Pairs(Vec<(Value, Value)>);

#[udaf]
impl Pairs {
    fn iterate(&mut self, key: Any, value: Any<1>) {
        self.0.push((key.to_value(), value.to_value()));
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> MapOf<Vec<(Value, Value)>> {
        MapOf(self.0.clone())
    }
}

/// Counts rows, in a state that panics when it is dropped.
#[derive(Default, UdfType)]
struct Brittle {
    rows: i64,
}

impl Drop for Brittle {
    fn drop(&mut self) {
        assert!(self.rows < 2, "dropped and broken");
    }
}

#[udaf]
impl Brittle {
    fn iterate(&mut self, _row: i64) {
        self.rows += 1;
    }

    fn merge(&mut self, other: Self) {
        self.rows += other.rows;
    }

    fn terminate(&self) -> i64 {
        self.rows
    }
}
