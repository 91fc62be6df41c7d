//! Runs an aggregate for the host.

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_buffer::BooleanBuffer;
use udfkit_core::{Batch, Column, Groups, Kind, Result, SqlType};
use udfkit_host::ArrowAggregate;

use super::arguments::Arguments;
use super::kernel::{Kernel, Work, not_of_kind};
use super::list;
use super::results::Results;
use super::site::BoundCall;
use crate::abi::{UdfkitBatch, UdfkitColumn, UdfkitError, UdfkitGroups, UdfkitKernel};
use crate::crossing::column::Agreement;
use crate::crossing::error::report;
use crate::crossing::misuse;

pub(super) struct Aggregate {
    states: ArrowAggregate,
    partial: Agreement,
    stored: Agreement,
    filter: Agreement,
}

impl Aggregate {
    pub(super) fn new(call: &BoundCall) -> Result<Self> {
        Ok(Self {
            states: call.site.aggregate()?,
            partial: call.state()?,
            stored: Agreement::exact("a stored state", &SqlType::Binary),
            filter: Agreement::exact("the filter", &SqlType::Boolean),
        })
    }

    /// The rows where the filter is true, which it is not where it is NULL.
    unsafe fn kept_rows(&self, filter: &UdfkitColumn, rows: usize) -> Result<BooleanBuffer> {
        let mut column = Column::new(&SqlType::Boolean);
        // SAFETY: the interface's rules.
        unsafe { self.filter.load(filter, &mut column, self.states.site().context()) }?;
        if column.len() != rows {
            return Err(misuse(format_args!("the filter has {} rows, not {rows}", column.len())));
        }
        let filter = column.take_arrow();
        let values = filter.as_boolean().values();
        Ok(filter.nulls().map_or_else(|| values.clone(), |known| values & known.inner()))
    }
}

/// Runs the body of a call that takes an aggregate's kernel.
unsafe fn run(
    kernel: *mut UdfkitKernel,
    body: impl FnOnce(&mut Aggregate, &mut Arguments, &Results) -> Result<()>,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    report(|| match unsafe { Kernel::of(kernel) } {
        Kernel { work: Work::Aggregate(aggregate), arguments, results } => {
            body(aggregate, arguments, results)
        }
        _ => Err(not_of_kind(Kind::Aggregate)),
    })
}

unsafe fn groups_of<'a>(groups: UdfkitGroups, rows: usize) -> Groups<'a> {
    if groups.each.is_null() {
        return Groups::One(groups.one);
    }
    // SAFETY: by the interface's rules, there is a group for each row.
    Groups::Each(unsafe { list(groups.each, rows) })
}

pub(super) unsafe extern "C" fn grow(
    kernel: *mut UdfkitKernel,
    group_count: usize,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe { run(kernel, |aggregate, _, _| aggregate.states.kernel(group_count).map(drop)) }
}

pub(super) unsafe extern "C" fn update(
    kernel: *mut UdfkitKernel,
    batch: *const UdfkitBatch,
    groups: UdfkitGroups,
    filter: *const UdfkitColumn,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |aggregate, arguments, _| {
            let rows = (*batch).rows;
            let filter =
                filter.as_ref().map(|filter| aggregate.kept_rows(filter, rows)).transpose()?;
            arguments.with_columns(&*batch, false, |columns, _| {
                let kernel = aggregate.states.kernel(groups.count)?;
                kernel.update(&Batch::new(rows, columns), groups_of(groups, rows), filter.as_ref())
            })
        })
    }
}

pub(super) unsafe extern "C" fn states(
    kernel: *mut UdfkitKernel,
    start: usize,
    end: usize,
    out: *mut FFI_ArrowArray,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |Aggregate { states, partial, .. }, _, _| {
            states.partial(start..end).map(|array| out.write(partial.export_array(&array)))
        })
    }
}

pub(super) unsafe extern "C" fn merge(
    kernel: *mut UdfkitKernel,
    given: *const UdfkitColumn,
    groups: UdfkitGroups,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |Aggregate { states, partial, .. }, _, _| {
            let given = partial.import(&*given)?;
            states.merge(&given, groups_of(groups, given.len()), groups.count)
        })
    }
}

pub(super) unsafe extern "C" fn store(
    kernel: *mut UdfkitKernel,
    start: usize,
    end: usize,
    out: *mut FFI_ArrowArray,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |Aggregate { states, stored, .. }, _, _| {
            states.store(start..end).map(|array| out.write(stored.export_array(&array)))
        })
    }
}

pub(super) unsafe extern "C" fn restore(
    kernel: *mut UdfkitKernel,
    given: *const UdfkitColumn,
    groups: UdfkitGroups,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |Aggregate { states, stored, .. }, _, _| {
            let given = stored.import(&*given)?;
            states.restore(&given, groups_of(groups, given.len()), groups.count)
        })
    }
}

pub(super) unsafe extern "C" fn results(
    kernel: *mut UdfkitKernel,
    start: usize,
    end: usize,
    out: *mut FFI_ArrowArray,
    schema: *mut FFI_ArrowSchema,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |aggregate, _, results| {
            let values = aggregate.states.results(start..end)?;
            results.write(&mut results.column_of(0, &values)?, out, schema)
        })
    }
}

pub(super) unsafe extern "C" fn reset(kernel: *mut UdfkitKernel, group: usize) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe { run(kernel, |aggregate, _, _| aggregate.states.reset(group)) }
}

pub(super) unsafe extern "C" fn drop_first(
    kernel: *mut UdfkitKernel,
    groups: usize,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe { run(kernel, |aggregate, _, _| aggregate.states.drop_first(groups)) }
}

pub(super) unsafe extern "C" fn size(
    kernel: *mut UdfkitKernel,
    bytes: *mut usize,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    unsafe {
        run(kernel, |aggregate, _, _| {
            bytes.write(aggregate.states.size());
            Ok(())
        })
    }
}
