//! A mergeable sketch from another crate, with a precision parameter.

use hyperloglockless::HyperLogLog;
use serde::{Deserialize, Serialize};
use udfkit::prelude::*;

#[derive(Serialize, Deserialize)]
struct ApproxDistinct(HyperLogLog);

/// About how many different values there are, in `2 ^ precision` bytes for each group.
///
/// ```sql
/// SELECT approx_distinct(x, 12) FROM (SELECT explode(array('a', 'b', 'a', NULL, 'c')) AS x) t;
/// -- 3
/// SELECT approx_distinct('a', 30);
/// -- error: the precision must be from 4 to 18
/// ```
#[udaf(state = serde)]
impl ApproxDistinct {
    fn initialize(call: &Call) -> Result<Self> {
        match call.constant::<i32>(1)? {
            // Every worker must hash alike.
            precision @ 4..=18 => Ok(Self(HyperLogLog::seeded(precision as u8, 0))),
            _ => Err("the precision must be from 4 to 18".into()),
        }
    }

    fn iterate(&mut self, value: Any, _precision: i32) {
        self.0.insert(&value);
    }

    fn merge(&mut self, other: Self) -> Result<(), &str> {
        self.0.union(&other.0).map_err(|_| "the precisions differ")
    }

    fn terminate(&self) -> i64 {
        self.0.raw_count().round() as i64
    }
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT approx_distinct(x, 10) FROM (SELECT explode(split('to be or not to be', ' ')) AS x) t";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
