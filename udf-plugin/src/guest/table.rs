//! Runs a table function for the host.

use std::ptr;

use udfkit_core::{Kind, Result};
use udfkit_host::TableRows;

use super::kernel::{Kernel, Results, Work, not_of_kind};
use crate::abi::{UdfkitBatch, UdfkitError, UdfkitKernel, UdfkitSink, UdfkitTableRows};
use crate::crossing::error::{receive, report};

pub(super) unsafe extern "C" fn process(
    kernel: *mut UdfkitKernel,
    batch: *const UdfkitBatch,
    outer: bool,
    sink: *mut UdfkitSink,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    report(|| unsafe {
        let Kernel { work: Work::Table(table), arguments, results } = Kernel::of(kernel) else {
            return Err(not_of_kind(Kind::Table));
        };
        arguments.with(&*batch, false, |data, _, _| {
            table.process(data, (*batch).rows, outer, |rows| push(rows, results, sink)).map(drop)
        })
    })
}

pub(super) unsafe extern "C" fn close(
    kernel: *mut UdfkitKernel,
    sink: *mut UdfkitSink,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    report(|| unsafe {
        let Kernel { work: Work::Table(table), results, .. } = Kernel::of(kernel) else {
            return Err(not_of_kind(Kind::Table));
        };
        table.close(|rows| push(rows, results, sink)).map(drop)
    })
}

/// Gives rows to the host's sink, and returns whether that wants more.
unsafe fn push(rows: TableRows, results: &Results, sink: *mut UdfkitSink) -> Result<bool> {
    let (mut columns, mut schemas) = (Vec::with_capacity(rows.columns.len()), Vec::new());
    for (index, values) in rows.columns.into_iter().enumerate() {
        let (array, schema) = results.export(index, values)?;
        columns.push(array);
        schemas.extend(schema);
    }
    let raw = UdfkitTableRows {
        rows: rows.rows,
        parents: rows.parents.as_ref().map_or(ptr::null(), |parents| parents.values().as_ptr()),
        column_count: columns.len(),
        columns: columns.as_mut_ptr(),
        schemas: if schemas.is_empty() { ptr::null() } else { schemas.as_ptr() },
    };
    // SAFETY: the interface's rules.
    unsafe {
        receive(((*sink).push)(sink, &raw))?;
        Ok(!(*sink).is_full)
    }
}
