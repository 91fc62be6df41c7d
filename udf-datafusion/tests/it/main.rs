//! The adapter, through DataFusion's SQL and DataFrame APIs.

mod aggregates;
mod conformance;
mod loaded;
mod parquet;
mod registering;
mod scalars;
mod tables;
mod time;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::prelude::{DataFrame, SessionConfig, SessionContext};
use udfkit::Registry;

fn registry() -> Registry {
    Registry::linked().unwrap()
}

/// Gives `ctx` the functions of these tests.
fn with_functions(ctx: SessionContext) -> SessionContext {
    udfkit_datafusion::register(&ctx, &registry()).unwrap();
    ctx
}

/// Several partitions and small batches, whatever the machine.
fn config() -> SessionConfig {
    SessionConfig::new().with_target_partitions(4).with_batch_size(256)
}

fn session() -> SessionContext {
    with_functions(SessionContext::new_with_config(config()))
}

fn hive_session() -> SessionContext {
    let ctx = session();
    udfkit_datafusion::register_hive(&ctx, &registry()).unwrap();
    ctx
}

async fn batches(ctx: &SessionContext, sql: &str) -> datafusion::error::Result<Vec<RecordBatch>> {
    udfkit_datafusion::sql(ctx, sql).await?.collect().await
}

/// Each row, with a space between its cells.
fn lines(batches: &[RecordBatch]) -> Vec<String> {
    let options = FormatOptions::new().with_null("NULL");
    let line = |batch: &RecordBatch, row| {
        let cell = |array| ArrayFormatter::try_new(array, &options).unwrap().value(row).to_string();
        batch.columns().iter().map(|array| cell(array.as_ref())).collect::<Vec<_>>().join(" ")
    };
    let all = batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |row| (batch, row)));
    all.map(|(batch, row)| line(batch, row)).collect()
}

async fn rows(ctx: &SessionContext, sql: &str) -> Vec<String> {
    lines(&batches(ctx, sql).await.unwrap_or_else(|error| panic!("{sql}: {error}")))
}

async fn frame_rows(frame: DataFrame) -> Vec<String> {
    lines(&frame.collect().await.unwrap())
}

/// Checks that a statement fails with `cause` in its message, and returns the message.
async fn fails(ctx: &SessionContext, sql: &str, cause: &str) -> String {
    let message = batches(ctx, sql).await.expect_err(sql).to_string();
    assert!(message.contains(cause), "{sql}: {message}");
    message
}
