//! One function of each kind, and queries that use them on a file.
//!
//! Run it with `cargo run --example quickstart`.

use udfkit::prelude::*;

/// Cost of shipping `weight` pounds to `zip`.
#[udf]
fn compute_shipping(zip: i32, weight: f64) -> f64 {
    f64::from(zip.abs_diff(11344)) * 0.00045 + weight
}

/// The fields are the partial state that travels between workers.
#[derive(Default, UdfType)]
struct Mean {
    sum: f64,
    count: i64,
}

/// The mean of a group's numbers.
#[udaf]
impl Mean {
    fn iterate(&mut self, x: f64) {
        self.sum += x;
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn terminate(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// A row for each word of the text.
#[udtf(columns = ["pos", "word"])]
fn words(text: &str) -> impl Iterator<Item = (i32, &str)> {
    (0..).zip(text.split_whitespace())
}

fn main() -> udfkit::Result<()> {
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR"))?;

    // A session sees every function that is linked into the program.
    let mut session = Session::new()?;
    session.sql(
        "CREATE TABLE orders (customer STRING, item STRING, zip INT, weight DOUBLE, note STRING)
           ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
         LOAD DATA LOCAL INPATH 'examples/data/orders.csv' INTO TABLE orders",
    )?;

    for query in [
        "SELECT item, round(compute_shipping(zip, weight), 2) AS cost FROM orders",
        "SELECT customer, mean(weight) AS mean_weight FROM orders GROUP BY customer",
        "SELECT item, pos, word FROM orders LATERAL VIEW words(note) w WHERE customer = 'Bo'",
    ] {
        println!("{query}\n{}\n", session.sql(query)?);
    }
    Ok(())
}
