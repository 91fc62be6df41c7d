//! Hive and Spark call row by row: once warm, such a call allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use udfkit::Groups;
use udfkit::prelude::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations of a second pass over some rows, each refilled into the same columns.
fn warm_allocations(types: &str, rows: &[&[Option<Value>]], mut call: impl FnMut(&Batch)) -> usize {
    let mut columns: Vec<Column> =
        crate::arguments(types).iter().map(|argument| Column::new(&argument.ty)).collect();
    let mut pass = || {
        let before = ALLOCATIONS.get();
        for row in rows {
            for (column, cell) in columns.iter_mut().zip(*row) {
                column.clear();
                column.push(cell).unwrap();
            }
            call(&Batch::new(1, &columns));
        }
        ALLOCATIONS.get() - before
    };
    assert!(pass() > 0, "the allocator counts");
    pass()
}

#[udf]
fn total(values: Variadic<i64>) -> i64 {
    values.iter().sum()
}

#[udf]
fn nth_piece<'a>(
    text: &'a str,
    separator: Parsed<char>,
    places: List<i32>,
) -> ListOf<impl Iterator<Item = Option<&'a str>>> {
    let first = places.get(0).unwrap_or(0) as usize;
    ListOf([text.split(*separator).nth(first)].into_iter())
}

#[test]
fn a_warm_one_row_scalar_allocates_nothing() {
    let (int, text) = (Some(Value::Int(1)), Some(Value::from("a,bc")));
    let cases = [
        ("blend", "int;string;boolean", vec![int.clone(), Some("2.5".into()), Some(true.into())]),
        ("total", &"int;".repeat(20), vec![int.clone(); 20]),
        ("strip", "int", vec![int.clone()]),
        ("join", "string;string", vec![text.clone(), None]),
        (
            "nth_piece",
            "string;string;array<int>",
            vec![text, Some(",".into()), Some(Value::Array(vec![int]))],
        ),
    ];
    for (name, types, row) in cases {
        let bound = crate::bind(name, types).unwrap();
        let (mut kernel, mut out) = (bound.scalar().unwrap(), Column::new(&bound.plan.result_type));
        let allocations = warm_allocations(types, &[&vec![None; row.len()], &row], |batch| {
            kernel.evaluate(batch, &mut out, None).unwrap()
        });
        assert_eq!((allocations, out.is_null(0)), (0, false), "{name}");
    }
}

#[test]
fn a_warm_one_row_aggregate_allocates_nothing() {
    let mut kernel = crate::bind("digest", "int").unwrap().aggregate().unwrap();
    kernel.resize(1).unwrap();
    let allocations = warm_allocations("int", &[&[None], &[Some(1.into())]], |batch| {
        kernel.update(batch, Groups::One(0), None).unwrap()
    });
    assert_eq!(allocations, 0);
}
