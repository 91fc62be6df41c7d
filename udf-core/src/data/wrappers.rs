//! `Option`, `Result`, references and `()`.

use std::fmt::Display;
use std::ops::Range;

use super::{Ret, UdfType};
use crate::{Column, Error, Result, Shape, SqlType};

impl<T: UdfType> UdfType for Option<T> {
    type At<'a> = Option<T::At<'a>>;
    type Reader<'a> = (&'a [u64], T::Reader<'a>);

    fn shape() -> Shape {
        T::shape().or_null()
    }

    #[inline(always)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        (column.validity.words(), T::reader(column))
    }

    #[inline(always)]
    fn read<'a>((validity, reader): Self::Reader<'a>, row: usize) -> Self::At<'a> {
        if crate::column::is_null(validity, row) { None } else { Some(T::read(reader, row)) }
    }

    fn null<'a>() -> Option<Self::At<'a>> {
        Some(None)
    }

    #[inline(always)]
    fn search<'a>(
        (validity, reader): Self::Reader<'a>,
        rows: Range<usize>,
        needle: &Self::At<'a>,
    ) -> Option<bool> {
        let needle = needle.as_ref()?;
        // Without NULLs, the inner search's result is returned untested, which saves a branch.
        if validity.is_empty() {
            return T::search(reader, rows, needle);
        }
        // What lies under a NULL can only make a false match.
        T::search(reader, rows, needle).filter(|&found| !found)
    }

    #[inline(always)]
    fn write(&self, out: &mut Column) -> Result<()> {
        self.as_ref().put(out)
    }

    #[inline]
    fn heap_size(&self) -> usize {
        self.as_ref().map_or(0, T::heap_size)
    }
}

impl<R: Ret> Ret for Option<R> {
    type Lane = R::Lane;
    const HAS_LANE: bool = R::HAS_LANE;
    const MAY_BE_NULL: bool = true;
    const IS_SLICE: bool = R::IS_SLICE;

    fn result_shape() -> Shape {
        R::result_shape().or_null()
    }

    #[inline(always)]
    fn put(self, out: &mut Column) -> Result<()> {
        match self {
            Some(value) => value.put(out),
            None => ().put(out),
        }
    }

    #[inline(always)]
    fn lane(self) -> Option<Option<R::Lane>> {
        match self {
            Some(value) => value.lane(),
            None => Some(None),
        }
    }

    #[inline(always)]
    fn try_lane(self) -> Result<Option<R::Lane>> {
        match self {
            Some(value) => value.try_lane(),
            None => Ok(None),
        }
    }
}

impl<R: Ret, E: Display> Ret for Result<R, E> {
    type Lane = R::Lane;
    const HAS_LANE: bool = R::HAS_LANE;
    const MAY_BE_NULL: bool = R::MAY_BE_NULL;
    const IS_SLICE: bool = R::IS_SLICE;

    fn result_shape() -> Shape {
        R::result_shape()
    }

    #[inline(always)]
    fn put(self, out: &mut Column) -> Result<()> {
        match self {
            Ok(value) => value.put(out),
            Err(error) => Err(Error::new(error)),
        }
    }

    #[inline(always)]
    fn lane(self) -> Option<Option<R::Lane>> {
        self.ok()?.lane()
    }

    #[inline(always)]
    fn try_lane(self) -> Result<Option<R::Lane>> {
        match self {
            Ok(value) => value.try_lane(),
            Err(error) => Err(Error::new(error)),
        }
    }
}

impl<T: UdfType> Ret for &T {
    type Lane = u8;

    fn result_shape() -> Shape {
        T::shape()
    }

    #[inline(always)]
    fn put(self, out: &mut Column) -> Result<()> {
        self.write(out)
    }
}

/// Hive's `void`: always NULL.
impl Ret for () {
    type Lane = u8;

    fn result_shape() -> Shape {
        Shape::exact(SqlType::Void).or_null()
    }

    #[inline(always)]
    fn put(self, out: &mut Column) -> Result<()> {
        out.push_null();
        Ok(())
    }
}

impl<T: UdfType> UdfType for Box<T> {
    type At<'a> = Box<T::At<'a>>;
    type Reader<'a> = T::Reader<'a>;

    fn shape() -> Shape {
        T::shape()
    }

    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        T::reader(column)
    }

    fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
        Box::new(T::read(reader, row))
    }

    fn write(&self, out: &mut Column) -> Result<()> {
        T::write(self, out)
    }

    fn heap_size(&self) -> usize {
        size_of::<T>() + T::heap_size(self)
    }
}

super::returnable!([T: UdfType] Box<T>);

/// The result of a method that writes to `out` or to `self`: `()`, or an `Option` or a `Result` of it.
#[diagnostic::on_unimplemented(
    message = "nothing can be done with the `{Self}` that this returns",
    label = "expected `()` or `Result<(), E>`",
    note = "a function with `out: &mut Text`, and an aggregate's `iterate` and `merge`, return no value"
)]
pub trait Status {
    /// Whether there is a value.
    #[doc(hidden)]
    fn check(self) -> Result<bool>;
}

#[diagnostic::do_not_recommend]
impl Status for () {
    #[inline(always)]
    fn check(self) -> Result<bool> {
        Ok(true)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Status> Status for Option<S> {
    #[inline(always)]
    fn check(self) -> Result<bool> {
        self.map_or(Ok(false), S::check)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Status, E: Display> Status for Result<S, E> {
    #[inline(always)]
    fn check(self) -> Result<bool> {
        self.map_err(Error::new)?.check()
    }
}
