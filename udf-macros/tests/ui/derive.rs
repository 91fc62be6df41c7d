use udfkit::prelude::*;

#[derive(UdfType)]
#[udf(name = "renamed")] // error
struct Options {
    #[udf(rename = "b")] // error
    a: i32,
    #[udf(skip, name = "d")] // error
    c: i32,
    #[udf] // error
    e: i32,
    #[udf(name = "f")]
    g: i32,
    f: i32, // error
}

#[derive(UdfType)]
struct Newtype(#[udf(name = "inner")] i32); // error

#[derive(UdfType)]
struct Tree {
    children: Vec<Tree>, // error
}

#[derive(UdfType)]
struct Fields {
    count: usize, // error
    name: String,
    tags: Vec<char>, // error
}

#[derive(UdfType)]
struct Skipped {
    a: i32,
    #[udf(skip)]
    file: std::fs::File, // error
}

#[derive(UdfType)]
enum Variants {
    #[udf(skip)] // error
    A(i32),
    B(u8), // error
}

#[derive(UdfType)]
enum Never {} // error

#[derive(UdfType)]
union Untagged { // error
    a: i32,
}

// A type with mistakes is still a SQL type.
#[udf]
fn uses(_: Options, _: Fields) -> Variants { Variants::A(1) }

fn main() {}
