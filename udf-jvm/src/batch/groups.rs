//! The native half of `BatchGroups.java`.

use std::ops::Range;

use arrow_array::NullArray;
use arrow_array::cast::AsArray;
use udfkit_core::{Groups, Result};
use udfkit_host::{ArrowAggregate, CallSite};

use super::keys::KeyTable;
use super::{LazyCall, Reply, Slot, Slots, misuse};
use crate::wire::Reader;

/// Several aggregates over the same groups.
pub struct Grouping {
    /// `None` if all rows are one group.
    key_slot: Option<usize>,
    keys: Option<KeyTable>,
    count: usize,
    rows: usize,
    group_of_row: Vec<usize>,
    aggregates: Vec<LazyCall<ArrowAggregate>>,
    reply: Reply,
}

impl Grouping {
    pub fn new(key_slot: Option<usize>) -> Self {
        Self {
            key_slot,
            keys: None,
            count: 0,
            rows: 0,
            group_of_row: Vec::new(),
            aggregates: Vec::new(),
            reply: Reply::default(),
        }
    }

    pub fn add(&mut self, spec: &[u8]) {
        self.aggregates.push(LazyCall::new(spec));
    }

    /// Replies with the number of groups, and the address of each row's group.
    pub fn assign(&mut self, slots: &mut Slots, rows: usize) -> Result<&Reply> {
        self.rows = rows;
        self.group_of_row.resize(rows, 0);
        self.count = match self.key_slot {
            None => 1,
            Some(slot) => {
                let Slot::Input(input) = slots.get(slot)? else {
                    return Err(misuse("the keys are not an input"));
                };
                let keys = input.keys(rows)?;
                let table = self.keys.get_or_insert_with(|| KeyTable::new(&keys));
                table.assign(&keys, &mut self.group_of_row)?
            }
        };
        Ok(self.reply.clear().number(self.count).number(self.group_of_row.as_ptr() as usize))
    }

    pub fn update(
        &mut self,
        aggregate: usize,
        slots: &mut Slots,
        details: &mut Reader,
    ) -> Result<()> {
        let call = self.aggregates.get_mut(aggregate).ok_or_else(|| misuse("no such aggregate"))?;
        let (site, aggregate) = call.open(CallSite::aggregate)?;
        let filter = usize::try_from(i32::from_le_bytes(details.array()?)).ok();
        let filter = filter.map(|slot| slots.array(slot, self.rows, site.context())).transpose()?;
        let data = slots.arguments(details, self.rows, site)?;
        let groups = match self.key_slot {
            Some(_) => Groups::Each(&self.group_of_row),
            None => Groups::One(0),
        };
        aggregate.update(
            &data,
            self.rows,
            groups,
            self.count,
            filter.as_ref().map(AsArray::as_boolean),
        )
    }

    pub fn size(&mut self) -> usize {
        let states =
            self.aggregates.iter_mut().filter_map(LazyCall::runner).map(ArrowAggregate::size);
        states.sum::<usize>() + self.keys.as_ref().map_or(0, KeyTable::size)
    }

    /// Replies with the groups' keys, and then with each aggregate's stored states.
    pub fn export(&mut self, groups: Range<usize>) -> Result<&Reply> {
        match &self.keys {
            Some(keys) => self.reply.clear().flat(&keys.export(groups.clone())),
            None => self.reply.clear().flat(&NullArray::new(0)),
        };
        for call in &mut self.aggregates {
            self.reply.flat(&call.open(CallSite::aggregate)?.1.store(groups.clone())?);
        }
        Ok(&self.reply)
    }

    /// Gives back the memory too: what stayed reserved would count towards the next flush.
    pub fn reset(&mut self) -> Result<()> {
        (self.keys, self.count) = (None, 0);
        for (site, aggregate) in self.aggregates.iter_mut().filter_map(|call| call.opened.as_mut())
        {
            *aggregate = site.aggregate()?;
        }
        Ok(())
    }
}
