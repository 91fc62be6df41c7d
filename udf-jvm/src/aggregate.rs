//! An aggregate's states, in the slots that `AggregateStates.java` hands out.

use udfkit_core::{Batch, Column, Groups, Result, SqlType, Zone};
use udfkit_host::{ArrowAggregate, CallSite};

use crate::wire::Reader;

pub struct Aggregate {
    function: ArrowAggregate,
    zone: Option<Zone>,
    /// A column for each argument. Those of constants stay empty.
    arguments: Vec<Column>,
    /// The places of the arguments that rows hold.
    sent: Vec<usize>,
    row_slots: Vec<usize>,
    stored: Column,
    result: Column,
}

impl Aggregate {
    pub fn new(site: &CallSite, zone: Option<Zone>) -> Result<Self> {
        let arguments = site.arguments();
        Ok(Self {
            function: site.aggregate()?,
            zone,
            arguments: arguments.iter().map(|argument| Column::new(&argument.ty)).collect(),
            sent: (0..arguments.len()).filter(|&at| arguments[at].constant.is_none()).collect(),
            row_slots: Vec::new(),
            stored: Column::new(&SqlType::Binary),
            result: Column::new(&site.plan().result_type),
        })
    }

    /// Each row is a slot's number and the arguments.
    pub fn update(&mut self, rows: &[u8]) -> Result<()> {
        let (mut rows, slots) = (Reader::new(rows, &self.zone), &mut self.row_slots);
        slots.clear();
        self.arguments.iter_mut().for_each(Column::clear);
        while !rows.rest.is_empty() {
            slots.push(rows.count()?);
            for &index in &self.sent {
                rows.value(&mut self.arguments[index])?;
            }
        }
        let kernel = self.function.kernel(slots.iter().max().map_or(0, |last| last + 1))?;
        kernel.update(&Batch::new(slots.len(), &self.arguments), Groups::Each(slots), None)
    }

    pub fn merge(&mut self, slot: usize, stored: &[u8]) -> Result<()> {
        self.stored.clear();
        self.stored.push(stored)?;
        self.function.kernel(slot + 1)?.restore(&self.stored, Groups::One(slot))
    }

    /// A slot's state as bytes. The slot gets a fresh one.
    pub fn store(&mut self, slot: usize) -> Result<&[u8]> {
        self.function.kernel(slot + 1)?.store(slot..slot + 1, &mut self.stored)?;
        self.reset(slot)?;
        Ok(self.stored.read(0).unwrap_or_default())
    }

    /// Returns a column of the one result.
    pub fn finish(&mut self, slot: usize) -> Result<&Column> {
        self.function.kernel(slot + 1)?.finish(slot..slot + 1, &mut self.result)?;
        Ok(&self.result)
    }

    pub fn reset(&mut self, slot: usize) -> Result<()> {
        self.function.reset(slot)
    }

    pub fn size(&mut self) -> usize {
        self.function.size()
    }
}
