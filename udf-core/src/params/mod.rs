//! A function's parameters: SQL types, and the wrappers that only a parameter can have.

mod args;
mod inputs;
mod lazy;
mod list;
mod parsed;
mod variadic;

pub use self::args::Args;
pub(crate) use self::args::{FEW_ROWS, LaneColumns};
pub(crate) use self::inputs::{BoundArgument, Inputs};
pub use self::lazy::Lazy;
pub use self::list::{End, Params, param};
pub use self::parsed::{FromBytes, Parsed};
pub use self::variadic::Variadic;
use crate::{Column, Parameter, Result, UdfType};

/// The type of a function's parameter: a [`UdfType`], [`Variadic`], [`Lazy`] or [`Parsed`].
pub trait Param: Sized {
    /// This type, borrowing from a batch that lives for `'a`.
    type Given<'a>;

    #[doc(hidden)]
    type Source<'a>: Copy;

    #[doc(hidden)]
    const VECTORISES: bool = false;

    #[doc(hidden)]
    const IS_LAZY: bool = false;

    #[doc(hidden)]
    fn parameter() -> Parameter;

    #[doc(hidden)]
    fn source<'a>(args: &'a Args<'a>, index: usize) -> Self::Source<'a>;

    /// The source of `count` rows from `start`, as rows from 0, where the type vectorises.
    #[doc(hidden)]
    fn lanes<'a>(_column: &'a Column, _start: usize, _count: usize) -> Self::Source<'a> {
        unreachable!("the type does not vectorise")
    }

    #[doc(hidden)]
    fn fetch<'a>(source: Self::Source<'a>, row: usize) -> Result<Self::Given<'a>>;
}

impl<T: UdfType> Param for T {
    type Given<'a> = T::At<'a>;
    /// The column's reader, and its row mask.
    type Source<'a> = (T::Reader<'a>, usize);
    const VECTORISES: bool = T::IS_LANE;

    fn parameter() -> Parameter {
        T::shape().into()
    }

    #[inline(always)]
    fn source<'a>(args: &'a Args<'a>, index: usize) -> Self::Source<'a> {
        let (column, mask) = args.column(index);
        (T::reader(column), mask)
    }

    #[inline(always)]
    fn lanes<'a>(column: &'a Column, start: usize, count: usize) -> Self::Source<'a> {
        (T::window(T::reader(column), start..start + count).0, usize::MAX)
    }

    #[inline(always)]
    fn fetch<'a>((reader, mask): Self::Source<'a>, row: usize) -> Result<Self::Given<'a>> {
        Ok(T::read(reader, row & mask))
    }
}
