//! The start of a query, and instants that pass through.

use std::time::Duration;

use udfkit::ErrorKind;
use udfkit::prelude::*;

use crate::{batches, hive_session, rows, session};

struct StartedAt(i64);

#[udf]
impl StartedAt {
    fn initialize(call: &Call) -> Result<Self> {
        // A call that is bound later must not see a later clock.
        std::thread::sleep(Duration::from_millis(2));
        call.query_start().map(Self)
    }

    fn evaluate(&self) -> i64 {
        self.0
    }
}

#[tokio::test]
async fn each_run_of_a_prepared_statement_or_a_view_has_its_own_start() {
    let ctx = session();
    rows(&ctx, "PREPARE p AS SELECT started_at() + 1").await;
    rows(&ctx, "CREATE VIEW v AS SELECT started_at()").await;
    for query in ["EXECUTE p", "SELECT * FROM v"] {
        assert!(rows(&ctx, query).await < rows(&ctx, query).await, "{query}");
    }
}

#[tokio::test]
async fn all_calls_of_a_query_have_one_start() {
    let ctx = hive_session();
    let query = "SELECT a = started_at(), b = a FROM (SELECT started_at() AS a) t \
        LATERAL VIEW explode(array(started_at())) v AS b";
    assert_eq!(rows(&ctx, query).await, ["true true"]);
    assert_eq!(rows(&ctx, "SELECT count(*) FROM range(sign(started_at())::bigint)").await, ["1"]);
}

#[tokio::test]
async fn the_second_pass_of_a_repeated_hour_comes_back_as_it_went_in() {
    let ctx = hive_session();
    rows(&ctx, "SET datafusion.execution.time_zone = 'America/New_York'").await;
    let both = "(SELECT arrow_cast(column1, 'Timestamp(Second, Some(\"+00:00\"))') AS at \
        FROM (VALUES (1730611800), (1730615400))) t";
    let (first, second) = ("2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z");
    assert_eq!(rows(&ctx, &format!("SELECT nvl(at, at) FROM {both}")).await, [first, second]);
    let collected = rows(&ctx, &format!("SELECT sort_array(collect_set(at)) FROM {both}")).await;
    assert_eq!(collected, [format!("[{first}, {second}]")]);
}

#[tokio::test]
async fn an_errors_kind_can_be_read_back() {
    let ctx = hive_session();
    let kind = async |sql| {
        udfkit_datafusion::cause(&batches(&ctx, sql).await.unwrap_err()).map(Error::kind)
    };
    assert_eq!(kind("SELECT started_at(1)").await, Some(ErrorKind::WrongArguments));
    assert_eq!(kind("SELECT assert_true(false)").await, Some(ErrorKind::Failed));
    assert_eq!(kind("SELECT no_such_column").await, None);
}
