//! Table functions, and the faults that other systems shipped in them.

use std::num::ParseIntError;

use udfkit::assert_sql;
use udfkit::prelude::*;

use crate::support::{rows, type_of};

#[udtf]
fn count_from(start: i64) -> impl Iterator<Item = i64> {
    start..
}

#[udtf]
fn series(count: i32) -> impl Iterator<Item = i32> {
    0..count
}

#[test]
fn an_endless_iterator_stops_at_the_limit() {
    assert_sql!("SELECT count_from(5) LIMIT 2", "5\n6");
}

#[test]
fn a_null_gives_no_rows() {
    let from = rows("1, NULL, 0");
    assert_sql!(format!("SELECT x, n FROM {from} LATERAL VIEW series(x) s AS n"), "1\t0");
    assert_sql!(
        format!("SELECT x, n FROM {from} LATERAL VIEW OUTER series(x) s AS n"),
        "1  0\nNULL  NULL\n0  NULL"
    );
}

#[test]
fn many_rows_come_in_bounded_batches() {
    let query = "SELECT n FROM (SELECT series(100) AS x) t LATERAL VIEW series(10000) s AS n";
    let sizes: Vec<_> = Session::new()
        .unwrap()
        .stream(query)
        .unwrap()
        .map(|batch| batch.unwrap().num_rows())
        .collect();
    assert_eq!(sizes.iter().sum::<usize>(), 1_000_000);
    assert!(sizes.iter().all(|&size| size <= 8192));
}

#[derive(UdfType)]
struct Setting<'a> {
    key: &'a str,
    value: Option<&'a str>,
}

#[udtf]
fn settings(text: &str) -> impl Iterator<Item = Setting> {
    text.split(';')
        .map(|part| part.split('='))
        .flat_map(|mut parts| Some(Setting { key: parts.next()?, value: parts.next() }))
}

#[test]
fn a_struct_names_the_columns() {
    assert_sql!("SELECT value, key FROM (SELECT settings('a=1;b')) t", "1\ta\nNULL\tb");
}

#[udtf]
fn fails_outside(count: &str) -> Result<Vec<i32>, ParseIntError> {
    Ok(series(count.parse()?).collect())
}

#[udtf]
fn fails_inside(text: &str) -> impl Iterator<Item = Result<i32, ParseIntError>> {
    text.split(',').map(str::parse)
}

#[test]
fn a_result_may_be_outside_or_inside_the_iterator() {
    assert_sql!("SELECT fails_outside('2')", "0\n1");
    assert_sql!("SELECT fails_outside('x')", "error: fails_outside: invalid digit");
    assert_sql!("SELECT fails_inside('3,4')", "3\n4");
    assert_sql!("SELECT fails_inside('3,x')", "error: fails_inside: invalid digit");
}

struct Spread;

#[udtf]
impl Spread {
    fn columns(call: &Call) -> Result<Vec<(String, SqlType)>> {
        Ok(call.types().iter().enumerate().map(|(n, ty)| (format!("v{n}"), ty.clone())).collect())
    }

    fn process(
        values: Variadic<Option<Value>>,
    ) -> [StructOf<impl Iterator<Item = Option<Value>>>; 1] {
        [StructOf(values.iter())]
    }
}

#[test]
fn columns_are_computed_from_the_arguments() {
    assert_eq!(type_of("spread(1, 'a', array(1L))"), "int string array<bigint>");
    assert_sql!("SELECT v1, v0 FROM (SELECT spread(1, 'a')) t", "a\t1");
}

struct Chunks {
    size: usize,
    held: Vec<i32>,
}

#[udtf(columns = ["chunk"])]
impl Chunks {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { size: call.constant::<i32>(1)?.try_into()?, held: Vec::new() })
    }

    fn process(&mut self, x: i32, _size: i32) -> Option<[Vec<i32>; 1]> {
        self.held.push(x);
        (self.held.len() == self.size).then(|| self.close())
    }

    fn close(&mut self) -> [Vec<i32>; 1] {
        [std::mem::take(&mut self.held)]
    }
}

#[test]
fn rows_from_close_appear_even_without_input() {
    assert_sql!(format!("SELECT chunks(x, 2) FROM {}", rows("1, 2, 3")), "[1,2]\n[3]");
    assert_sql!(format!("SELECT chunks(x, 2) FROM {} WHERE x > 5", rows("1")), "[]");
}
