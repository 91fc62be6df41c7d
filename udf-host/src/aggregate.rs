//! Runs an aggregate.

use std::ops::Range;

use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_schema::DataType;
use udfkit_core::{AggregateKernel, Batch, Column, Groups, Result, SqlType};

use crate::{ArrowInputs, CallSite, Datum};

/// An aggregate at work on one thread, with a state for each group.
///
/// A method that takes a `group_count` or a range of groups first adds fresh states up to there.
/// Partial states go between the workers of one query. Stored states are bytes that describe
/// themselves, for whatever may outlive this build of the function, such as a checkpoint.
pub struct ArrowAggregate {
    site: CallSite,
    kernel: Box<dyn AggregateKernel>,
    inputs: ArrowInputs,
    state_type: SqlType,
    group_count: usize,
}

impl ArrowAggregate {
    pub(crate) fn of(site: &CallSite) -> Result<Self> {
        let kernel = site.bound().aggregate()?;
        let state_type = site.plan().state_type.clone().ok_or("an aggregate has no state type")?;
        Ok(Self { site: site.clone(), kernel, inputs: site.inputs(), state_type, group_count: 0 })
    }

    /// The call that it runs.
    pub fn site(&self) -> &CallSite {
        &self.site
    }

    /// The number of groups that have a state.
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// The kernel, with at least so many groups, for a host that works on [`Column`]s. The number of
    /// groups must not be changed through it.
    #[inline]
    pub fn kernel(&mut self, group_count: usize) -> Result<&mut dyn AggregateKernel> {
        if group_count > self.group_count {
            self.kernel.resize(group_count)?;
            self.group_count = group_count;
        }
        Ok(&mut *self.kernel)
    }

    /// Adds the rows for which `filter` is true to their groups. `data` is as for [`ArrowInputs::load`].
    pub fn update(
        &mut self,
        data: &[Datum],
        rows: usize,
        groups: Groups<'_>,
        group_count: usize,
        filter: Option<&BooleanArray>,
    ) -> Result<()> {
        self.kernel(group_count)?;
        let kept = filter.map(|filter| match filter.nulls() {
            Some(known) => filter.values() & known.inner(),
            None => filter.values().clone(),
        });
        let outcome = self.inputs.load(data).and_then(|columns| {
            self.kernel.update(&Batch::new(rows, columns), groups, kept.as_ref())
        });
        self.inputs.release();
        outcome
    }

    /// The Arrow type of its partial states: the state type's [exact form](SqlType::to_arrow).
    pub fn partial_layout(&self) -> DataType {
        self.state_type.to_arrow()
    }

    /// The groups' partial states.
    pub fn partial(&mut self, groups: Range<usize>) -> Result<ArrayRef> {
        let mut states = Column::new(&self.state_type);
        self.kernel(groups.end)?.state(groups, &mut states)?;
        self.site.export(&mut states, Some(&self.partial_layout()))
    }

    /// Merges partial states into their groups. NULLs are skipped.
    pub fn merge(
        &mut self,
        partial: &dyn Array,
        groups: Groups<'_>,
        group_count: usize,
    ) -> Result<()> {
        let mut states = Column::new(&self.state_type);
        states.load(partial, self.site.context())?;
        self.kernel(group_count)?.merge(&states, groups)
    }

    /// The groups' stored states, in a binary array.
    pub fn store(&mut self, groups: Range<usize>) -> Result<ArrayRef> {
        let mut stored = Column::new(&SqlType::Binary);
        self.kernel(groups.end)?.store(groups, &mut stored)?;
        Ok(stored.take_arrow())
    }

    /// Merges stored states into their groups. NULLs and empty values are skipped.
    pub fn restore(
        &mut self,
        stored: &dyn Array,
        groups: Groups<'_>,
        group_count: usize,
    ) -> Result<()> {
        let stored = Column::from_arrow(stored, &SqlType::Binary, self.site.context())?;
        self.kernel(group_count)?.restore(&stored, groups)
    }

    /// The groups' results. They can still be updated.
    pub fn results(&mut self, groups: Range<usize>) -> Result<ArrayRef> {
        let mut results = Column::new(&self.site.plan().result_type);
        self.kernel(groups.end)?.finish(groups, &mut results)?;
        self.site.export(&mut results, self.site.layout.as_ref())
    }

    /// Gives a group a fresh state.
    pub fn reset(&mut self, group: usize) -> Result<()> {
        self.kernel(group.saturating_add(1))?.reset(group)
    }

    /// Drops the first `groups` states, and renumbers the rest from 0.
    pub fn drop_first(&mut self, groups: usize) -> Result<()> {
        self.kernel(groups)?.drop_first(groups)?;
        self.group_count -= groups;
        Ok(())
    }

    /// The bytes that the states take, heap included. It is cheap enough to ask after every batch.
    pub fn size(&mut self) -> usize {
        self.kernel.size()
    }
}
