//! A table function that keeps rows back, and gives them from `close`.

use std::collections::BTreeMap;

use udfkit::prelude::*;

/// Each key's scores and items, best first.
#[derive(Default)]
struct TopK(BTreeMap<Value, Vec<(f64, Value)>>);

/// The `k` items with the highest scores for each key. On a cluster, DISTRIBUTE BY the key first.
///
/// ```sql
/// SELECT top_k(2, shop, price, item)
/// FROM (SELECT stack(4, 1, 3, 'tea', 2, 9, 'ham', 1, 5, 'jam', 1, 4, 'rye') AS (shop, price, item)) t;
/// -- 1  1  5.0  jam
/// -- 1  2  4.0  rye
/// -- 2  1  9.0  ham
/// ```
#[udtf(columns = ["key", "rank", "score", "item"])]
impl TopK {
    fn process(&mut self, k: i32, key: Any, score: f64, item: Any<1>) {
        let best = self.0.entry(key.to_value()).or_default();
        best.insert(best.partition_point(|(other, _)| *other >= score), (score, item.to_value()));
        best.truncate(k.max(0) as usize);
    }

    fn close(&self) -> impl Iterator<Item = (Any, i32, f64, Any<1>)> {
        self.0.iter().flat_map(|(key, best)| {
            (1..)
                .zip(best)
                .map(move |(rank, (score, item))| (key.into(), rank, *score, item.into()))
        })
    }
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT top_k(1, length(word), 1, word) FROM (SELECT explode(array('a', 'to', 'be')) AS word) t";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
