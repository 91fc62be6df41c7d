//! Plain Rust functions in a DataFusion query with a window.

use datafusion::prelude::SessionContext;
use udfkit::prelude::*;

#[udf]
fn shipping(zip: i64, weight: f64) -> f64 {
    zip.abs_diff(11344) as f64 * 0.00045 + weight
}

#[udtf(columns = ["word"])]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

#[tokio::main]
async fn main() -> udfkit::Result<()> {
    let ctx = SessionContext::new();
    udfkit_datafusion::register(&ctx, &udfkit::Registry::linked()?)?;
    let query = "
        SELECT item, zip, rank() OVER (PARTITION BY item ORDER BY shipping(zip, weight)) AS place
        FROM (VALUES (11344, 2.0, 'tea mug'), (94110, 1.5, 'tea')) AS orders (zip, weight, items)
        LATERAL VIEW words(items) w AS item
        ORDER BY item, place";
    Ok(udfkit_datafusion::sql(&ctx, query).await?.show().await?)
}
