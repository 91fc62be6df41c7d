//! DISTINCT, for any aggregate.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use indexmap::{Equivalent, IndexSet};
use smallvec::SmallVec;

use super::aggregate::stored_states;
use crate::error::bail;
use crate::state::{Layout, StoredForm};
use crate::types::positional_name;
use crate::{
    AggregateKernel, AnyType, Argument, Batch, Bound, Column, Groups, Kernels, ListOf, Plan, Result,
};
use crate::{Shape, SqlType, StructOf, UdfType, Value};

impl Bound {
    /// This aggregate over each group's distinct rows. `arguments` are those that it was bound to.
    /// Its partial state is those rows.
    pub fn distinct(&self, arguments: &[Argument]) -> Result<Self> {
        let (Kernels::Aggregate(make), false) = (self.kernels.clone(), arguments.is_empty()) else {
            bail!(
                InvalidQuery: "DISTINCT needs an aggregate with arguments, which {} is not",
                self.plan.signature
            );
        };
        let varies: Vec<bool> =
            arguments.iter().map(|argument| argument.constant.is_none()).collect();
        // A constant's place holds NULLs, so that the state's fields are a batch of the arguments.
        let field = |(index, argument): (usize, &Argument)| {
            (
                positional_name(index),
                if varies[index] { argument.ty.clone() } else { SqlType::Void },
            )
        };
        let ty = SqlType::array(SqlType::Struct(arguments.iter().enumerate().map(field).collect()));
        let state_type = Some(ty.clone());
        let make = move || {
            Ok(Box::new(Distinct {
                inner: make()?,
                varies: varies.clone(),
                seen: Vec::new(),
                bytes: 0,
                state_type: ty.clone(),
                stored: StoredForm::new(
                    vec![Layout::Fields(Shape::exact(ty.clone()))],
                    SqlType::Void,
                ),
            }) as _)
        };
        Ok(Self {
            plan: Plan { state_type, ..self.plan.clone() },
            kernels: Kernels::Aggregate(Arc::new(make)),
        })
    }
}

/// Passes each row on to `inner` the first time that its group sees it.
struct Distinct {
    inner: Box<dyn AggregateKernel>,
    varies: Vec<bool>,
    seen: Vec<SeenKeys>,
    bytes: usize,
    state_type: SqlType,
    stored: StoredForm,
}

type SeenKeys = IndexSet<Key, foldhash::fast::RandomState>;

#[derive(PartialEq, Eq)]
struct Key(SmallVec<[Option<Value>; 1]>);

impl Key {
    fn bytes(&self) -> usize {
        let spilled = if self.0.spilled() { size_of_val(&self.0[..]) } else { 0 };
        size_of::<(Self, [usize; 2])>()
            + spilled
            + self.0.iter().map(UdfType::heap_size).sum::<usize>()
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|value| value.hash(state));
    }
}

/// A row of a batch, which can be looked up among the keys without a copy.
struct BorrowedKey<'a> {
    columns: &'a [Column],
    varies: &'a [bool],
    row: usize,
}

impl BorrowedKey<'_> {
    fn values(&self) -> impl Iterator<Item = Option<AnyType<'_>>> {
        let value = |(index, &varies): (usize, &bool)| {
            let column = self.columns.get(index).filter(|_| varies)?;
            column.get(self.row & column.row_mask())
        };
        self.varies.iter().enumerate().map(value)
    }
}

impl Hash for BorrowedKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values().for_each(|value| value.hash(state));
    }
}

impl Equivalent<Key> for BorrowedKey<'_> {
    fn equivalent(&self, key: &Key) -> bool {
        self.values().eq(key.0.iter().map(|value| value.as_ref().map(Value::as_any)))
    }
}

impl Distinct {
    fn forget(&mut self, seen: SeenKeys) {
        self.bytes -= seen.iter().map(Key::bytes).sum::<usize>();
    }
}

impl AggregateKernel for Distinct {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.seen.resize_with(groups.max(self.seen.len()), SeenKeys::default);
        self.inner.resize(groups)
    }

    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()> {
        let is_new = |index: usize| {
            let row = BorrowedKey { columns: batch.columns, varies: &self.varies, row: index };
            let is_new = filter.is_none_or(|filter| filter.value(index))
                && !self.seen[groups.of(index)].contains(&row);
            if is_new {
                let key = Key(row.values().map(|value| value.map(AnyType::to_value)).collect());
                self.bytes += key.bytes();
                self.seen[groups.of(index)].insert(key);
            }
            is_new
        };
        let new_rows = crate::contain(|| Ok(BooleanBuffer::collect_bool(batch.rows, is_new)))?;
        self.inner.update(batch, groups, Some(&new_rows))
    }

    fn merge(&mut self, states: &Column, groups: Groups<'_>) -> Result<()> {
        if *states.sql_type() != self.state_type {
            bail!(HostMisuse: "{} is not the state of this DISTINCT aggregate", states.sql_type());
        }
        let rows = &states.children()[0];
        let mut owners = vec![None; rows.len()];
        for state in (0..states.len()).filter(|&state| !states.is_null(state)) {
            owners[states.item_range(state)].fill(Some(groups.of(state)));
        }
        let present = owners.iter().map(Option::is_some).collect();
        let groups: Vec<usize> = owners.into_iter().map(Option::unwrap_or_default).collect();
        self.update(&Batch::new(rows.len(), rows.children()), Groups::Each(&groups), Some(&present))
    }

    fn state(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        out.clear();
        self.seen[groups]
            .iter()
            .try_for_each(|seen| out.push(ListOf(seen.iter().map(|key| StructOf(&key.0)))))
    }

    fn store(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        let mut states = Column::new(&self.state_type);
        self.state(groups, &mut states)?;
        self.stored.write(&states, &mut Vec::new(), out)
    }

    fn restore(&mut self, stored: &Column, groups: Groups<'_>) -> Result<()> {
        let (mut states, mut owners) = (Column::new(&self.state_type), Vec::new());
        for (row, bytes) in stored_states(stored)? {
            if !self.stored.read_own(bytes, &mut states)? {
                bail!(StoredState: "a stored state is not that of this DISTINCT aggregate");
            }
            owners.push(groups.of(row));
        }
        self.merge(&states, Groups::Each(&owners))
    }

    fn finish(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        self.inner.finish(groups, out)
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        let seen = std::mem::take(&mut self.seen[group]);
        self.forget(seen);
        self.inner.reset(group)
    }

    fn drop_first(&mut self, groups: usize) -> Result<()> {
        let rest = self.seen.split_off(groups);
        std::mem::replace(&mut self.seen, rest).into_iter().for_each(|seen| self.forget(seen));
        self.inner.drop_first(groups)
    }

    fn size(&mut self) -> usize {
        self.inner.size() + self.seen.capacity() * size_of::<SeenKeys>() + self.bytes
    }
}
