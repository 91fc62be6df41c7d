use udfkit::prelude::*;

#[udf(
    nmae = "a", // error
    aliases = "b", // error
    class = "com.1example", // error
    volatile = true, // error
    state = serde, // error
    colour = "red", // error
    T = [i32], // error
    return_type = 3, // error
    argument_types = "int", // error
    "loose", // error
    crate = "udfkit", // error
)]
fn every_mistake_at_once(x: i32) -> i32 { x }

#[udf(name = "two words")] // error
fn spaced() {}

#[udf(name = bare)] // error
fn unquoted() {}

#[udf(name = "a", name = "b")] // error
fn twice() {}

#[udf(aliases = [])] // error
fn no_aliases() {}

#[udf(aliases = ["same", "SAME"])] // error
fn same_alias() {}

#[udf(aliases = ["own_name"])] // error
fn own_name() {}

#[udf("add(int32) -> int32")] // error
fn signature_string(x: i32) -> i32 { x }

#[udf(name = "a" volatile)] // error
fn no_comma() {}

#[udf(T = [])] // error
fn no_types<T>(x: T) -> T { x }

#[udf(T = [i32, i32])] // error
fn same_type<T>(x: T) -> T { x }

#[udf]
fn unlisted<T>(x: T) -> T { x } // error

#[udtf(columns = ["a"])] // error
fn too_few() -> impl Iterator<Item = (i32, i32)> { [].into_iter() }

#[udtf(return_type = "int")] // error
fn typed_rows() -> Vec<i32> { vec![] }

#[derive(Default, UdfType)]
struct Count(i64);

#[udaf(
    volatile, // error
    state = json, // error
)]
impl Count {
    fn iterate(&mut self) {}
    fn merge(&mut self, _: Self) {}
    fn terminate(&self) -> i64 { self.0 }
}

struct Both;

#[udf(return_type = "int")]
impl Both {
    fn evaluate() -> i32 { 1 }
    fn return_type(_: &Call) -> Result<SqlType> { Ok(SqlType::Int) } // error
}

// The functions are still there for their callers.
fn main() {
    every_mistake_at_once(unlisted(1));
}
