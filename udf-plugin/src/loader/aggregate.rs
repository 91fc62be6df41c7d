//! A plugin's aggregate kernel.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use arrow_array::ffi::FFI_ArrowArray;
use arrow_array::{Array, BooleanArray};
use arrow_buffer::BooleanBuffer;
use udfkit_core::{AggregateKernel, Batch, Column, Groups, Result, SqlType};

use super::function::LoadedCall;
use super::kernel::{KernelHandle, fill};
use super::outgoing::Outgoing;
use crate::abi::{UdfkitColumn, UdfkitError, UdfkitGroups, UdfkitKernel};
use crate::crossing::column::Agreement;
use crate::crossing::error::receive;
use crate::crossing::misuse;

pub(super) struct LoadedAggregate {
    call: Arc<LoadedCall>,
    kernel: KernelHandle,
    partial: Agreement,
    stored: Agreement,
}

/// The plugin's `merge` or `restore`.
type Merge =
    unsafe extern "C" fn(*mut UdfkitKernel, *const UdfkitColumn, UdfkitGroups) -> *mut UdfkitError;

impl LoadedAggregate {
    pub(super) fn new(call: &Arc<LoadedCall>) -> Result<Self> {
        let state_type = call.plan.state_type.as_ref().ok_or("an aggregate has no state type")?;
        Ok(Self {
            call: Arc::clone(call),
            kernel: KernelHandle::new(call)?,
            partial: Agreement::exact("a state", state_type),
            stored: Agreement::exact("a stored state", &SqlType::Binary),
        })
    }

    /// `agreement` is the one that the plugin reads `merge`'s column by.
    fn merge_by(
        &self,
        merge: Merge,
        agreement: &Agreement,
        states: &Column,
        groups: Groups<'_>,
    ) -> Result<()> {
        let groups = raw_groups(groups, states.len())?;
        let mut states = Outgoing::shared(agreement, states)?;
        // SAFETY: the column has the agreed type, and each of its rows has a group.
        unsafe { receive(merge(self.kernel.raw, &states.as_raw(), groups)) }
    }
}

/// The plugin reads a group for each row, so there must be that many.
fn raw_groups(groups: Groups<'_>, rows: usize) -> Result<UdfkitGroups> {
    match groups {
        Groups::One(one) => Ok(UdfkitGroups { each: ptr::null(), one, count: 0 }),
        Groups::Each(each) if each.len() >= rows => {
            Ok(UdfkitGroups { each: each.as_ptr(), one: 0, count: 0 })
        }
        Groups::Each(each) => {
            Err(misuse(format_args!("the host gave {} groups for {rows} rows", each.len())))
        }
    }
}

impl AggregateKernel for LoadedAggregate {
    fn resize(&mut self, groups: usize) -> Result<()> {
        // SAFETY: the kernel is alive.
        unsafe { receive((self.kernel.plugin.grow)(self.kernel.raw, groups)) }
    }

    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()> {
        let groups = raw_groups(groups, batch.rows)?;
        let mut filter =
            filter.map(|bits| FFI_ArrowArray::new(&BooleanArray::from(bits.clone()).to_data()));
        let filter = filter.as_mut().map(|array| UdfkitColumn {
            array,
            schema: ptr::null(),
            is_checked: true,
        });
        let filter = filter.as_ref().map_or(ptr::null(), ptr::from_ref);
        let (update, raw) = (self.kernel.plugin.update, self.kernel.raw);
        // SAFETY: each row has a group, and the filter is boolean and outlives the call.
        self.kernel.with_batch(&self.call, batch, |batch| unsafe {
            receive(update(raw, batch, groups, filter))
        })
    }

    fn merge(&mut self, states: &Column, groups: Groups<'_>) -> Result<()> {
        self.merge_by(self.kernel.plugin.merge, &self.partial, states, groups)
    }

    fn restore(&mut self, stored: &Column, groups: Groups<'_>) -> Result<()> {
        self.merge_by(self.kernel.plugin.restore, &self.stored, stored, groups)
    }

    fn state(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        let KernelHandle { plugin, raw, .. } = self.kernel;
        // SAFETY: partial states have their type's exact form.
        unsafe {
            fill(&self.partial, out, |array| (plugin.states)(raw, groups.start, groups.end, array))
        }
    }

    fn store(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        let KernelHandle { plugin, raw, .. } = self.kernel;
        // SAFETY: stored states are a binary column.
        unsafe {
            fill(&self.stored, out, |array| (plugin.store)(raw, groups.start, groups.end, array))
        }
    }

    fn finish(&mut self, Range { start, end }: Range<usize>, out: &mut Column) -> Result<()> {
        let KernelHandle { plugin, raw, .. } = self.kernel;
        // SAFETY: the kernel was made for the agreed result.
        unsafe {
            fill(&self.call.result, out, |array| {
                (plugin.results)(raw, start, end, array, ptr::null_mut())
            })
        }
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        // SAFETY: the kernel is alive.
        unsafe { receive((self.kernel.plugin.reset)(self.kernel.raw, group)) }
    }

    fn drop_first(&mut self, groups: usize) -> Result<()> {
        // SAFETY: the kernel is alive.
        unsafe { receive((self.kernel.plugin.drop_first)(self.kernel.raw, groups)) }
    }

    fn size(&mut self) -> usize {
        let mut bytes = 0;
        // SAFETY: the kernel is alive.
        let outcome = unsafe { receive((self.kernel.plugin.size)(self.kernel.raw, &mut bytes)) };
        if let Err(error) = outcome {
            log::error!("cannot size an aggregate's states: {error}");
        }
        bytes
    }
}
