//! What the modules share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use udfkit::Session;
use udfkit::arrow_array::{ArrayRef, RecordBatch};

/// A sub-query with a column `x` of these values.
pub fn rows(values: &str) -> String {
    format!("(SELECT explode(array({values})) AS x) t")
}

/// A session with a table `t` of these columns.
pub fn table<const N: usize>(columns: [(&str, ArrayRef); N]) -> Session {
    let mut session = Session::new().unwrap();
    session.add_table("t", [RecordBatch::try_from_iter(columns).unwrap()]).unwrap();
    session
}

/// What a script prints, with each function called only as the query needs.
#[track_caller]
pub fn printed(script: &str) -> String {
    Session::new().unwrap().sql(script).unwrap().to_hive_text()
}

#[track_caller]
pub fn type_of(expression: &str) -> String {
    let rows = Session::new().unwrap().sql(&format!("SELECT {expression}")).unwrap();
    rows.columns().iter().map(|(_, ty)| ty.to_string()).collect::<Vec<_>>().join(" ")
}

/// Asserts that `body` panics with a message that has each of `parts`.
#[track_caller]
pub fn assert_fails(body: impl FnOnce(), parts: &[&str]) {
    let payload = catch_unwind(AssertUnwindSafe(body)).expect_err("it should fail");
    let message = *payload.downcast::<String>().unwrap();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in:\n{message}");
    }
}
