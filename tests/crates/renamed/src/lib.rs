//! Functions that no code calls or names.

use kit::prelude::*;

mod nested {
    #[kit::udf(crate = kit)]
    fn halve(x: f64) -> f64 {
        x / 2.0
    }
}

#[derive(Default, UdfType)]
#[udf(crate = kit)]
struct Tally(i64);

#[udaf(crate = kit)]
impl Tally {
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

#[udtf(crate = kit)]
fn up_to(n: i32) -> impl Iterator<Item = i32> {
    1..=n
}

kit::test_examples!();
