//! What a plugin's kernels of all three kinds share.

use std::ptr;

use arrow_array::ffi::FFI_ArrowArray;
use udfkit_core::{Batch, Column, Result};

use super::function::LoadedCall;
use super::outgoing::{NO_SETTINGS, Outgoing};
use crate::abi::{UdfkitBatch, UdfkitColumn, UdfkitError, UdfkitKernel, UdfkitPlugin};
use crate::crossing::column::Agreement;
use crate::crossing::error::receive;

/// A kernel in the plugin, which is freed with this.
pub(super) struct KernelHandle {
    pub(super) plugin: &'static UdfkitPlugin,
    pub(super) raw: *mut UdfkitKernel,
    /// The arguments of the call that is running, and the pointers to them. Their memory is reused.
    outgoing: Vec<Outgoing>,
    pointers: Vec<UdfkitColumn>,
}

// SAFETY: the interface lets a kernel and arrays move between threads, and `pointers` are stale between calls.
unsafe impl Send for KernelHandle {}

impl KernelHandle {
    pub(super) fn new(call: &LoadedCall) -> Result<Self> {
        let (plugin, mut raw) = (call.site.plugin, ptr::null_mut());
        let layout = call.result.schema()?;
        // SAFETY: the call site is alive, and the schema outlives the call.
        unsafe { receive((plugin.new_kernel)(call.site.raw, &layout, &mut raw)) }?;
        Ok(Self { plugin, raw, outgoing: Vec::new(), pointers: Vec::new() })
    }

    /// Gives `send` a batch that keeps the interface's rules while it runs.
    #[inline]
    pub(super) fn with_batch(
        &mut self,
        call: &LoadedCall,
        batch: &Batch<'_>,
        send: impl FnOnce(&UdfkitBatch) -> Result<()>,
    ) -> Result<()> {
        let outcome = self.share(call, batch).and_then(|()| {
            self.pointers.clear();
            self.pointers.extend(self.outgoing.iter_mut().map(Outgoing::as_raw));
            let (argument_count, arguments) = (self.pointers.len(), self.pointers.as_ptr());
            send(&UdfkitBatch { rows: batch.rows, argument_count, arguments })
        });
        self.outgoing.clear();
        outcome
    }

    #[inline]
    fn share(&mut self, call: &LoadedCall, batch: &Batch<'_>) -> Result<()> {
        self.outgoing.clear();
        for (index, agreement) in call.arguments.iter().enumerate() {
            let is_deferred = batch.deferred.is_some() && call.plan.lazy[index];
            let column =
                batch.columns.get(index).filter(|_| !call.is_constant[index] && !is_deferred);
            let outgoing = column.map(|column| Outgoing::shared(agreement, column)).transpose()?;
            self.outgoing.push(outgoing.unwrap_or_default());
        }
        Ok(())
    }
}

impl Drop for KernelHandle {
    fn drop(&mut self) {
        // SAFETY: this plugin made the kernel, and nothing uses it from now on.
        unsafe { (self.plugin.release_kernel)(self.raw) };
    }
}

/// Replaces `out` with the array that the plugin writes during `call`.
///
/// # Safety
/// `call` returns what a call of the plugin did, which on success wrote an array in the agreed layout.
#[inline]
pub(super) unsafe fn fill(
    agreement: &Agreement,
    out: &mut Column,
    call: impl FnOnce(*mut FFI_ArrowArray) -> *mut UdfkitError,
) -> Result<()> {
    // Gives the last result's memory back first, so that this one can have it while it is in the cache.
    out.clear();
    let mut array = FFI_ArrowArray::empty();
    // SAFETY: the caller's promise.
    unsafe {
        receive(call(&mut array))?;
        load(agreement, &mut array, out)
    }
}

/// Replaces `out` with an array that the plugin made, which it moves out.
///
/// # Safety
/// `array` has the agreed layout.
#[inline]
pub(super) unsafe fn load(
    agreement: &Agreement,
    array: *mut FFI_ArrowArray,
    out: &mut Column,
) -> Result<()> {
    let column = UdfkitColumn { array, schema: ptr::null(), is_checked: true };
    // SAFETY: the caller's promise, and a plugin's arrays are valid.
    unsafe { agreement.load(&column, out, &NO_SETTINGS) }
}
