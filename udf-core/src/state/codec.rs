//! The ways in which a state travels: as its fields, through serde, or as its own bytes.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layout::Layout;
use super::stored::changed;
use super::survey::{Survey, heap_size};
use crate::encoding::damaged;
use crate::{Column, Error, ErrorKind, Owned, Result, Ret, UdfType};

/// Starts a serde state that has a [`Survey`] before it, as all have since version 1 of the stored
/// format. No MessagePack starts with this byte.
const SURVEYED: u8 = 0xc1;

/// How a state is written to a column and read back.
pub trait Codec: 'static {
    /// The author's type.
    type State: Send + 'static;
    /// What the type says of a state's bytes.
    fn layout() -> Layout;
    /// Appends a state.
    fn write(state: &mut Self::State, out: &mut Column) -> Result<()>;
    /// Reads the states of a column.
    fn reader(column: &Column) -> impl Fn(usize) -> Result<Self::State>;
    /// Whether this very type wrote the column's one state, as far as its layout does not tell.
    fn wrote(_column: &Column) -> Result<bool> {
        Ok(true)
    }
    /// The bytes that a state owns outside itself.
    fn heap_size(state: &mut Self::State) -> usize;
}

/// A state whose fields are its SQL type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel between workers as an aggregate's state",
    label = "needs a SQL type",
    note = "add #[derive(UdfType)] to `{Self}`, or derive serde's traits and write #[udaf(state = serde)], or give it `to_bytes` and `from_bytes` and write #[udaf(state = bytes)]"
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

    fn layout() -> Layout {
        Layout::Fields(S::shape())
    }

    #[inline]
    fn write(state: &mut S, out: &mut Column) -> Result<()> {
        S::write(state, out)
    }

    #[inline]
    fn reader(column: &Column) -> impl Fn(usize) -> Result<S> {
        let reader = S::reader(column);
        move |row| Ok(S::read(reader, row))
    }

    fn heap_size(state: &mut S) -> usize {
        S::heap_size(state)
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

    fn layout() -> Layout {
        Layout::Serde
    }

    fn write(state: &mut S, out: &mut Column) -> Result<()> {
        let mut bytes = vec![SURVEYED];
        rmp_serde::encode::write(&mut bytes, &Survey::of(&*state))?;
        rmp_serde::encode::write_named(&mut bytes, &*state)?;
        bytes.put(out)
    }

    fn reader(column: &Column) -> impl Fn(usize) -> Result<S> {
        let reader = <&[u8]>::reader(column);
        move |row| Ok(read_serde(<&[u8]>::read(reader, row))?.0)
    }

    fn wrote(column: &Column) -> Result<bool> {
        Ok(read_serde::<S>(<&[u8]>::read_at(column, 0))?.1)
    }

    fn heap_size(state: &mut S) -> usize {
        heap_size(&*state)
    }
}

/// Reads a state, and tells whether it came back with just the fields and types that it had.
fn read_serde<S: SerdeState>(mut bytes: &[u8]) -> Result<(S, bool)> {
    let mut stored: Option<Survey> = None;
    if let Some(rest) = bytes.strip_prefix(&[SURVEYED]) {
        bytes = rest;
        stored = Some(rmp_serde::from_read(&mut bytes).map_err(|_| damaged())?);
    }
    let state: S = rmp_serde::from_slice(bytes).map_err(|error| changed(without_values(&error)))?;
    let Some(stored) = stored else { return Ok((state, true)) };
    let read = Survey::of(&state);
    let is_same = stored == read;
    if !is_same {
        stored.check_read_as(&read, "").map_err(changed)?;
    }
    Ok((state, is_same))
}

/// serde quotes a value that has the wrong type, and that value came from the user's rows.
fn without_values(error: &rmp_serde::decode::Error) -> Error {
    let message = error.to_string();
    let parts = message.strip_prefix("invalid ").and_then(|rest| rest.rsplit_once(", expected "));
    let Some((found, expected)) = parts else { return Error::new(message) };
    let found = found.split_once(": ").map_or(found, |(_, found)| found);
    let sort = found.split(['`', '"']).next().unwrap_or_default().trim_end();
    Error::new(format_args!("a field holds a stored {sort}, and is now {expected}"))
}

/// The `to_bytes` and `from_bytes` of a state with `state = bytes`, which the macro calls here.
pub trait ByteForm: 'static {
    /// The author's type.
    type State: Send + 'static;
    /// It may change the state, as a sketch does that first empties a buffer.
    fn to_bytes(state: &mut Self::State) -> Result<Vec<u8>>;
    /// The state that gave these bytes.
    fn from_bytes(bytes: &[u8]) -> Result<Self::State>;
}

/// What `to_bytes` or `from_bytes` returns: a `T`, or a `Result` of one.
#[diagnostic::on_unimplemented(message = "expected `{T}` or a `Result` of it, not `{Self}`")]
pub trait Converted<T> {
    /// The value, or the author's error.
    fn into_converted(self) -> Result<T>;
}

impl<T> Converted<T> for T {
    fn into_converted(self) -> Result<T> {
        Ok(self)
    }
}

impl<T, E: std::fmt::Display> Converted<T> for Result<T, E> {
    fn into_converted(self) -> Result<T> {
        self.map_err(Error::new)
    }
}

/// The codec of `state = bytes`. To a stored state, it is one binary field.
pub struct ByBytes<F>(pub F);

impl<F: ByteForm> Codec for ByBytes<F> {
    type State = F::State;

    fn layout() -> Layout {
        Layout::Fields(<&[u8]>::shape())
    }

    fn write(state: &mut F::State, out: &mut Column) -> Result<()> {
        F::to_bytes(state).map_err(|error| error.context("`to_bytes`"))?.put(out)
    }

    fn reader(column: &Column) -> impl Fn(usize) -> Result<F::State> {
        let reader = <&[u8]>::reader(column);
        move |row| {
            F::from_bytes(<&[u8]>::read(reader, row))
                .map_err(|error| error.context("`from_bytes`").with_kind(ErrorKind::StoredState))
        }
    }

    fn wrote(column: &Column) -> Result<bool> {
        Self::reader(column)(0).map(|_| true)
    }

    fn heap_size(state: &mut F::State) -> usize {
        F::to_bytes(state).map_or(0, |bytes| bytes.len())
    }
}

/// Picks the codec for the parameter of a `migrate`: the one that the aggregate's own state has if
/// the type allows it, and else the other. rustc takes an inherent method before a trait's.
pub struct OldState<S>(pub PhantomData<S>);

impl<S: Owned> OldState<S> {
    /// The codec of fields, for a type that derives `UdfType`.
    pub fn preferring_fields(self) -> impl Codec<State = S> {
        by_fields()
    }
}

impl<S: Serialize + DeserializeOwned + Send + 'static> OldState<S> {
    /// The codec of serde, for a type that has its traits.
    pub fn preferring_serde(self) -> impl Codec<State = S> {
        by_serde()
    }
}

/// Stands in for [`OldState::preferring_fields`] where the type does not derive `UdfType`.
pub trait SerdeFallback<S>: Sized {
    /// The codec of serde.
    fn preferring_fields(self) -> impl Codec<State = S>
    where
        S: SerdeState,
    {
        by_serde()
    }
}

impl<S> SerdeFallback<S> for OldState<S> {}

/// Stands in for [`OldState::preferring_serde`] where the type lacks serde's traits.
pub trait FieldsFallback<S>: Sized {
    /// The codec of fields.
    fn preferring_serde(self) -> impl Codec<State = S>
    where
        S: FieldState,
    {
        by_fields()
    }
}

impl<S> FieldsFallback<S> for OldState<S> {}
