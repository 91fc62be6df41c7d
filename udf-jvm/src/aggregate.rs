//! An aggregate's states, in the slots that `AggregateStates.java` hands out.

use udfkit_core::{AggregateKernel, Argument, Batch, Bound, Column, Error, Groups, Result, Zone};

use crate::inputs::Inputs;
use crate::wire::{Reader, Writer};

/// The first byte of a partial state, which the state's value follows.
const STATE_VERSION: u8 = 1;

pub struct Aggregate {
    kernel: Box<dyn AggregateKernel>,
    inputs: Inputs,
    row_slots: Vec<usize>,
    state: Column,
    result: Column,
    zone: Option<Zone>,
}

impl Aggregate {
    pub fn new(bound: &Bound, arguments: &[Argument], zone: Option<Zone>) -> Result<Self> {
        Ok(Self {
            kernel: bound.aggregate()?,
            inputs: Inputs::new(arguments, &[]),
            row_slots: Vec::new(),
            state: Column::new(
                bound.plan.state_type.as_ref().ok_or("an aggregate has no state type")?,
            ),
            result: Column::new(&bound.plan.result_type),
            zone,
        })
    }

    /// Each row is a slot and the arguments.
    pub fn update(&mut self, rows: &[u8]) -> Result<()> {
        let rows = Reader::new(rows, &self.zone);
        let slots = &mut self.row_slots;
        slots.clear();
        let columns = self.inputs.rows(rows, |row| row.count().map(|slot| slots.push(slot)))?;
        self.kernel.resize(slots.iter().max().map_or(0, |last| last + 1))?;
        self.kernel.update(&Batch::new(slots.len(), columns), Groups::Each(slots), None)
    }

    pub fn merge(&mut self, slot: usize, stored: &[u8]) -> Result<()> {
        self.kernel.resize(slot + 1)?;
        let mut partial = Reader::new(stored, &None);
        let version = partial.byte()?;
        if version != STATE_VERSION {
            return Err(Error::new(format_args!(
                "a partial state has version {version}, and this library reads {STATE_VERSION}"
            )));
        }
        self.state.clear();
        partial.value(&mut self.state)?;
        self.kernel.merge(&self.state, Groups::One(slot))
    }

    /// A slot's state as bytes. The slot gets a fresh one.
    pub fn store(&mut self, slot: usize) -> Result<Vec<u8>> {
        self.kernel.resize(slot + 1)?;
        self.kernel.state(slot..slot + 1, &mut self.state)?;
        let mut stored = Writer::new(vec![STATE_VERSION], None);
        stored.value(&self.state, 0);
        self.kernel.reset(slot).map(|()| stored.out)
    }

    /// Returns a column of the one result.
    pub fn finish(&mut self, slot: usize) -> Result<&Column> {
        self.kernel.resize(slot + 1)?;
        self.kernel.finish(slot..slot + 1, &mut self.result)?;
        Ok(&self.result)
    }

    pub fn reset(&mut self, slot: usize) -> Result<()> {
        self.kernel.resize(slot + 1)?;
        self.kernel.reset(slot)
    }

    pub fn size(&mut self) -> usize {
        self.kernel.size()
    }
}
