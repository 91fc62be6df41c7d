//! Runs SQL for the tests.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use udfkit_eval::Session;

/// A session with a table `t (k string, x int)` of six rows.
pub fn session() -> Session {
    let k = StringArray::from(vec![Some("b"), Some("a"), Some("b"), None, Some("a"), Some("c")]);
    let x = Int32Array::from(vec![Some(3), Some(1), Some(0), Some(5), None, Some(2)]);
    let columns: [(&str, ArrayRef); 2] = [("k", Arc::new(k)), ("x", Arc::new(x))];
    let mut session = Session::new().unwrap();
    session.add_table("t", [RecordBatch::try_from_iter(columns).unwrap()]).unwrap();
    session
}

/// A result on one line: spaces between cells and `|` between rows.
pub fn run(session: &mut Session, sql: &str) -> String {
    let rows = session.sql(sql).unwrap_or_else(|error| panic!("{sql}\n{error}"));
    rows.to_hive_text().trim_end_matches('\n').replace('\t', " ").replace('\n', "|")
}

/// Checks each query's result, which must not depend on the batch size or on folding.
#[track_caller]
pub fn check(cases: &[(&str, &str)]) {
    for (rows, folds) in [("8192", "true"), ("1", "true"), ("4", "false")] {
        for (sql, expected) in cases {
            let mut session = session();
            session.set("udfkit.batch.rows", rows);
            session.set("udfkit.fold.constants", folds);
            assert_eq!(run(&mut session, sql), *expected, "{sql}\nin batches of {rows}");
        }
    }
}

#[track_caller]
pub fn error(sql: &str) -> String {
    session().sql(sql).map(|rows| panic!("{sql:.200} gave\n{rows}")).unwrap_err().to_string()
}

/// Checks that each statement fails with a message that has these words.
#[track_caller]
pub fn check_errors(cases: &[(&str, &str)]) {
    for (sql, expected) in cases {
        let message = error(sql);
        let cause = message.split("\nat line").next().unwrap();
        assert!(cause.contains(expected), "{sql:.200}\nfailed with: {message}");
    }
}
