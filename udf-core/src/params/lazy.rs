//! An argument that is computed only if the function asks for it.

use std::marker::PhantomData;

use super::{Args, Param};
use crate::Parameter;
use crate::{Owned, Result};

/// An argument that the host computes only when [`get`](Self::get) asks, as Hive's `DeferredObject`.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn or_if_empty(text: String, fallback: Lazy<String>) -> Result<Option<String>> {
///     if text.is_empty() { fallback.get() } else { Ok(Some(text)) }
/// }
///
/// assert_sql!("SELECT or_if_empty('a', upper('b')), or_if_empty('', upper('b'))", "a  B");
/// ```
pub struct Lazy<'a, T> {
    args: &'a Args<'a>,
    index: usize,
    row: usize,
    value: PhantomData<fn() -> T>,
}

impl<T: Owned> Lazy<'_, T> {
    /// This row's value, computed at most once. If computing it fails, the row fails, even if the
    /// function drops the error.
    pub fn get(&self) -> Result<Option<T>> {
        self.args.with_lazy(self.index, self.row, |column, row| T::read_at(column, row))
    }
}

impl<T: Owned> Param for Lazy<'_, T> {
    type Given<'a> = Lazy<'a, T>;
    type Source<'a> = (&'a Args<'a>, usize);
    const IS_LAZY: bool = true;

    fn parameter() -> Parameter {
        Parameter { is_lazy: true, ..T::shape().into() }
    }

    #[inline(always)]
    fn source<'a>(args: &'a Args<'a>, index: usize) -> Self::Source<'a> {
        (args, index)
    }

    #[inline(always)]
    fn fetch<'a>((args, index): Self::Source<'a>, row: usize) -> Result<Self::Given<'a>> {
        Ok(Lazy { args, index, row, value: PhantomData })
    }
}
