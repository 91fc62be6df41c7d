//! Runs a scalar function for the host.

use std::ffi::c_void;
use std::ptr;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use udfkit_core::{Batch, Column, Deferred, Kind, Result};

use super::arguments::AgreedArguments;
use super::kernel::{Kernel, Work, not_of_kind};
use crate::abi::{UdfkitBatch, UdfkitColumn, UdfkitError, UdfkitKernel, UdfkitScalarCallbacks};
use crate::crossing::error::{Exported, receive, report};

pub(super) unsafe extern "C" fn evaluate(
    kernel: *mut UdfkitKernel,
    batch: *const UdfkitBatch,
    callbacks: *const UdfkitScalarCallbacks,
    result: *mut FFI_ArrowArray,
    schema: *mut FFI_ArrowSchema,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    report(|| unsafe {
        let Kernel { work: Work::Scalar(scalar), arguments, results } = Kernel::of(kernel) else {
            return Err(not_of_kind(Kind::Scalar));
        };
        let (host, compute, row_failed) = match callbacks.as_ref() {
            Some(callbacks) => (callbacks.context, callbacks.compute_lazy, callbacks.row_failed),
            None => (ptr::null_mut(), None, None),
        };
        let (batch, mut failed) = (&*batch, Vec::new());
        // The host layer runs a function once for each value of a dictionary, which a column does not keep.
        if compute.is_none() && row_failed.is_none() && arguments.agreed.has_dictionary(batch)? {
            let values =
                scalar.evaluate(&arguments.agreed.arrays(batch)?, batch.rows, None, None)?;
            return results.write(&mut results.column_of(0, &values)?, result, schema);
        }
        arguments.with_columns(batch, compute.is_some(), |columns, agreed| {
            let lazy = compute.map(|compute| LazyArguments { host, compute, agreed });
            let deferred = lazy.as_ref().map(|lazy| lazy as &dyn Deferred);
            let batch = Batch { rows: batch.rows, columns, deferred };
            let values = scalar.evaluate_columns(&batch, row_failed.map(|_| &mut failed))?;
            results.write(values, result, schema)
        })?;
        if let Some(row_failed) = row_failed {
            for (row, error) in failed.into_iter().zip(scalar.take_failures()) {
                row_failed(host, row, &Exported::new(&error).raw);
            }
        }
        Ok(())
    })
}

/// Asks the host for lazy arguments, during one call.
struct LazyArguments<'a> {
    host: *mut c_void,
    compute: unsafe extern "C" fn(*mut c_void, usize, usize, *mut UdfkitColumn) -> *mut UdfkitError,
    agreed: &'a AgreedArguments,
}

impl Deferred for LazyArguments<'_> {
    fn evaluate(&self, argument: usize, row: usize, out: &mut Column) -> Result<()> {
        let mut array = FFI_ArrowArray::empty();
        let mut value = UdfkitColumn { array: &mut array, schema: ptr::null(), is_checked: false };
        // SAFETY: the host gave this function and its pointer for the call that is running, and
        // fills in the column by the interface's rules.
        unsafe {
            receive((self.compute)(self.host, argument, row, &mut value))?;
            self.agreed.each[argument].load(&value, out, self.agreed.context())
        }
    }
}
