//! A plugin's scalar kernel.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use udfkit_core::{Batch, Column, Deferred, Error, Result, ScalarKernel};

use super::function::LoadedCall;
use super::kernel::{KernelHandle, fill};
use super::outgoing::NO_SETTINGS;
use crate::abi::{UdfkitColumn, UdfkitError, UdfkitScalarCallbacks};
use crate::crossing::column::Agreement;
use crate::crossing::error::{copy, report};

pub(super) struct LoadedScalar {
    call: Arc<LoadedCall>,
    kernel: KernelHandle,
    failures: Vec<Error>,
}

impl LoadedScalar {
    pub(super) fn new(call: &Arc<LoadedCall>) -> Result<Self> {
        Ok(Self { call: Arc::clone(call), kernel: KernelHandle::new(call)?, failures: Vec::new() })
    }
}

impl ScalarKernel for LoadedScalar {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        self.failures.clear();
        let Self { call, kernel, failures } = self;
        let lists_failures = failed.is_some();
        let mut caller =
            Caller { arguments: &call.arguments, deferred: batch.deferred, failed, failures };
        let callbacks = UdfkitScalarCallbacks {
            context: (&raw mut caller).cast(),
            compute_lazy: batch.deferred.is_some().then_some(compute_lazy),
            row_failed: lists_failures.then_some(row_failed),
        };
        let (evaluate, raw) = (kernel.plugin.evaluate, kernel.raw);
        // SAFETY: the callbacks' context outlives the call, and the kernel was made for the agreed result.
        kernel.with_batch(call, batch, |batch| unsafe {
            fill(&call.result, out, |array| {
                evaluate(raw, batch, &callbacks, array, ptr::null_mut())
            })
        })
    }

    fn take_failures(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.failures)
    }
}

/// The context of the two callbacks below.
struct Caller<'a> {
    arguments: &'a [Agreement],
    deferred: Option<&'a dyn Deferred>,
    failed: Option<&'a mut Vec<usize>>,
    failures: &'a mut Vec<Error>,
}

unsafe extern "C" fn compute_lazy(
    context: *mut c_void,
    argument: usize,
    row: usize,
    value: *mut UdfkitColumn,
) -> *mut UdfkitError {
    report(|| {
        // SAFETY: the plugin passes the context of the call that is running, and a column to fill in.
        let (caller, value) = unsafe { (&*context.cast::<Caller<'_>>(), &mut *value) };
        let agreement = &caller.arguments[argument];
        let mut column = Column::new(agreement.sql_type());
        caller.deferred.ok_or("no argument is deferred")?.evaluate(argument, row, &mut column)?;
        let array = agreement.export(&mut column, &NO_SETTINGS)?;
        // SAFETY: the plugin gave this place for the array.
        unsafe { value.array.write(array) };
        value.is_checked = true;
        Ok(())
    })
}

unsafe extern "C" fn row_failed(context: *mut c_void, row: usize, error: *const UdfkitError) {
    // SAFETY: the plugin passes the context of the call that is running, and a valid error.
    let (caller, error) = unsafe { (&mut *context.cast::<Caller<'_>>(), copy(&*error)) };
    caller.failed.iter_mut().for_each(|failed| failed.push(row));
    caller.failures.push(error);
}
