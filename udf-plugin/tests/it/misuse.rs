//! What safe Rust can get wrong in calling a loaded function. Each mistake is an error, as the two
//! sides would otherwise read each other's memory by different layouts.

use std::fmt::Debug;

use arrow_buffer::BooleanBuffer;
use udfkit_core::{
    Argument, Batch, Bound, Column, Context, Deferred, ErrorKind, Groups, Result, SqlType,
};

use crate::kernels::{bind, numbers};
use crate::{function, probes};

/// A type that a call is bound to, and another that differs from it at some depth.
const MISMATCHES: [(&str, &str); 10] = [
    ("string", "binary"),
    ("string", "int"),
    ("bigint", "tinyint"),
    ("decimal(10,2)", "decimal(10,0)"),
    ("timestamp", "decimal(38,0)"),
    ("array<string>", "array<binary>"),
    ("array<array<bigint>>", "array<array<boolean>>"),
    ("map<int,array<timestamp>>", "map<int,array<decimal(38,0)>>"),
    ("struct<a:int,b:struct<c:string>>", "struct<a:int,b:struct<c:binary>>"),
    ("struct<a:int,b:int>", "struct<a:int>"),
];

#[track_caller]
fn is_refused(outcome: Result<impl Debug>, parts: &[&str]) {
    assert_eq!(outcome.as_ref().unwrap_err().kind(), ErrorKind::HostMisuse, "{outcome:?}");
    crate::fails(outcome, parts);
}

fn bound_to(name: &str, ty: &str) -> Bound {
    bind(&probes(), name, ty.parse().unwrap(), &Context::default())
}

fn null(ty: &str) -> Column {
    Column::nulls(&ty.parse().unwrap(), 1)
}

#[test]
fn bytes_are_not_read_as_text() -> Result<()> {
    let bytes = [Column::from_values(&SqlType::Binary, [&b"\xF0"[..]])?];
    let mut kernel = bound_to("stripped", "string").scalar()?;
    let outcome = kernel.evaluate(&Batch::new(1, &bytes), &mut null("string"), None);
    is_refused(outcome, &["argument 1", "string", "binary"]);
    Ok(())
}

#[test]
fn an_argument_a_constant_and_a_result_must_have_the_bound_type() -> Result<()> {
    for (bound, given) in MISMATCHES {
        let mut kernel = bound_to("echo", bound).scalar()?;
        let mut evaluate = |argument, result| {
            kernel.evaluate(&Batch::new(1, &[null(argument)]), &mut null(result), None)
        };
        is_refused(evaluate(given, bound), &["argument 1", bound, given]);
        is_refused(evaluate(bound, given), &["result", bound, given]);
        evaluate(bound, bound)?;

        let constant = Argument { ty: bound.parse()?, ..Argument::constant(null(given)) };
        let outcome = function(&probes(), "echo").bind(&[constant], &Context::default());
        is_refused(outcome, &["argument 1", bound, given]);
    }
    Ok(())
}

#[test]
fn a_lazy_argument_must_have_the_bound_type() -> Result<()> {
    struct GivesBytes;
    impl Deferred for GivesBytes {
        fn evaluate(&self, _: usize, _: usize, out: &mut Column) -> Result<()> {
            *out = Column::from_values(&SqlType::Binary, [&b"\xF0"[..]])?;
            Ok(())
        }
    }
    let arguments = [SqlType::String, SqlType::String].map(Argument::column);
    let bound = function(&probes(), "or_else").bind(&arguments, &Context::default())?;
    let batch = Batch { rows: 1, columns: &[null("string")], deferred: Some(&GivesBytes) };
    let outcome = bound.scalar()?.evaluate(&batch, &mut null("string"), None);
    is_refused(outcome, &["argument 2", "binary"]);
    Ok(())
}

#[test]
fn one_column_does_not_take_both_states_and_results() -> Result<()> {
    let bound = bound_to("unique", "bigint");
    let (mut kernel, mut states) = (bound.aggregate()?, null("binary"));
    kernel.resize(1)?;
    kernel.state(0..1, &mut states)?;
    is_refused(kernel.finish(0..1, &mut states), &["bigint", "binary"]);
    is_refused(kernel.state(0..1, &mut numbers([])), &["binary", "bigint"]);
    is_refused(kernel.store(0..1, &mut null("string")), &["binary", "string"]);
    is_refused(kernel.merge(&numbers([7]), Groups::One(0)), &["binary", "bigint"]);
    is_refused(kernel.restore(&numbers([7]), Groups::One(0)), &["binary", "bigint"]);
    Ok(())
}

#[test]
fn a_sink_that_replaces_a_column_gets_the_next_rows_in_their_own_type() -> Result<()> {
    let (mut kernel, mut batches) = (bound_to("below", "bigint").table()?, 0);
    kernel.process(&Batch::new(1, &[numbers([i64::MAX])]), &mut |rows| {
        assert_eq!(*rows.columns[0].sql_type(), SqlType::BigInt);
        rows.columns[0] = null("string");
        batches += 1;
        Ok(batches < 3)
    })?;
    assert_eq!(batches, 3);
    Ok(())
}

#[test]
fn lengths_must_agree() -> Result<()> {
    let mut kernel = bound_to("unique", "bigint").aggregate()?;
    let (two, mut states) = ([numbers([1, 2])], null("binary"));
    kernel.resize(2)?;
    kernel.state(0..2, &mut states)?;
    is_refused(kernel.update(&Batch::new(2, &[]), Groups::One(0), None), &["argument 1"]);
    is_refused(kernel.update(&Batch::new(9, &two), Groups::One(0), None), &["9 rows"]);
    is_refused(kernel.update(&Batch::new(2, &two), Groups::Each(&[0]), None), &["group"]);
    crate::fails(kernel.update(&Batch::new(2, &two), Groups::Each(&[0, 2]), None), &["unique"]);
    is_refused(kernel.merge(&states, Groups::Each(&[0])), &["group"]);
    let filter = BooleanBuffer::new_set(1);
    is_refused(kernel.update(&Batch::new(2, &two), Groups::One(0), Some(&filter)), &["filter"]);
    Ok(())
}
