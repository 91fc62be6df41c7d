//! The kernel of an aggregate.

use std::ops::Range;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::BoundOverload;
use super::heap_gauge::HeapGauge;
use crate::column::RowSet;
use crate::error::bail;
use crate::loops::{Op, Run, Task};
use crate::panic::{Guarded, contain};
use crate::params::{Args, Inputs};
use crate::state::{PartialRows, States, StoredForm};
use crate::{AggregateKernel, Batch, Column, Error, ErrorKind, Groups, Result, Shape, SqlType};

/// What the kernels of one bound aggregate know of its state type.
pub(crate) struct BoundStates {
    pub(crate) make: fn() -> Box<dyn States>,
    pub(crate) terminate: Run,
    pub(crate) shape: Shape,
    pub(crate) ty: SqlType,
    pub(crate) stored: StoredForm,
}

pub(crate) struct AggregateDriver {
    bound: Arc<BoundOverload>,
    kind: Arc<BoundStates>,
    inputs: Inputs,
    states: Guarded<Box<dyn States>>,
    heap: HeapGauge,
    /// Partial states on their way to or from their stored form, with their groups and their bytes.
    staged: Column,
    staged_groups: Vec<usize>,
    staged_bytes: Vec<u8>,
}

impl AggregateDriver {
    pub(crate) fn new(bound: Arc<BoundOverload>, kind: Arc<BoundStates>) -> Self {
        Self {
            inputs: Inputs::new(bound.arguments.clone()),
            states: Guarded(Some((kind.make)())),
            heap: HeapGauge::default(),
            staged: Column::new(&kind.ty),
            staged_groups: Vec::new(),
            staged_bytes: Vec::new(),
            bound,
            kind,
        }
    }

    /// Runs the author's code on the states.
    fn run<T>(
        &mut self,
        work: impl FnOnce(&mut dyn States, &BoundOverload) -> Result<T>,
    ) -> Result<T> {
        let states = self.states.0.as_deref_mut().expect(STATES_LAST);
        contain(|| work(states, &self.bound)).map_err(|error| self.bound.named(error))
    }

    /// The host's mistake, if the groups of `rows` rows are why a loop has failed.
    #[cold]
    fn wrong_groups(&self, groups: Groups<'_>, rows: usize) -> Option<Error> {
        let count = self.states.0.as_ref()?.count();
        let fits = match groups {
            Groups::One(group) => group < count,
            Groups::Each(groups) => {
                groups.len() >= rows && groups.iter().all(|&group| group < count)
            }
        };
        let message = format_args!("the host must give each of {rows} rows a group below {count}");
        (!fits).then(|| self.bound.named(Error::new(message).with_kind(ErrorKind::HostMisuse)))
    }

    fn check_state_column(&self, column: &Column) -> Result<()> {
        if !column.has_type(&self.kind.ty) {
            let (name, wanted, given) = (self.bound.call.name(), &self.kind.ty, column.sql_type());
            bail!(HostMisuse: "{name}: its state is {wanted}, but it was given {given}");
        }
        Ok(())
    }
}

const STATES_LAST: &str = "the states last as long as the kernel";

/// Merges the partial states that are not NULL. `live` is overwritten.
fn merge_partial(
    states: &mut dyn States,
    shape: &Shape,
    live: &mut RowSet,
    partial: &Column,
    groups: Groups<'_>,
) -> Result<()> {
    live.fill(partial.len());
    if partial.has_nulls() && !shape.nullable {
        live.keep_valid(&partial.validity);
    }
    if shape.may_reject_inside(partial) && !live.iter().all(|row| shape.admits(partial, row)) {
        bail!(StoredState: "a partial state is damaged: it has a NULL where its type has none");
    }
    states.merge(partial, &PartialRows(live, groups))
}

impl AggregateKernel for AggregateDriver {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.run(|states, bound| states.grow(groups, &bound.call))
    }

    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()> {
        self.bound.prepare(&mut self.inputs, batch)?;
        if let Some(filter) = filter {
            if filter.len() != batch.rows {
                bail!(HostMisuse: "a filter of {} rows was given for {}", filter.len(), batch.rows);
            }
            self.inputs.live.keep_set(filter);
        }
        let (args, rows) = (Args::new(&self.inputs, batch), &self.inputs.live);
        self.heap.fed +=
            batch.rows + args.columns().map(|(column, _)| column.byte_size()).sum::<usize>();
        let states = self.states.0.as_mut().expect(STATES_LAST).all();
        let mut row = 0;
        let task = Task::Iterate { states, args: &args, rows, groups, current: &mut row };
        contain(|| (self.bound.overload.run)(Op(task))).map_err(|error| {
            self.wrong_groups(groups, batch.rows)
                .unwrap_or_else(|| self.bound.blame(error, &args, row))
        })
    }

    fn merge(&mut self, partial: &Column, groups: Groups<'_>) -> Result<()> {
        self.check_state_column(partial)?;
        self.heap.fed += partial.len() + partial.byte_size();
        let states = self.states.0.as_deref_mut().expect(STATES_LAST);
        contain(|| merge_partial(states, &self.kind.shape, &mut self.inputs.live, partial, groups))
            .map_err(|error| {
                self.wrong_groups(groups, partial.len()).unwrap_or_else(|| self.bound.named(error))
            })
    }

    fn state(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        self.check_state_column(out)?;
        out.clear();
        self.run(|states, _| states.write(groups, out).map_err(unwritable))
    }

    fn store(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        let states = self.states.0.as_deref_mut().expect(STATES_LAST);
        self.staged.clear();
        let store = || {
            states.write(groups, &mut self.staged).map_err(unwritable)?;
            self.kind.stored.write(&self.staged, &mut self.staged_bytes, out)
        };
        contain(store).map_err(|error| self.bound.named(error))
    }

    fn restore(&mut self, stored: &Column, groups: Groups<'_>) -> Result<()> {
        let Self { kind, inputs, staged, staged_groups, .. } = self;
        let states = self.states.0.as_deref_mut().expect(STATES_LAST);
        self.heap.fed += stored.len() + stored.byte_size();
        staged.clear();
        staged_groups.clear();
        let restore = || {
            for (row, bytes) in stored_states(stored)? {
                if kind.stored.read_own(bytes, staged)? {
                    staged_groups.push(groups.of(row));
                    continue;
                }
                // States are merged in order, so those of our own layout so far go first.
                merge_partial(
                    states,
                    &kind.shape,
                    &mut inputs.live,
                    staged,
                    Groups::Each(staged_groups),
                )?;
                staged.clear();
                staged_groups.clear();
                states.merge_stored(kind.stored.readings(bytes)?, groups.of(row))?;
            }
            merge_partial(
                states,
                &kind.shape,
                &mut inputs.live,
                staged,
                Groups::Each(staged_groups),
            )
        };
        contain(restore).map_err(|error| {
            self.wrong_groups(groups, stored.len()).unwrap_or_else(|| self.bound.named(error))
        })
    }

    fn finish(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        let terminate = self.kind.terminate;
        self.bound.start_output(out)?;
        out.reserve(groups.len());
        self.run(|states, _| terminate(Op(Task::Terminate { states: states.all(), groups, out })))?;
        self.bound.end_output(out);
        Ok(())
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.heap.resets += 1;
        self.run(|states, bound| states.reset(group, &bound.call))
    }

    fn drop_first(&mut self, groups: usize) -> Result<()> {
        self.heap = HeapGauge::default();
        self.run(|states, _| {
            states.drop_first(groups);
            Ok(())
        })
    }

    fn size(&mut self) -> usize {
        let Some(states) = &mut self.states.0 else { return 0 };
        states.flat_size()
            + self.heap.read(states.count(), || contain(|| Ok(states.heap_size())).unwrap_or(0))
    }
}

#[cold]
fn unwritable(error: Error) -> Error {
    error.context("its state cannot be written").with_kind(ErrorKind::StoredState)
}

/// The rows of a column of stored states that hold one, with their bytes.
pub(super) fn stored_states(stored: &Column) -> Result<impl Iterator<Item = (usize, &[u8])>> {
    if *stored.sql_type() != SqlType::Binary {
        bail!(HostMisuse: "stored states are binary, not {}", stored.sql_type());
    }
    let rows = stored.iter::<&[u8]>().enumerate();
    Ok(rows.filter_map(|(row, bytes)| Some((row, bytes.filter(|bytes| !bytes.is_empty())?))))
}
