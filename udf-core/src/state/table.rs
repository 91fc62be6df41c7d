//! An aggregate's states, in one `Vec` indexed by group.

use std::any::Any;
use std::fmt::Display;
use std::ops::Range;

use super::codec::Codec;
use super::layout::Layout;
use super::stored::Reading;
use crate::column::RowSet;
use crate::encoding::damaged;
use crate::panic::{Guarded, drop_each};
use crate::{Call, Column, Error, ErrorKind, Groups, Result};

/// The states of one kernel, whatever their type.
pub trait States: Send {
    /// The `Vec` of states, for the loops.
    fn all(&mut self) -> &mut dyn Any;
    /// The state's layout, and then the parameter's of each `migrate`.
    fn layouts(&self) -> Vec<Layout>;
    /// Adds fresh states until there are `groups`.
    fn grow(&mut self, groups: usize, call: &Call) -> Result<()>;
    /// Gives a group a fresh state.
    fn reset(&mut self, group: usize, call: &Call) -> Result<()>;
    /// Drops the first states.
    fn drop_first(&mut self, groups: usize);
    /// Merges these rows of a column of partial states.
    fn merge(&mut self, partial: &Column, rows: &PartialRows<'_>) -> Result<()>;
    /// Merges a stored state into `group`, by the best of the ways to read it.
    fn merge_stored(&mut self, readings: Vec<Reading>, group: usize) -> Result<()>;
    /// Appends partial states.
    fn write(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()>;
    /// The number of states.
    fn count(&self) -> usize;
    /// The bytes of the `Vec` itself.
    fn flat_size(&self) -> usize;
    /// The bytes that the states own on the heap.
    fn heap_size(&mut self) -> usize;
}

/// The partial states to merge, and their groups.
pub struct PartialRows<'a>(pub(crate) &'a RowSet, pub(crate) Groups<'a>);

struct StateVec<C: Codec, Create, Merge> {
    states: Vec<C::State>,
    create: Create,
    merge: Merge,
    migrations: Vec<Migration<C::State>>,
}

impl<C: Codec, Create, Merge> Drop for StateVec<C, Create, Merge> {
    fn drop(&mut self) {
        drop_each(self.states.drain(..));
    }
}

/// An author's `migrate`, which makes a state `S` of an older one.
pub struct Migration<S> {
    layout: Layout,
    wrote: fn(&Column) -> Result<bool>,
    read: Box<ReadState<S>>,
}

type ReadState<S> = dyn Fn(&Column) -> Result<S> + Send;

/// Pairs a `migrate` with the codec of its parameter.
pub fn migration<S, Old: Codec, R: Migrated<S>>(
    _: Old,
    migrate: impl Fn(Old::State) -> R + Send + 'static,
) -> Migration<S> {
    let read = move |column: &Column| migrate(Old::reader(column)(0)?).into_state();
    Migration { layout: Old::layout(), wrote: Old::wrote, read: Box::new(read) }
}

/// What a `migrate` returns.
#[diagnostic::on_unimplemented(
    message = "`migrate` must return `Self` or `Result<Self>`, not `{Self}`"
)]
pub trait Migrated<S> {
    /// The new state.
    fn into_state(self) -> Result<S>;
}

impl<S> Migrated<S> for S {
    fn into_state(self) -> Result<S> {
        Ok(self)
    }
}

impl<S, E: Display> Migrated<S> for Result<S, E> {
    fn into_state(self) -> Result<S> {
        self.map_err(|error| {
            Error::new(error).context("`migrate`").with_kind(ErrorKind::StoredState)
        })
    }
}

/// Makes an aggregate's empty table of states.
pub fn states<S, C: Codec<State = S>>(
    _: C,
    create: impl Fn(&Call) -> Result<S> + Send + 'static,
    merge: impl Fn(&mut S, S) -> Result<bool> + Send + 'static,
    migrations: Vec<Migration<S>>,
) -> Box<dyn States> {
    Box::new(StateVec::<C, _, _> { states: Vec::new(), create, merge, migrations })
}

impl<C: Codec, Create, Merge> States for StateVec<C, Create, Merge>
where
    Create: Fn(&Call) -> Result<C::State> + Send,
    Merge: Fn(&mut C::State, C::State) -> Result<bool> + Send,
{
    fn all(&mut self) -> &mut dyn Any {
        &mut self.states
    }

    fn layouts(&self) -> Vec<Layout> {
        [C::layout()]
            .into_iter()
            .chain(self.migrations.iter().map(|old| old.layout.clone()))
            .collect()
    }

    fn grow(&mut self, groups: usize, call: &Call) -> Result<()> {
        self.states.reserve(groups.saturating_sub(self.states.len()));
        while self.states.len() < groups {
            self.states.push((self.create)(call)?);
        }
        Ok(())
    }

    fn reset(&mut self, group: usize, call: &Call) -> Result<()> {
        drop(Guarded(Some(std::mem::replace(&mut self.states[group], (self.create)(call)?))));
        Ok(())
    }

    fn drop_first(&mut self, groups: usize) {
        drop_each(self.states.drain(..groups));
        if self.states.is_empty() {
            self.states = Vec::new();
        }
    }

    fn merge(
        &mut self,
        partial: &Column,
        PartialRows(rows, groups): &PartialRows<'_>,
    ) -> Result<()> {
        let read = C::reader(partial);
        rows.iter().try_for_each(|row| {
            (self.merge)(&mut self.states[groups.of(row)], read(row)?).map(drop)
        })
    }

    fn merge_stored(&mut self, readings: Vec<Reading>, group: usize) -> Result<()> {
        let migration = |reading: &Reading| self.migrations.get(reading.layout.wrapping_sub(1));
        // The type that wrote a state goes before one that can merely read it.
        let rank = |reading: &&Reading| match migration(reading)
            .map_or(C::wrote as fn(&Column) -> _, |old| old.wrote)(
            &reading.state
        ) {
            Ok(wrote) => u8::from(!(wrote && reading.is_exact)),
            Err(_) => 2,
        };
        let best = readings.iter().min_by_key(rank).ok_or_else(damaged)?;
        let state = match migration(best) {
            Some(old) => (old.read)(&best.state)?,
            None => C::reader(&best.state)(0)?,
        };
        (self.merge)(&mut self.states[group], state).map(drop)
    }

    fn write(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        self.states[groups].iter_mut().try_for_each(|state| C::write(state, out))
    }

    fn count(&self) -> usize {
        self.states.len()
    }

    fn flat_size(&self) -> usize {
        self.states.capacity() * size_of::<C::State>()
    }

    fn heap_size(&mut self) -> usize {
        if std::mem::needs_drop::<C::State>() {
            self.states.iter_mut().map(C::heap_size).sum()
        } else {
            0
        }
    }
}
