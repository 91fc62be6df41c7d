//! A function with a state between rows.

use udfkit::prelude::*;

#[derive(Default)]
struct RowSequence(i64);

/// Numbers the rows from 1. On a cluster, each task counts its own.
///
/// ```sql
/// SELECT row_sequence(), x FROM (SELECT explode(array('a', NULL, 'a')) AS x) t;
/// -- 1  a
/// -- 2  NULL
/// -- 3  a
/// ```
#[udf]
impl RowSequence {
    fn evaluate(&mut self) -> i64 {
        self.0 += 1;
        self.0
    }
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT row_sequence(), word FROM (SELECT explode(array('one', 'two')) AS word) t";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
