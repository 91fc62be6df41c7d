//! Runs a table function for the host.

use std::ptr;

use udfkit_core::{Batch, Kind, Result, TableOutput};

use super::kernel::{Kernel, Work, not_of_kind};
use super::results::Results;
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
        let batch = &*batch;
        if outer {
            let pushed =
                table.process(&arguments.agreed.arrays(batch)?, batch.rows, true, |rows| {
                    let columns = rows.columns.iter().enumerate();
                    let columns = columns.map(|(index, values)| results.column_of(index, values));
                    let parents = rows.parents.iter().flat_map(|parents| parents.values()).copied();
                    let (columns, parents) = (columns.collect::<Result<_>>()?, parents.collect());
                    push(&mut TableOutput { parents, columns }, results, sink)
                });
            return pushed.map(drop);
        }
        arguments.with_columns(batch, false, |columns, _| {
            let batch = Batch::new(batch.rows, columns);
            table.kernel().process(&batch, &mut |output| push(output, results, sink)).map(drop)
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
        table.kernel().close(&mut |output| push(output, results, sink)).map(drop)
    })
}

/// Gives rows to the host's sink, and returns whether that wants more.
unsafe fn push(output: &mut TableOutput, results: &Results, sink: *mut UdfkitSink) -> Result<bool> {
    let rows = output.rows();
    let (mut columns, mut schemas) = (Vec::with_capacity(output.columns.len()), Vec::new());
    for (index, values) in output.columns.iter_mut().enumerate() {
        let (array, schema) = results.export(index, values)?;
        columns.push(array);
        schemas.extend(schema);
    }
    let raw = UdfkitTableRows {
        rows,
        parents: if output.parents.len() == rows { output.parents.as_ptr() } else { ptr::null() },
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
