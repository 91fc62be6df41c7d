//! Each Rust type that stands for a SQL type, and the NULL rule.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use udfkit::assert_sql;
use udfkit::prelude::*;

use crate::support::{rows, type_of};

/// Every argument type is also a result type.
macro_rules! round_trips {
    ($($name:ident$(<$life:lifetime>)?: $ty:ty, $sql:literal, $sql_type:literal, $text:literal;)*) => {
        $(#[udf] fn $name$(<$life>)?(x: $ty) -> $ty { x })*

        #[test]
        fn every_type_makes_the_round_trip() {$(
            let call = format!("{}({})", stringify!($name), $sql);
            assert_sql!(format!("SELECT {call}, {}(NULL)", stringify!($name)), concat!($text, "\tNULL"));
            assert_eq!(type_of(&call), $sql_type);
        )*}
    };
}

type Miles = Option<f64>;

#[derive(UdfType)]
struct Point {
    x: i32,
    y: Option<i32>,
}

#[derive(UdfType)]
struct Borrowing<'a> {
    name: &'a str,
    scores: List<'a, i32>,
}

#[derive(UdfType)]
struct Pair<T>(T, T);

#[derive(UdfType)]
struct UserId(i64);

#[derive(UdfType)]
enum Either {
    Number(i32),
    Word(String),
}

round_trips! {
    same_bool: bool, "true", "boolean", "true";
    same_i8: i8, "-127Y", "tinyint", "-127";
    same_i16: i16, "1Y", "smallint", "1";
    same_i32: i32, "7", "int", "7";
    same_i64: i64, "7", "bigint", "7";
    same_f32: f32, "1.5", "float", "1.5";
    same_f64: f64, "'2.5'", "double", "2.5";
    same_alias: Miles, "2", "double", "2.0";
    same_str: &str, "cast('né' AS char(5))", "string", "né";
    same_string: String, "cast('abc' AS varchar(2))", "string", "ab";
    same_cow: Cow<str>, "12", "string", "12";
    same_text: Str, "'a string of more than twelve bytes'", "string", "a string of more than twelve bytes";
    same_date: NaiveDate, "DATE '1500-02-28'", "date", "1500-02-28";
    same_days: Days, "DATE '2024-02-29'", "date", "2024-02-29";
    same_time: NaiveDateTime, "TIMESTAMP '9999-12-31 23:59:59.123456789'", "timestamp", "9999-12-31 23:59:59.123456789";
    same_moment: Moment, "TIMESTAMP '1969-12-31 23:59:59.5'", "timestamp", "1969-12-31 23:59:59.5";
    same_list<'a>: List<'a, &'a str>, "array('a', '')", "array<string>", r#"["a",""]"#;
    same_slice: &[i64], "array(1, 2)", "array<bigint>", "[1,2]";
    same_vec: Vec<Vec<Option<i32>>>, "array(array(1, NULL))", "array<array<int>>", "[[1,null]]";
    same_map<'a>: Map<'a, &'a str, Option<i32>>, "map('b', 1, 'a', NULL)", "map<string,int>", r#"{"b":1,"a":null}"#;
    same_hash_map: HashMap<String, f64>, "map('b', 1, 'a', 2)", "map<string,double>", r#"{"a":2.0,"b":1.0}"#;
    same_tree: BTreeMap<i64, &str>, "map(2, 'b', 1, 'a')", "map<bigint,string>", r#"{1:"a",2:"b"}"#;
    same_point: Point, "named_struct('Y', 2, 'x', 1)", "struct<x:int,y:int>", r#"{"x":1,"y":2}"#;
    same_place: Point, "struct(1, NULL)", "struct<x:int,y:int>", r#"{"x":1,"y":null}"#;
    same_borrowing: Borrowing, "struct('a', array(1))", "struct<name:string,scores:array<int>>", r#"{"name":"a","scores":[1]}"#;
    same_pair: Pair<i64>, "struct(1, 2)", "struct<col1:bigint,col2:bigint>", r#"{"col1":1,"col2":2}"#;
    same_newtype: UserId, "3", "bigint", "3";
    same_union: Either, "create_union(1, 5, 'a')", "uniontype<int,string>", r#"{1:"a"}"#;
    same_any: Any, "map(1, array('a'))", "map<int,array<string>>", r#"{1:["a"]}"#;
    same_value: Value, "named_struct('a', 1.5)", "struct<a:decimal(2,1)>", r#"{"a":1.5}"#;
}

#[udf]
fn reversed_bytes(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().rev().copied().collect()
}

#[udf]
fn doubled_bytes(bytes: Vec<u8>, out: &mut Bytes) {
    out.extend_from_slice(&bytes.repeat(2));
}

#[test]
fn binary_is_bytes() {
    assert_sql!("SELECT hex(doubled_bytes(reversed_bytes(unhex('00FE'))))", "FE00FE00");
    assert_sql!("SELECT reversed_bytes('a')", "error: No matching method");
}

#[udf]
fn same_decimal(x: Decimal) -> Decimal {
    x
}

#[udf(return_type = "decimal(38,0)")]
fn same_whole_decimal(x: Decimal) -> Decimal {
    x
}

#[test]
fn a_decimal_that_does_not_fit_is_an_error_and_never_null() {
    let digits = "1234567890123456789012345";
    assert_eq!(type_of("same_decimal(1.5)"), "decimal(38,18)");
    assert_sql!("SELECT same_decimal(1.5) = 1.5", true);
    assert_sql!(format!("SELECT same_whole_decimal({digits})"), digits);
    assert_sql!(format!("SELECT same_decimal({digits})"), "error: decimal(38,18)");
}

#[udf]
fn word_lengths(
    text: &str,
) -> MapOf<impl Iterator<Item = (&str, ListOf<impl Iterator<Item = i32>>)>> {
    MapOf(text.split(' ').map(|word| (word, ListOf(0..word.len() as i32))))
}

#[udf]
fn positions(keys: List<Option<i32>>) -> MapOf<impl Iterator<Item = (Option<i32>, i32)>> {
    MapOf(keys.iter().zip(0..))
}

#[test]
fn collections_are_written_from_iterators() {
    assert_sql!("SELECT word_lengths('to a')", r#"{"to":[0,1],"a":[0]}"#);
}

#[test]
fn a_null_key_is_an_error_and_the_last_of_a_repeated_key_wins() {
    assert_sql!("SELECT positions(array(1, NULL))", "error: NULL");
    assert_sql!("SELECT positions(array(1, 2, 1))", "{1:2,2:1}");
}

#[udf]
fn larger<'a>(a: Any<'a>, b: Any<'a>, tag: Any<'a, 1>) -> (Any<'a>, Any<'a, 1>) {
    (a.max(b), tag)
}

#[test]
fn type_variables_take_the_common_type_and_hives_order() {
    assert_eq!(type_of("larger(1, 2L, 'a')"), "struct<col1:bigint,col2:string>");
    assert_sql!("SELECT larger(cast('NaN' AS double), 1, true).col1", "NaN");
    assert_sql!("SELECT larger(1, array(1), 1)", "error: No matching method");
}

#[udf(return_type = "array<int>")]
fn mislabelled() -> Value {
    Value::Array(vec![Some("a".into())])
}

#[test]
fn a_value_is_checked_as_it_is_written() {
    assert_sql!("SELECT mislabelled()", "error: the result type is int");
}

#[udf]
fn deep_sum(points: List<Point>) -> i32 {
    points.iter().map(|point| point.x + point.y.unwrap_or(100)).sum()
}

#[test]
fn a_null_that_the_type_cannot_hold_skips_the_row_at_any_depth() {
    let values = "array(struct(1, 2)), array(struct(1, NULL)), array(struct(NULL, 2)), array(struct(1, 2), NULL), NULL";
    assert_sql!(format!("SELECT deep_sum(x) FROM {}", rows(values)), "3\n101\nNULL\nNULL\nNULL");
}

#[udf]
fn knows_ascii(text: Str) -> bool {
    text.is_ascii()
}

#[test]
fn str_is_right_about_ascii_in_a_mixed_batch() {
    assert_sql!(format!("SELECT knows_ascii(x) FROM {}", rows("'a', 'é'")), "true\nfalse");
}
