//! An aggregate's states, in one `Vec` indexed by group, and how they travel between workers.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::column::RowSet;
use crate::data::{Shape, UdfType};
use crate::{Call, Column, Error, Groups, Owned, Result, Ret};

/// How a state is written to a column and read back.
pub trait Codec: 'static {
    /// The author's type.
    type State: Send + 'static;
    /// Its SQL type.
    fn shape() -> Shape;
    /// Appends a state.
    fn write(state: &Self::State, out: &mut Column) -> Result<()>;
    /// Reads the states of a column.
    fn reader(column: &Column) -> impl Fn(usize) -> Result<Self::State>;
    /// The bytes that a state owns outside itself.
    fn heap_size(state: &Self::State) -> usize;
}

/// A state whose fields are its SQL type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel between workers as an aggregate's state",
    label = "needs a SQL type",
    note = "add #[derive(UdfType)] to `{Self}`, or derive serde's traits and write #[udaf(state = serde)]"
)]
pub trait FieldState: Owned {}

#[diagnostic::do_not_recommend]
impl<S: Owned> FieldState for S {}

struct ByFields<S>(PhantomData<S>);

/// The codec of a state that derives `UdfType`.
pub fn by_fields<S: FieldState>() -> impl Codec<State = S> {
    ByFields(PhantomData)
}

impl<S: Owned> Codec for ByFields<S> {
    type State = S;

    fn shape() -> Shape {
        S::shape()
    }

    #[inline]
    fn write(state: &S, out: &mut Column) -> Result<()> {
        state.write(out)
    }

    #[inline]
    fn reader(column: &Column) -> impl Fn(usize) -> Result<S> {
        let reader = S::reader(column);
        move |row| Ok(S::read(reader, row))
    }

    fn heap_size(state: &S) -> usize {
        state.heap_size()
    }
}

/// A state that serde writes.
#[diagnostic::on_unimplemented(
    message = "`state = serde` needs `{Self}` to be serde's",
    label = "not serialisable",
    note = "add #[derive(serde::Serialize, serde::Deserialize)] to `{Self}`"
)]
pub trait SerdeState: Serialize + DeserializeOwned + Send + 'static {}

#[diagnostic::do_not_recommend]
impl<S: Serialize + DeserializeOwned + Send + 'static> SerdeState for S {}

struct BySerde<S>(PhantomData<S>);

/// The codec of `state = serde`: MessagePack with field names, which every serde attribute suits.
pub fn by_serde<S: SerdeState>() -> impl Codec<State = S> {
    BySerde(PhantomData)
}

impl<S: SerdeState> Codec for BySerde<S> {
    type State = S;

    fn shape() -> Shape {
        <&[u8]>::shape()
    }

    fn write(state: &S, out: &mut Column) -> Result<()> {
        rmp_serde::to_vec_named(state)?.put(out)
    }

    fn reader(column: &Column) -> impl Fn(usize) -> Result<S> {
        let reader = <&[u8]>::reader(column);
        move |row| {
            rmp_serde::from_slice(<&[u8]>::read(reader, row))
                .map_err(|error| Error::new(error).context("a state cannot be read"))
        }
    }

    fn heap_size(state: &S) -> usize {
        super::serde_size::heap_size(state)
    }
}

/// The states of one kernel, whatever their type.
pub trait States: Send {
    /// The `Vec` of states, for the loops.
    fn all(&mut self) -> &mut dyn Any;
    /// The state's SQL type.
    fn shape(&self) -> Shape;
    /// Adds fresh states until there are `groups`.
    fn grow(&mut self, groups: usize, call: &Call) -> Result<()>;
    /// Gives a group a fresh state.
    fn reset(&mut self, group: usize, call: &Call) -> Result<()>;
    /// Drops the first states.
    fn drop_first(&mut self, groups: usize);
    /// Merges these rows of a column of partial states.
    fn merge(&mut self, partial: &Column, rows: &PartialRows<'_>) -> Result<()>;
    /// Appends partial states.
    fn write(&self, groups: Range<usize>, out: &mut Column) -> Result<()>;
    /// The number of states.
    fn count(&self) -> usize;
    /// The bytes of the `Vec` itself.
    fn flat_size(&self) -> usize;
    /// The bytes that the states own beyond it.
    fn heap_size(&self) -> usize;
}

/// The partial states to merge, and their groups.
pub struct PartialRows<'a>(pub(super) &'a RowSet, pub(super) Groups<'a>);

struct Table<C: Codec, Create, Merge> {
    states: Vec<C::State>,
    create: Create,
    merge: Merge,
}

/// Makes an aggregate's empty table of states.
pub fn states<S, C: Codec<State = S>>(
    _: C,
    create: impl Fn(&Call) -> Result<S> + Send + 'static,
    merge: impl Fn(&mut S, S) -> Result<bool> + Send + 'static,
) -> Box<dyn States> {
    Box::new(Table::<C, _, _> { states: Vec::new(), create, merge })
}

impl<C: Codec, Create, Merge> States for Table<C, Create, Merge>
where
    Create: Fn(&Call) -> Result<C::State> + Send,
    Merge: Fn(&mut C::State, C::State) -> Result<bool> + Send,
{
    fn all(&mut self) -> &mut dyn Any {
        &mut self.states
    }

    fn shape(&self) -> Shape {
        C::shape()
    }

    fn grow(&mut self, groups: usize, call: &Call) -> Result<()> {
        self.states.reserve(groups.saturating_sub(self.states.len()));
        while self.states.len() < groups {
            self.states.push((self.create)(call)?);
        }
        Ok(())
    }

    fn reset(&mut self, group: usize, call: &Call) -> Result<()> {
        self.states[group] = (self.create)(call)?;
        Ok(())
    }

    fn drop_first(&mut self, groups: usize) {
        self.states.drain(..groups);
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

    fn write(&self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        self.states[groups].iter().try_for_each(|state| C::write(state, out))
    }

    fn count(&self) -> usize {
        self.states.len()
    }

    fn flat_size(&self) -> usize {
        self.states.capacity() * size_of::<C::State>()
    }

    fn heap_size(&self) -> usize {
        if std::mem::needs_drop::<C::State>() {
            self.states.iter().map(C::heap_size).sum()
        } else {
            0
        }
    }
}
