//! GROUP BY. A split gives the states of its own groups, and these are merged in order.
//!
//! A split whose rows hardly share a group gives up, and passes on its keys and arguments instead.
//! Its chunks are then the keys, a `None` for each state, and the arguments of each aggregate.

use udfkit_core::{Groups, Result};
use udfkit_host::{ArrowAggregate, Datum};

use super::groups::GroupTable;
use super::job::Job;
use super::keys;
use super::operator::{Operator, Phase};
use crate::chunk::{Chunk, ChunkSink};
use crate::expr::{BoundCall, ChunkView, Evaluator};
use crate::plan::Key;

/// How many rows a split tries before it judges whether grouping pays.
const TRIAL_ROWS: usize = 2000;

pub(super) struct Grouping<'a> {
    keys: &'a [Key],
    phase: Phase,
    evaluator: Evaluator<'a>,
    table: GroupTable,
    /// How many rows this split has grouped; `None` once it has given up grouping.
    grouped_rows: Option<usize>,
    /// The keys of the groups, in order.
    groups: Vec<Chunk>,
    /// `None` for an aggregate whose result nothing reads.
    accumulators: Vec<Option<(&'a BoundCall, ArrowAggregate)>>,
}

impl<'a> Grouping<'a> {
    pub fn new(
        keys: &'a [Key],
        calls: &'a [BoundCall],
        phase: Phase,
        needed: &[bool],
        job: &'a Job,
    ) -> Result<Self> {
        let evaluator = job.evaluator();
        let accumulator =
            |call: &'a BoundCall| Ok((call, call.site.aggregate().map_err(evaluator.blame(call))?));
        let accumulators = calls.iter().zip(&needed[keys.len()..]);
        let accumulators =
            accumulators.map(|(call, needed)| needed.then(|| accumulator(call)).transpose());
        let accumulators = accumulators.collect::<Result<_>>()?;
        let (table, groups) = (GroupTable::new(keys)?, Vec::new());
        Ok(Self { keys, phase, evaluator, table, grouped_rows: Some(0), groups, accumulators })
    }

    /// With no keys, there is one group even for no rows.
    fn group_count(&self) -> usize {
        if self.keys.is_empty() { 1 } else { self.table.len() }
    }

    fn assign_groups(&mut self, chunk: &Chunk) -> Result<()> {
        let merges = self.phase == Phase::Merge;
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

    fn accumulate(&mut self, chunk: &Chunk) -> Result<()> {
        if !self.keys.is_empty() {
            self.assign_groups(chunk)?;
        }
        let count = self.group_count();
        let groups =
            if self.keys.is_empty() { Groups::One(0) } else { Groups::Each(&self.table.groups) };
        let mut passed_on = chunk.columns.iter().skip(self.keys.len() + self.accumulators.len());
        for (n, accumulator) in self.accumulators.iter_mut().enumerate() {
            let Some((call, aggregate)) = accumulator else { continue };
            let blame = self.evaluator.blame(call);
            let arguments = if self.phase != Phase::Merge {
                self.evaluator.arguments(call, &ChunkView::of(chunk))?
            } else if let Some(states) = &chunk.columns[self.keys.len() + n] {
                aggregate.merge(states, groups, count).map_err(blame)?;
                continue;
            } else {
                // An array of one row counts as a constant, so none need be marked as one.
                let arrays = passed_on.by_ref().take(call.varying_args().count()).flatten();
                arrays.cloned().map(Datum::Array).collect()
            };
            aggregate.update(&arguments, chunk.rows, groups, count, None).map_err(blame)?;
        }
        Ok(())
    }

    fn ungrouped(&self, chunk: &Chunk) -> Result<Chunk> {
        let keys = self.keys.iter().map(|key| chunk.columns[key.column].clone());
        let mut columns: Vec<_> = keys.chain(self.accumulators.iter().map(|_| None)).collect();
        for (call, _) in self.accumulators.iter().flatten() {
            let arguments = self.evaluator.arguments(call, &ChunkView::of(chunk))?;
            columns.extend(arguments.iter().map(|argument| Some(argument.array().clone())));
        }
        Ok(Chunk { rows: chunk.rows, columns })
    }

    /// Gives `next` a row for each group, and forgets the groups.
    fn flush(&mut self, next: &mut ChunkSink) -> Result<()> {
        let count = self.group_count();
        if self.keys.is_empty() {
            self.groups.push(Chunk::ONE_ROW);
        }
        self.table.clear();
        let mut first = 0;
        for mut chunk in std::mem::take(&mut self.groups) {
            let groups = first..first + chunk.rows;
            first = groups.end;
            for accumulator in &mut self.accumulators {
                let column = accumulator.as_mut().map(|(call, aggregate)| {
                    let column = match self.phase {
                        Phase::Split => aggregate.partial(groups.clone()),
                        Phase::Whole | Phase::Merge => aggregate.results(groups.clone()),
                    };
                    column.map_err(self.evaluator.blame(call))
                });
                chunk.columns.push(column.transpose()?);
            }
            if !next(chunk)? {
                return Ok(());
            }
        }
        // A split's operator goes on to the next split.
        let mut reused =
            self.accumulators.iter_mut().flatten().filter(|_| self.phase == Phase::Split);
        reused.try_for_each(|(_, aggregate)| aggregate.drop_first(count))
    }
}

impl Operator for Grouping<'_> {
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool> {
        let Some(earlier) = self.grouped_rows else { return next(self.ungrouped(&chunk)?) };
        self.accumulate(&chunk)?;
        let rows = earlier + chunk.rows;
        let pays =
            self.phase != Phase::Split || rows < TRIAL_ROWS || self.table.len() < rows - rows / 50;
        self.grouped_rows = pays.then_some(rows);
        if !pays {
            self.flush(next)?;
        }
        Ok(true)
    }

    fn finish(&mut self, next: &mut ChunkSink) -> Result<()> {
        self.grouped_rows = Some(0);
        self.flush(next)
    }
}
