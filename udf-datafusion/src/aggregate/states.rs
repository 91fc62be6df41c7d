//! An aggregate kernel behind DataFusion's two accumulator traits.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use datafusion::arrow::array::{ArrayRef, BooleanArray};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::{Accumulator, EmitTo, GroupsAccumulator};
use udfkit_core::{self as core, Groups};
use udfkit_host::{ArrowAggregate, CallSite, Datum};

use crate::binding::Binding;
use crate::error::external;

/// The states of some groups.
pub(super) struct States {
    binding: Arc<Binding>,
    pub aggregate: ArrowAggregate,
}

impl States {
    /// `site` is the binding's, with or without DISTINCT.
    pub fn new(binding: Arc<Binding>, site: &CallSite) -> core::Result<Self> {
        Ok(Self { binding, aggregate: site.aggregate()? })
    }

    fn fresh(&self) -> core::Result<Self> {
        Self::new(self.binding.clone(), self.aggregate.site())
    }

    pub fn update(
        &mut self,
        values: &[ArrayRef],
        groups: Groups,
        total: usize,
        filter: Option<&BooleanArray>,
    ) -> core::Result<()> {
        let data = self.binding.data(|at| Ok(Datum::Array(values[at].clone())))?;
        self.aggregate.update(&data, values[0].len(), groups, total, filter)
    }

    /// The result of the first group.
    pub fn only_result(&mut self) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.aggregate.results(0..1).map_err(external)?, 0)
    }

    fn emit(
        &mut self,
        to: EmitTo,
        read: fn(&mut ArrowAggregate, Range<usize>) -> core::Result<ArrayRef>,
    ) -> core::Result<ArrayRef> {
        let EmitTo::First(count) = to else {
            // A new kernel, so that a spill really frees the memory.
            let mut full = std::mem::replace(self, self.fresh()?).aggregate;
            let all = 0..full.group_count();
            return read(&mut full, all);
        };
        let emitted = read(&mut self.aggregate, 0..count)?;
        self.aggregate.drop_first(count).map(|()| emitted)
    }
}

/// DataFusion wants accumulators that are `Sync`, and asks their size through `&self`.
pub(super) struct SyncStates(Mutex<States>);

impl SyncStates {
    pub fn new(states: States) -> Self {
        Self(Mutex::new(states))
    }

    pub fn lock(&self) -> MutexGuard<'_, States> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<T>(&mut self, step: impl FnOnce(&mut States) -> core::Result<T>) -> Result<T> {
        step(self.0.get_mut().unwrap_or_else(PoisonError::into_inner)).map_err(external)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.lock().aggregate.size()
    }
}

impl fmt::Debug for SyncStates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lock().aggregate.site().fmt(f)
    }
}

impl Accumulator for SyncStates {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.with(|states| states.update(values, Groups::One(0), 1, None))
    }

    fn merge_batch(&mut self, partials: &[ArrayRef]) -> Result<()> {
        self.with(|states| states.aggregate.merge(&partials[0], Groups::One(0), 1))
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![ScalarValue::try_from_array(
            &self.with(|states| states.aggregate.partial(0..1))?,
            0,
        )?])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.lock().only_result()
    }

    fn size(&self) -> usize {
        self.bytes()
    }
}

impl GroupsAccumulator for SyncStates {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.with(|states| states.update(values, Groups::Each(groups), total, filter))
    }

    fn merge_batch(&mut self, partials: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.with(|states| states.aggregate.merge(&partials[0], Groups::Each(groups), total))
    }

    fn state(&mut self, to: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.with(|states| states.emit(to, ArrowAggregate::partial))?])
    }

    fn evaluate(&mut self, to: EmitTo) -> Result<ArrayRef> {
        self.with(|states| states.emit(to, ArrowAggregate::results))
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        let rows: Vec<usize> = (0..values[0].len()).collect();
        let mut each = Self::new(self.lock().fresh().map_err(external)?);
        GroupsAccumulator::update_batch(&mut each, values, &rows, filter, rows.len())?;
        GroupsAccumulator::state(&mut each, EmitTo::All)
    }

    fn size(&self) -> usize {
        self.bytes()
    }
}
