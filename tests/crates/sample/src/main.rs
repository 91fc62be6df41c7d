use udfkit::prelude::*;

/// Cost of shipping `weight` pounds to `zip`.
///
/// ```sql
/// SELECT compute_shipping(11344, 2.0);
/// -- 2.0
/// ```
#[udf]
fn compute_shipping(zip: i32, weight: f64) -> f64 {
    f64::from(zip.abs_diff(11344)) * 0.00045 + weight
}

struct AutoAddOne;

#[udf(name = "AutoAddOne")] // Overloads: several `evaluate`s in one impl.
impl AutoAddOne {
    fn evaluate(x: i32) -> Option<i32> { x.checked_add(1) }
    fn evaluate(x: i64) -> Option<i64> { x.checked_add(1) }
    fn evaluate(xs: List<i32>) -> Vec<Option<i32>> { xs.iter().map(|x| x.checked_add(1)).collect() }
}

#[derive(Default, UdfType)] // The fields are the partial state that travels between workers.
struct Mean { sum: f64, count: i64 }

#[udaf]
impl Mean {
    fn iterate(&mut self, x: f64) { self.sum += x; self.count += 1 }
    fn merge(&mut self, other: Self) { self.sum += other.sum; self.count += other.count }
    fn terminate(&self) -> Option<f64> { (self.count > 0).then(|| self.sum / self.count as f64) }
}

#[udtf(columns = ["pos", "word"])]
fn words(text: &str) -> impl Iterator<Item = (i32, &str)> {
    (0..).zip(text.split_whitespace())
}

fn main() -> udfkit::Result<()> {
    let mut session = Session::new()?; // Sees every function linked into the program.
    println!("{}", session.sql("SELECT AutoAddOne(1)")?);
    Ok(())
}
