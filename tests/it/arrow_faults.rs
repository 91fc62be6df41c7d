//! Faults that other systems shipped in reading Arrow.

use std::sync::Arc;

use udfkit::arrow_array::builder::{Int32Builder, ListBuilder};
use udfkit::arrow_array::types::Int32Type;
use udfkit::arrow_array::*;
use udfkit::arrow_buffer::NullBuffer;
use udfkit::arrow_schema::{DataType, Field};
use udfkit::assert_sql;
use udfkit::prelude::*;

use crate::support::table;

#[udf]
fn narrowed(x: i64) -> i32 {
    x.try_into().unwrap()
}

#[test]
fn garbage_under_a_null_never_reaches_the_function() {
    let valid: NullBuffer = (0..100).map(|row| row % 2 == 1).collect();
    let values = valid.iter().map(|is_valid| if is_valid { 1 } else { i64::MAX }).collect();
    let mut session = table([("x", Arc::new(Int64Array::new(values, Some(valid))))]);
    assert_sql!(session, "SELECT sum(narrowed(x)), count(narrowed(x)) FROM t", "50\t50");
}

#[udf]
fn only_field((field,): (Option<i32>,)) -> i32 {
    field.unwrap_or(-1)
}

#[test]
fn a_null_struct_hides_its_fields() {
    let fields = vec![Field::new("col1", DataType::Int32, false)].into();
    let sevens = Arc::new(Int32Array::from(vec![7, 7]));
    let structs = StructArray::new(fields, vec![sevens], Some(vec![false, true].into()));
    let mut session = table([("s", Arc::new(structs))]);
    assert_sql!(session, "SELECT s.col1, only_field(s) FROM t", "NULL\tNULL\n7\t7");
}

#[udf]
fn copied(items: &[i32]) -> Vec<i32> {
    items.to_vec()
}

#[test]
fn a_slice_starts_at_its_offset_and_its_neighbours_nulls_do_not_count() {
    let lists = [Some(vec![Some(8), None]), Some(vec![Some(3)])];
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(lists);
    assert_sql!(table([("xs", Arc::new(lists.slice(1, 1)))]), "SELECT copied(xs) FROM t", "[3]");
}

#[test]
fn a_lists_child_may_have_any_name() {
    let mut lists = ListBuilder::new(Int32Builder::new()).with_field(Field::new(
        "element",
        DataType::Int32,
        false,
    ));
    lists.append_value([Some(1)]);
    let rows = table([("xs", Arc::new(lists.finish()))]).sql("SELECT copied(xs) FROM t").unwrap();
    assert_eq!(rows.to_hive_text(), "[1]\n");
    assert_eq!(*rows.batches()[0].column(0).data_type(), rows.columns()[0].1.to_arrow());
}

#[udf]
fn never_called(_: Option<i64>) -> f32 {
    unreachable!()
}

#[test]
fn no_rows_mean_no_calls_and_a_typed_result() {
    let mut session = table([("x", Arc::new(Int64Array::from(vec![1])))]);
    let rows = session.sql("SELECT never_called(x) FROM t WHERE x > 1").unwrap();
    assert!(rows.is_empty());
    assert_eq!(*rows.batches()[0].column(0).data_type(), DataType::Float32);
}

#[udf]
fn joined_texts(a: &str, b: Option<&str>) -> String {
    format!("{a}{}", b.unwrap_or("?"))
}

#[test]
fn a_dictionarys_values_may_be_null() {
    let values = Arc::new(StringArray::from(vec![Some("x"), None]));
    let mut session =
        table([("d", Arc::new(DictionaryArray::new(Int8Array::from(vec![0, 1]), values)))]);
    assert_sql!(session, "SELECT joined_texts(d, ''), joined_texts('', d) FROM t", "x\tx\nNULL\t?");
    assert_sql!(session, "SELECT count(d) FROM t", 1);
}

#[test]
fn string_layouts_mix() {
    let mut session = table([
        ("plain", Arc::new(StringArray::from(vec!["a"]))),
        ("large", Arc::new(LargeStringArray::from(vec!["b"]))),
        ("views", Arc::new(StringViewArray::from(vec!["longer than twelve"]))),
    ]);
    assert_sql!(
        session,
        "SELECT joined_texts(plain, large), joined_texts(views, plain) FROM t",
        "ab\tlonger than twelvea"
    );
}

#[udf]
fn clock(time: NaiveDateTime) -> String {
    time.time().to_string()
}

#[test]
fn an_instant_is_seen_in_the_sessions_zone() {
    let mut session =
        table([("at", Arc::new(TimestampSecondArray::from(vec![0]).with_timezone_utc()))]);
    assert_sql!(session, "SELECT clock(at) FROM t", "00:00:00");
    assert_sql!(session, "SET hive.local.time.zone=+02:00; SELECT clock(at) FROM t", "02:00:00");
}
