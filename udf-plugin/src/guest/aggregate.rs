//! Runs an aggregate for the host.

use arrow_array::BooleanArray;
use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use udfkit_core::{Column, Groups, Kind, Result, SqlType};
use udfkit_host::{ArrowAggregate, CallSite};

use super::kernel::{Arguments, Kernel, Results, Work, not_of_kind};
use super::list;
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
    pub(super) fn new(site: &CallSite, partial: Agreement) -> Result<Self> {
        Ok(Self {
            states: site.aggregate()?,
            partial,
            stored: Agreement::exact("a stored state", &SqlType::Binary),
            filter: Agreement::exact("the filter", &SqlType::Boolean),
        })
    }

    unsafe fn take_filter(&self, filter: &UdfkitColumn, rows: usize) -> Result<BooleanArray> {
        // SAFETY: the interface's rules.
        let filter = unsafe { self.filter.take(filter) }?;
        if filter.len() != rows {
            return Err(misuse(format_args!("the filter has {} rows, not {rows}", filter.len())));
        }
        if let Some(plain) = filter.as_boolean_opt() {
            return Ok(plain.clone());
        }
        let mut decoded =
            Column::from_arrow(&filter, &SqlType::Boolean, self.states.site().context())?;
        Ok(decoded.take_arrow().as_boolean().clone())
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
    // SAFETY: by the interface's rules, there is a group for each row.
    if groups.each.is_null() {
        Groups::One(groups.one)
    } else {
        Groups::Each(unsafe { list(groups.each, rows) })
    }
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
                filter.as_ref().map(|filter| aggregate.take_filter(filter, rows)).transpose()?;
            arguments.with(&*batch, false, |data, _, _| {
                aggregate.states.update(
                    data,
                    rows,
                    groups_of(groups, rows),
                    groups.count,
                    filter.as_ref(),
                )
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
            partial.export(states.partial(start..end)?).map(|array| out.write(array))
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
            let given = partial.take(&*given)?;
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
            stored.export(states.store(start..end)?).map(|array| out.write(array))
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
            let given = stored.take(&*given)?;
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
            results.write(aggregate.states.results(start..end)?, out, schema)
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
