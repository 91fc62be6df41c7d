use udfkit::prelude::*;

#[udf]
async fn fetch(x: i32) -> i32 { x } // error

#[udf]
unsafe fn peek(x: i32) -> i32 { x } // error

#[udf]
fn sized<const N: usize>(x: i32) -> i32 { x } // error

#[udf]
fn changes(text: &mut String, x: i32) -> i32 { text.len() as i32 + x } // error

#[udf]
fn opaque(x: impl Into<f64>) -> f64 { x.into() } // error

#[udf]
fn early(_rest: Variadic<i32>, x: i32) -> i32 { x } // error

#[udtf]
fn lazy_rows(_x: Lazy<i32>) -> Vec<i32> { vec![] } // error

#[udf]
async fn both( // error
    _x: u64, // error
    _y: &mut i32, // error
    _z: i32,
) -> i32 { 0 }

#[udaf]
fn total(x: i32) -> i32 { x } // error

#[udf]
struct OnType; // error

#[udf]
const ON_CONSTANT: i32 = 1; // error

struct Inner;

impl Inner {
    #[udf]
    fn method(&self) -> i32 { 1 } // error
}

#[udf]
impl Default for Inner { // error
    fn default() -> Self { Self }
}

#[udf]
impl Inner {} // error

struct Twins;

#[udf]
impl Twins {
    fn evaluate(x: i32) -> i32 { x }
    fn evaluate(y: i32) -> i64 { y.into() } // error
    fn display(_: &[&str]) -> String { String::new() }
    fn display(_: &[&str]) -> String { String::new() } // error
}

#[derive(Default)]
struct Slips;

#[udf]
impl Slips {
    fn evalute(x: i32) -> i32 { x } // error
    fn initialise(_: &Call) -> Result<Self> { Ok(Self) } // error
    fn getDisplayString(_: &[&str]) -> String { String::new() } // error
    fn close(&mut self) {} // error
}

#[derive(Default)]
struct Shapes;

#[udf]
impl Shapes {
    fn evaluate(self) -> i32 { 1 } // error
    fn initialize(&mut self, _: &Call) {} // error
    fn return_type() -> SqlType { SqlType::Int } // error
    fn evaluate_batch() {} // error
}

#[derive(Default)]
struct Stateful;

#[udf]
impl Stateful {
    fn evaluate(&mut self) -> i32 { 1 }
    fn evaluate_batch(_: &Batch) -> Option<Column> { None } // error
}

struct WrongKind;

#[udtf]
impl WrongKind {
    fn evaluate(x: i32) -> Vec<i32> { vec![x] } // error
}

#[derive(Default, UdfType)]
struct NoMerge(i64);

#[udaf]
impl NoMerge { // error
    fn iterate(&mut self, x: i64) { self.0 += x }
    fn terminate(&self) -> i64 { self.0 }
}

#[derive(Default, UdfType)]
struct FromJava(i64);

#[udaf]
impl FromJava {
    fn iterate(&self, _: i64) {} // error
    fn terminate_partial(&self) -> i64 { self.0 } // error
    fn merge(&mut self) {} // error
    fn terminate(self) -> i64 { self.0 } // error
}

#[derive(Default, UdfType)]
struct Partial(i64);

#[udaf]
impl Partial {
    fn iterate(&mut self, x: i64) { self.0 += x }
    fn merge(&mut self, other: i64) { self.0 += other } // error
    fn terminate(&self) -> i64 { self.0 }
}

fn main() {}
