//! Runs the plugin's kernels for the host.

use std::mem;
use std::ops::Range;

use arrow_array::cast::AsArray;
use udfkit_core::{
    AggregateKernel, Batch, Column, Deferred, Groups, Kernels, Result, ScalarKernel, SqlType,
    TableKernel, TableOutput,
};

use super::CallSite;
use crate::abi::{
    Callback, Handle, LazyValue, Owned, RawBatch, RawColumn, RawGroups, RawRows, Status,
};

/// What a `kernel` handle holds.
struct Running<K: ?Sized> {
    kernel: Box<K>,
    inputs: Inputs,
    result: Column,
    state: Column,
}

type Scalar = Running<dyn ScalarKernel>;
type Aggregate = Running<dyn AggregateKernel>;
type Table = Running<dyn TableKernel>;

impl<K: Send + ?Sized + 'static> Running<K> {
    fn start(kernel: Box<K>, site: &CallSite) -> Handle {
        let plan = &site.bound.plan;
        Handle::new(Self {
            kernel,
            inputs: Inputs(site.argument_types.iter().map(Column::new).collect()),
            result: Column::new(&plan.result_type),
            state: Column::new(plan.state_type.as_ref().unwrap_or(&SqlType::Void)),
        })
    }
}

/// A column for each argument, empty between calls so that the host's buffers go back to it.
struct Inputs(Vec<Column>);

impl Inputs {
    fn run<T>(
        &mut self,
        mut batch: RawBatch<'_>,
        body: impl FnOnce(&Batch<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut given =
            batch.columns.iter_mut().zip(&mut self.0).filter(|(raw, _)| !raw.is_absent());
        let loaded = given.try_for_each(|(raw, column)| raw.move_into(column));
        let deferred = batch.deferred.map(|deferred| deferred as &dyn Deferred);
        let outcome =
            loaded.and_then(|()| body(&Batch { rows: batch.rows, columns: &self.0, deferred }));
        self.0.iter_mut().for_each(Column::clear);
        outcome
    }
}

impl Deferred for Callback<'_, LazyValue> {
    fn evaluate(&self, argument: usize, row: usize, out: &mut Column) -> Result<()> {
        let mut request = LazyValue { argument, row, value: RawColumn::default() };
        self.call(&mut request)?;
        request.value.move_into(out)
    }
}

impl<'a> From<RawGroups<'a>> for Groups<'a> {
    fn from(groups: RawGroups<'a>) -> Self {
        groups.one.map_or(Self::Each(groups.each.get()), |&group| Self::One(group))
    }
}

pub(super) extern "C" fn kernel(bound: &Handle, kernel: &mut Handle) -> Status {
    Status::of(|| {
        let site: &CallSite = bound.get()?;
        *kernel = match &site.bound.kernels {
            Kernels::Scalar(make) => Running::start(make()?, site),
            Kernels::Aggregate(make) => Running::start(make()?, site),
            Kernels::Table(make) => Running::start(make()?, site),
        };
        Ok(())
    })
}

pub(super) extern "C" fn evaluate(
    kernel: &mut Handle,
    batch: RawBatch<'_>,
    out: &mut RawColumn,
    failed: Option<&mut Owned<usize>>,
) -> Status {
    Status::of(|| {
        let Scalar { kernel, inputs, result, .. } = kernel.get_mut()?;
        let mut rows = Vec::new();
        inputs.run(batch, |batch| {
            kernel.evaluate(batch, result, failed.is_some().then_some(&mut rows))
        })?;
        if let Some(failed) = failed {
            *failed = rows.into();
        }
        *out = RawColumn::take(result)?;
        Ok(())
    })
}

pub(super) extern "C" fn resize(kernel: &mut Handle, groups: usize) -> Status {
    Status::of(|| kernel.get_mut::<Aggregate>()?.kernel.resize(groups))
}

pub(super) extern "C" fn update(
    kernel: &mut Handle,
    batch: RawBatch<'_>,
    groups: RawGroups<'_>,
    filter: &mut RawColumn,
) -> Status {
    Status::of(|| {
        let Aggregate { kernel, inputs, .. } = kernel.get_mut()?;
        let filter =
            (!filter.is_absent()).then(|| filter.take_array(&SqlType::Boolean)).transpose()?;
        inputs.run(batch, |batch| {
            kernel.update(
                batch,
                groups.into(),
                filter.as_ref().map(|filter| filter.as_boolean().values()),
            )
        })
    })
}

pub(super) extern "C" fn merge(
    kernel: &mut Handle,
    states: &mut RawColumn,
    groups: RawGroups<'_>,
) -> Status {
    Status::of(|| {
        let Aggregate { kernel, state, .. } = kernel.get_mut()?;
        states.move_into(state)?;
        let merged = kernel.merge(state, groups.into());
        state.clear();
        merged
    })
}

pub(super) extern "C" fn state(
    kernel: &mut Handle,
    start: usize,
    end: usize,
    out: &mut RawColumn,
) -> Status {
    Status::of(|| {
        let Aggregate { kernel, state, .. } = kernel.get_mut()?;
        kernel.state(Range { start, end }, state)?;
        *out = RawColumn::take(state)?;
        Ok(())
    })
}

pub(super) extern "C" fn finish(
    kernel: &mut Handle,
    start: usize,
    end: usize,
    out: &mut RawColumn,
) -> Status {
    Status::of(|| {
        let Aggregate { kernel, result, .. } = kernel.get_mut()?;
        kernel.finish(Range { start, end }, result)?;
        *out = RawColumn::take(result)?;
        Ok(())
    })
}

pub(super) extern "C" fn reset(kernel: &mut Handle, group: usize) -> Status {
    Status::of(|| kernel.get_mut::<Aggregate>()?.kernel.reset(group))
}

pub(super) extern "C" fn drop_first(kernel: &mut Handle, groups: usize) -> Status {
    Status::of(|| kernel.get_mut::<Aggregate>()?.kernel.drop_first(groups))
}

pub(super) extern "C" fn size(kernel: &mut Handle, bytes: &mut usize) -> Status {
    Status::of(|| {
        *bytes = kernel.get_mut::<Aggregate>()?.kernel.size();
        Ok(())
    })
}

pub(super) extern "C" fn process(
    kernel: &mut Handle,
    batch: RawBatch<'_>,
    sink: Callback<'_, RawRows>,
    wants_more: &mut bool,
) -> Status {
    Status::of(|| {
        let Table { kernel, inputs, .. } = kernel.get_mut()?;
        *wants_more =
            inputs.run(batch, |batch| kernel.process(batch, &mut |output| send(output, &sink)))?;
        Ok(())
    })
}

pub(super) extern "C" fn close(
    kernel: &mut Handle,
    sink: Callback<'_, RawRows>,
    wants_more: &mut bool,
) -> Status {
    Status::of(|| {
        *wants_more = kernel.get_mut::<Table>()?.kernel.close(&mut |output| send(output, &sink))?;
        Ok(())
    })
}

fn send(output: &mut TableOutput, sink: &Callback<'_, RawRows>) -> Result<bool> {
    let columns = output.columns.iter_mut().map(RawColumn::take).collect::<Result<Vec<_>>>()?;
    let room = Vec::with_capacity(output.parents.capacity());
    let mut rows = RawRows {
        parents: mem::replace(&mut output.parents, room).into(),
        columns: columns.into(),
        wants_more: false,
    };
    sink.call(&mut rows)?;
    Ok(rows.wants_more)
}
