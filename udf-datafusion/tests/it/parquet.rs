//! Queries over several Parquet files. DataFusion's own functions give the expected answers.

use std::sync::Arc;

use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::physical_plan::{ExecutionPlan, collect};
use datafusion::prelude::{ParquetReadOptions, SessionContext};
use tempfile::TempDir;

use crate::{config, lines, rows, session, with_functions};

/// Writes `count` sales to four files, which `ctx` then knows as `sales`.
async fn add_sales(ctx: &SessionContext, count: usize) -> TempDir {
    let (writer, folder) = (SessionContext::new(), tempfile::tempdir().unwrap());
    let path = folder.path().to_str().unwrap();
    for part in 0..4 {
        let sales = format!(
            "SELECT value AS id, value % 7 AS shop, 'region ' || (value % 3) || ' of the world' AS region,
                    nullif(value % 100, 50) AS amount FROM range({part}, {count}, 4)"
        );
        rows(&writer, &format!("COPY ({sales}) TO '{path}/{part}.parquet'")).await;
    }
    ctx.register_parquet("sales", path, ParquetReadOptions::default()).await.unwrap();
    folder
}

/// Runs `sql` with each of two expressions in place of `{}`.
async fn agree(ctx: &SessionContext, sql: &str, ours: &str, theirs: &str) -> Vec<String> {
    let answer = rows(ctx, &sql.replace("{}", ours)).await;
    assert_eq!(answer, rows(ctx, &sql.replace("{}", theirs)).await);
    answer
}

#[tokio::test]
async fn a_join() {
    let ctx = session();
    let _files = add_sales(&ctx, 2000).await;
    let sql = "SELECT a.shop, tally(b.amount) FROM sales a JOIN sales b ON a.id = b.id + 3 AND {}
               GROUP BY a.shop ORDER BY a.shop";
    let answer =
        agree(&ctx, sql, "tail(a.region) = substr(b.region, 2)", "a.region = b.region").await;
    assert_eq!(answer.len(), 7);
    let sql = "SELECT word, count(*) FROM sales a JOIN range(10) b ON a.id = b.value
               LATERAL VIEW words(a.region) w WHERE pos = 1 GROUP BY word ORDER BY word";
    assert_eq!(rows(&ctx, sql).await, ["0 4", "1 3", "2 3"]);
}

#[tokio::test]
async fn a_sliding_window_with_an_empty_frame() {
    let ctx = session();
    let _files = add_sales(&ctx, 2000).await;
    let sql = "SELECT id, {} FROM sales
               WINDOW w AS (PARTITION BY shop ORDER BY id ROWS BETWEEN 90 PRECEDING AND 2 PRECEDING) ORDER BY id";
    let answer = agree(&ctx, sql, "tally(amount) OVER w", "coalesce(sum(amount) OVER w, 0)").await;
    assert_eq!([&answer[8], &answer[22]], ["8 0", "22 9"]);
}

#[tokio::test]
async fn a_rollup() {
    let ctx = session();
    let _files = add_sales(&ctx, 2000).await;
    let sql = "SELECT region, shop, {} FROM sales GROUP BY ROLLUP (region, shop) ORDER BY 1, 2";
    let ours = "tally(amount), tally(DISTINCT amount)";
    let answer = agree(&ctx, sql, ours, "sum(amount), sum(DISTINCT amount)").await;
    assert_eq!((answer.len(), answer[24].as_str()), (25, "NULL NULL 98000 4900"));
}

fn spills(plan: &Arc<dyn ExecutionPlan>) -> usize {
    let own =
        plan.metrics().filter(|_| plan.name() == "AggregateExec").and_then(|m| m.spill_count());
    own.unwrap_or(0) + plan.children().into_iter().map(spills).sum::<usize>()
}

#[tokio::test]
async fn an_aggregate_spills_under_a_memory_limit() {
    let pool = Arc::new(FairSpillPool::new(3 << 20));
    let runtime = RuntimeEnvBuilder::new().with_memory_pool(pool).build_arc().unwrap();
    let ctx = with_functions(SessionContext::new_with_config_rt(config(), runtime));
    let _files = add_sales(&ctx, 120_000).await;
    let sql = "SELECT count(*), sum(cardinality(ids)), sum(array_max(ids) - array_min(ids))
               FROM (SELECT gather(id) AS ids FROM sales GROUP BY id % 40000)";
    let plan = ctx.sql(sql).await.unwrap().create_physical_plan().await.unwrap();
    let answer = collect(plan.clone(), ctx.task_ctx()).await.unwrap();
    assert_eq!(lines(&answer), ["40000 120000 3200000000"]);
    assert!(spills(&plan) > 0);
}
