//! Any number of arguments.

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;

use super::{Args, Param};
use crate::Parameter;
use crate::Result;

/// A last parameter that takes any number of arguments, none included. Use `Variadic<Option<T>>` to
/// see NULLs, and `Variadic<Value>` or `Variadic<AnyType>` where the types differ.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn count_nulls(values: Variadic<Option<AnyType>>) -> i32 {
///     values.iter().filter(Option::is_none).count() as i32
/// }
///
/// assert_sql!("SELECT count_nulls(1, NULL, 'a'), count_nulls()", "1  0");
/// ```
pub struct Variadic<'a, T> {
    args: &'a Args<'a>,
    first: usize,
    row: usize,
    element: PhantomData<fn() -> T>,
}

impl<'a, T: Param> Variadic<'a, T> {
    /// The number of arguments.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.args.len() - self.first
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The argument at `index`, counted from 0.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<T::Given<'a>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// The arguments.
    #[inline(always)]
    pub fn iter(self) -> VariadicIter<'a, T> {
        VariadicIter { all: self, left: 0..self.len() }
    }

    #[inline(always)]
    fn at(self, index: usize) -> T::Given<'a> {
        match T::fetch(T::source(self.args, self.first + index), self.row) {
            Ok(value) => value,
            Err(error) => crate::panic::raise(error),
        }
    }
}

impl<T> Copy for Variadic<'_, T> {}

impl<T> Clone for Variadic<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The arguments of a [`Variadic`].
pub struct VariadicIter<'a, T> {
    all: Variadic<'a, T>,
    left: Range<usize>,
}

impl<'a, T: Param> Iterator for VariadicIter<'a, T> {
    type Item = T::Given<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.all.at(self.left.next()?))
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        Some(self.all.at(self.left.nth(skipped)?))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<T: Param> DoubleEndedIterator for VariadicIter<'_, T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        Some(self.all.at(self.left.next_back()?))
    }
}

impl<T: Param> ExactSizeIterator for VariadicIter<'_, T> {}

impl<T: Param> FusedIterator for VariadicIter<'_, T> {}

impl<T> Clone for VariadicIter<'_, T> {
    fn clone(&self) -> Self {
        Self { all: self.all, left: self.left.clone() }
    }
}

impl<'a, T: Param> IntoIterator for Variadic<'a, T> {
    type Item = T::Given<'a>;
    type IntoIter = VariadicIter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> VariadicIter<'a, T> {
        self.iter()
    }
}

impl<T: Param> Param for Variadic<'_, T> {
    type Given<'a> = Variadic<'a, T::Given<'a>>;
    type Source<'a> = (&'a Args<'a>, usize);
    const IS_LAZY: bool = T::IS_LAZY;

    fn parameter() -> Parameter {
        Parameter { is_variadic: true, ..T::parameter() }
    }

    #[inline(always)]
    fn source<'a>(args: &'a Args<'a>, index: usize) -> Self::Source<'a> {
        (args, index)
    }

    #[inline(always)]
    fn fetch<'a>((args, first): Self::Source<'a>, row: usize) -> Result<Self::Given<'a>> {
        Ok(Variadic { args, first, row, element: PhantomData })
    }
}
