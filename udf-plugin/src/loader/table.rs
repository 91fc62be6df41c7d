//! A plugin's table kernel.

use std::slice;
use std::sync::Arc;

use udfkit_core::{Batch, Column, Result, Sink, TableKernel, TableOutput};

use super::function::LoadedCall;
use super::kernel::{KernelHandle, load};
use crate::abi::{UdfkitError, UdfkitSink, UdfkitTableRows};
use crate::crossing::column::Agreement;
use crate::crossing::error::{receive, report};

pub(super) struct LoadedTable {
    call: Arc<LoadedCall>,
    kernel: KernelHandle,
    output: Output,
}

/// The function's columns, and the rows that the host's sink is shown.
struct Output {
    agreements: Vec<Agreement>,
    rows: TableOutput,
}

impl LoadedTable {
    pub(super) fn new(call: &Arc<LoadedCall>) -> Result<Self> {
        let output =
            Output { agreements: call.result.table_columns()?, rows: TableOutput::default() };
        Ok(Self { call: Arc::clone(call), kernel: KernelHandle::new(call)?, output })
    }
}

impl TableKernel for LoadedTable {
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool> {
        let Self { call, kernel, output } = self;
        let (process, raw) = (kernel.plugin.process, kernel.raw);
        output.with_sink(sink, |sink| {
            // SAFETY: the kernel is alive, and the batch and the sink outlive the call.
            kernel.with_batch(call, batch, |batch| unsafe {
                receive(process(raw, batch, false, sink))
            })
        })
    }

    fn close(&mut self, sink: &mut Sink<'_>) -> Result<bool> {
        let KernelHandle { plugin, raw, .. } = self.kernel;
        // SAFETY: the kernel is alive, and the sink outlives the call.
        self.output.with_sink(sink, |sink| unsafe { receive((plugin.close)(raw, sink)) })
    }
}

/// The context of [`push`].
type Target<'a, 'b> = (&'a mut Output, &'a mut Sink<'b>);

impl Output {
    /// Gives `call` a C sink that feeds `sink`, and returns whether that wants more.
    fn with_sink(
        &mut self,
        sink: &mut Sink<'_>,
        call: impl FnOnce(&mut UdfkitSink) -> Result<()>,
    ) -> Result<bool> {
        let mut target: Target<'_, '_> = (self, sink);
        let mut raw = UdfkitSink { context: (&raw mut target).cast(), push, is_full: false };
        call(&mut raw)?;
        Ok(!raw.is_full)
    }

    /// # Safety
    /// The plugin made `given` for a kernel with these columns.
    unsafe fn load(&mut self, given: &UdfkitTableRows) -> Result<()> {
        let TableOutput { parents, columns } = &mut self.rows;
        parents.clear();
        if !given.parents.is_null() {
            // SAFETY: there is a parent for each row.
            parents.extend_from_slice(unsafe { slice::from_raw_parts(given.parents, given.rows) });
        }
        // The sink may have taken or replaced the last columns.
        let types = || self.agreements.iter().map(Agreement::sql_type);
        if !columns.iter().map(Column::sql_type).eq(types()) {
            *columns = types().map(Column::new).collect();
        }
        for (index, (agreement, column)) in self.agreements.iter().zip(columns).enumerate() {
            // SAFETY: there is an array for each column, in the agreed layout.
            unsafe { load(agreement, given.columns.add(index), column) }?;
        }
        Ok(())
    }
}

unsafe extern "C" fn push(raw: *mut UdfkitSink, rows: *const UdfkitTableRows) -> *mut UdfkitError {
    // SAFETY: the plugin passes the sink of the call that is running, and that kernel's rows.
    report(|| unsafe {
        let (output, sink) = &mut *(*raw).context.cast::<Target<'_, '_>>();
        output.load(&*rows)?;
        (*raw).is_full = !sink(&mut output.rows)?;
        output.rows.columns.iter_mut().for_each(Column::clear);
        Ok(())
    })
}
