use udfkit::prelude::*;

struct Underived;

#[udf]
fn unsigned(x: u64) -> i64 { x as i64 } // error

#[udf]
fn length(text: &str) -> usize { text.len() } // error

#[udf]
fn takes(_: i32, _: Underived) -> i32 { 0 } // error

#[udf]
fn gives() -> Option<Underived> { None } // error

#[udf]
fn inside(_: Vec<Option<u32>>) -> i32 { 0 } // error

#[udf]
fn borrowed(_: &String) -> i32 { 0 } // error

#[udf]
fn each(
    _: u8, // error
    _: char, // error
) -> u16 { 0 } // error

#[udf]
fn unprintable() -> Result<i32, Underived> { Ok(0) } // error

#[udf]
fn unparsable(_: Parsed<Underived>) -> i32 { 0 } // error

#[udf]
fn lazy_borrow(_: Lazy<&str>) -> i32 { 0 } // error

#[udf]
fn to_string(_: i32, _: &mut String) {} // error

#[udf]
fn writes_and_returns(_: &mut Text) -> i32 { 0 } // error

#[udf(T = [i32, u32])]
fn generic<T>(_: T) -> i32 { 0 } // error

#[udtf]
fn one_row(x: i32) -> i32 { x } // error

#[udtf]
fn unsigned_rows() -> impl Iterator<Item = (usize, i32)> { [].into_iter() } // error

struct Unmade(i32);

#[udf]
impl Unmade { // error
    fn evaluate(&self) -> i32 { self.0 }
}

#[derive(Default)]
struct Local(std::rc::Rc<i32>);

#[udf]
impl Local { // error
    fn evaluate(&self) -> i32 { *self.0 }
}

struct Hooks;

#[udf]
impl Hooks {
    fn initialize(_: &Call) -> Self { Self } // error
    fn return_type(_: &Call) -> SqlType { SqlType::Int } // error
    fn argument_types(_: Call) -> Result<Vec<SqlType>> { Ok(vec![]) } // error
    fn display(_: &[&str]) -> &'static str { "" } // error
    fn evaluate(&self, x: i32) -> i32 { x }
    fn evaluate_batch(_: &Batch) -> Vec<i32> { vec![] } // error
}

#[derive(Default)]
struct Stays(i64);

#[udaf]
impl Stays { // error
    fn iterate(&mut self, x: i64) -> bool { self.0 += x; true } // error
    fn merge(&mut self, other: Self) { self.0 += other.0 }
    fn terminate(&self) -> u64 { self.0 as u64 } // error
}

#[derive(Default)]
struct Opaque;

#[udaf(state = serde)]
impl Opaque { // error
    fn iterate(&mut self) {}
    fn merge(&mut self, _: Self) {}
    fn terminate(&self) -> i64 { 0 }
}

fn main() {}
