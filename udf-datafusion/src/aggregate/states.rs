//! An aggregate kernel behind DataFusion's two accumulator traits.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use datafusion::arrow::array::{Array, ArrayRef, BooleanArray};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::{Accumulator, EmitTo, GroupsAccumulator};
use udfkit_core as core;
use udfkit_core::{AggregateKernel, ArrowInputs, Batch, Bound, Column, Datum, Groups, SqlType};

use crate::binding::Binding;
use crate::run_error;

/// A bound aggregate, with or without DISTINCT.
pub(super) struct Aggregation {
    binding: Arc<Binding>,
    bound: Bound,
    pub state_type: SqlType,
}

impl Aggregation {
    pub fn new(binding: Arc<Binding>, is_distinct: bool) -> core::Result<Self> {
        let mut bound = binding.bound.clone();
        if is_distinct {
            bound = bound.distinct(&binding.arguments)?;
        }
        let state_type = bound.plan.state_type.clone().ok_or("an aggregate has no state")?;
        Ok(Self { binding, bound, state_type })
    }
}

/// The states of some groups.
pub(super) struct States {
    aggregation: Arc<Aggregation>,
    pub kernel: Box<dyn AggregateKernel>,
    inputs: ArrowInputs,
    groups: usize,
}

impl States {
    pub fn new(aggregation: Arc<Aggregation>) -> core::Result<Self> {
        let inputs = ArrowInputs::new(&aggregation.binding.arguments, &aggregation.binding.context);
        Ok(Self { kernel: aggregation.bound.aggregate()?, inputs, groups: 0, aggregation })
    }

    pub fn grow(&mut self, groups: usize) -> core::Result<()> {
        self.groups = self.groups.max(groups);
        self.kernel.resize(self.groups)
    }

    pub fn update(
        &mut self,
        values: &[ArrayRef],
        groups: Groups,
        filter: Option<&BooleanArray>,
    ) -> core::Result<()> {
        let data = self.aggregation.binding.data(|at| Ok(Datum::Array(values[at].clone())))?;
        let kept = filter.map(|filter| match filter.nulls() {
            Some(known) => filter.values() & known.inner(),
            None => filter.values().clone(),
        });
        let batch = Batch::new(values[0].len(), self.inputs.load(&data)?);
        self.kernel.update(&batch, groups, kept.as_ref())
    }

    pub fn merge(&mut self, states: &ArrayRef, groups: Groups) -> core::Result<()> {
        let mut column = Column::new(&self.aggregation.state_type);
        column.load(states, &self.aggregation.binding.context)?;
        self.kernel.merge(&column, groups)
    }

    pub fn partial(&mut self, groups: Range<usize>) -> core::Result<ArrayRef> {
        let Aggregation { binding, state_type, .. } = &*self.aggregation;
        let mut column = Column::new(state_type);
        self.kernel.state(groups, &mut column)?;
        binding.export(&mut column, &state_type.to_arrow())
    }

    fn results(&mut self, groups: Range<usize>) -> core::Result<ArrayRef> {
        let binding = &self.aggregation.binding;
        let mut column = Column::new(&binding.bound.plan.result_type);
        self.kernel.finish(groups, &mut column)?;
        binding.export(&mut column, binding.result.data_type())
    }

    /// The result of the first group.
    pub fn only_result(&mut self) -> Result<ScalarValue> {
        let result = self.grow(1).and_then(|()| self.results(0..1)).map_err(run_error)?;
        ScalarValue::try_from_array(&result, 0)
    }

    fn emit(
        &mut self,
        to: EmitTo,
        read: fn(&mut Self, Range<usize>) -> core::Result<ArrayRef>,
    ) -> core::Result<ArrayRef> {
        let EmitTo::First(count) = to else {
            // A new kernel, so that a spill really frees the memory.
            let mut full = std::mem::replace(self, Self::new(self.aggregation.clone())?);
            let all = 0..full.groups;
            return read(&mut full, all);
        };
        let emitted = read(self, 0..count)?;
        self.kernel.drop_first(count)?;
        self.groups -= count;
        Ok(emitted)
    }
}

/// DataFusion wants accumulators that are `Sync`, and asks their size through `&self`.
pub(super) struct Shared(Mutex<States>);

impl Shared {
    pub fn new(states: States) -> Self {
        Self(Mutex::new(states))
    }

    pub fn lock(&self) -> MutexGuard<'_, States> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `step` once there are at least so many groups.
    pub fn with<T>(
        &mut self,
        groups: usize,
        step: impl FnOnce(&mut States) -> core::Result<T>,
    ) -> Result<T> {
        let states = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        states.grow(groups).and_then(|()| step(states)).map_err(run_error)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.lock().kernel.size()
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lock().aggregation.bound.plan.signature)
    }
}

impl Accumulator for Shared {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.with(1, |states| states.update(values, Groups::One(0), None))
    }

    fn merge_batch(&mut self, partials: &[ArrayRef]) -> Result<()> {
        self.with(1, |states| states.merge(&partials[0], Groups::One(0)))
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![ScalarValue::try_from_array(&self.with(1, |states| states.partial(0..1))?, 0)?])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.lock().only_result()
    }

    fn size(&self) -> usize {
        self.bytes()
    }
}

impl GroupsAccumulator for Shared {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.with(total, |states| states.update(values, Groups::Each(groups), filter))
    }

    fn merge_batch(&mut self, partials: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.with(total, |states| states.merge(&partials[0], Groups::Each(groups)))
    }

    fn state(&mut self, to: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.with(0, |states| states.emit(to, States::partial))?])
    }

    fn evaluate(&mut self, to: EmitTo) -> Result<ArrayRef> {
        self.with(0, |states| states.emit(to, States::results))
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        let rows: Vec<usize> = (0..values[0].len()).collect();
        let mut each = Self::new(States::new(self.lock().aggregation.clone()).map_err(run_error)?);
        GroupsAccumulator::update_batch(&mut each, values, &rows, filter, rows.len())?;
        GroupsAccumulator::state(&mut each, EmitTo::All)
    }

    fn size(&self) -> usize {
        self.bytes()
    }
}
