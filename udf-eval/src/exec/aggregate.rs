//! GROUP BY. A split gives the states of its own groups, and these are merged in order.

use udfkit_core::{AggregateKernel, ArrowInputs, Batch, Column, Groups, Result, SqlType};

use super::evaluate::{Evaluator, View};
use super::groups::GroupTable;
use super::operator::{Operator, Part, Sink};
use super::{Chunk, Job, keys};
use crate::plan::{Call, Key};

pub(super) struct Aggregate<'a> {
    keys: &'a [Key],
    part: Part,
    job: &'a Job,
    evaluator: Evaluator<'a>,
    table: GroupTable,
    /// The keys of the groups, in order.
    groups: Vec<Chunk>,
    /// `None` for an aggregate whose result nothing reads.
    accumulators: Vec<Option<Accumulator<'a>>>,
}

struct Accumulator<'a> {
    call: &'a Call,
    inputs: ArrowInputs,
    kernel: Box<dyn AggregateKernel>,
}

impl<'a> Aggregate<'a> {
    pub fn new(
        keys: &'a [Key],
        calls: &'a [Call],
        part: Part,
        needed: &[bool],
        job: &'a Job,
    ) -> Result<Self> {
        let evaluator = Evaluator::new(job);
        let accumulator = |call: &'a Call| {
            let kernel = call.bound.aggregate().map_err(evaluator.blame(call))?;
            Ok(Accumulator {
                call,
                inputs: ArrowInputs::new(&call.arguments, &job.context),
                kernel,
            })
        };
        let accumulators = calls.iter().zip(&needed[keys.len()..]);
        let accumulators =
            accumulators.map(|(call, needed)| needed.then(|| accumulator(call)).transpose());
        let accumulators = accumulators.collect::<Result<_>>()?;
        let table = GroupTable::new(keys)?;
        Ok(Self { keys, part, job, evaluator, table, groups: Vec::new(), accumulators })
    }

    /// With no keys, there is one group even for no rows.
    fn group_count(&self) -> usize {
        if self.keys.is_empty() { 1 } else { self.table.len() }
    }

    fn assign_groups(&mut self, chunk: &Chunk) -> Result<()> {
        let merges = self.part == Part::Merge;
        let columns =
            self.keys.iter().enumerate().map(|(n, key)| if merges { n } else { key.column });
        let keys = keys::arrays(chunk, columns)?;
        let first_rows = self.table.assign(&keys)?;
        if !first_rows.is_empty() {
            let keys = Chunk { rows: chunk.rows, columns: keys.into_iter().map(Some).collect() };
            self.groups.push(keys.take(&first_rows)?);
        }
        Ok(())
    }
}

impl Operator for Aggregate<'_> {
    fn push(&mut self, chunk: Chunk, _next: &mut Sink) -> Result<bool> {
        if !self.keys.is_empty() {
            self.assign_groups(&chunk)?;
        }
        let count = self.group_count();
        let groups =
            || if self.keys.is_empty() { Groups::One(0) } else { Groups::Each(&self.table.groups) };
        for (n, accumulator) in self.accumulators.iter_mut().enumerate() {
            let Some(Accumulator { call, inputs, kernel }) = accumulator else { continue };
            let blame = self.evaluator.blame(call);
            kernel.resize(count).map_err(&blame)?;
            if self.part == Part::Merge {
                let states = chunk.column(self.keys.len() + n);
                let states = Column::from_arrow(states, state_type(call)?, &self.job.context)?;
                kernel.merge(&states, groups()).map_err(blame)?;
            } else {
                let arguments = self.evaluator.arguments(call, &View::of(&chunk))?;
                let batch = Batch::new(chunk.rows, inputs.load(&arguments)?);
                kernel.update(&batch, groups(), None).map_err(blame)?;
            }
        }
        Ok(true)
    }

    fn finish(&mut self, next: &mut Sink) -> Result<()> {
        let count = self.group_count();
        if self.keys.is_empty() {
            self.groups.push(Chunk { rows: 1, columns: Vec::new() });
        }
        self.table.clear();
        let mut first = 0;
        for mut chunk in std::mem::take(&mut self.groups) {
            let groups = first..first + chunk.rows;
            first = groups.end;
            for accumulator in &mut self.accumulators {
                let column = accumulator.as_mut().map(|Accumulator { call, kernel, .. }| {
                    let gives_state = self.part == Part::Split;
                    let mut out = Column::new(if gives_state {
                        state_type(call)?
                    } else {
                        call.result_type()
                    });
                    let written = kernel.resize(count).and_then(|()| match gives_state {
                        true => kernel.state(groups.clone(), &mut out),
                        false => kernel.finish(groups.clone(), &mut out),
                    });
                    written.map(|()| out.take_arrow()).map_err(self.evaluator.blame(call))
                });
                chunk.columns.push(column.transpose()?);
            }
            if !next(chunk)? {
                return Ok(());
            }
        }
        if self.part == Part::Split {
            self.accumulators
                .iter_mut()
                .flatten()
                .try_for_each(|each| each.kernel.drop_first(count))?;
        }
        Ok(())
    }
}

fn state_type(call: &Call) -> Result<&SqlType> {
    call.bound.plan.state_type.as_ref().ok_or_else(|| format!("{} has no state", call.text).into())
}
