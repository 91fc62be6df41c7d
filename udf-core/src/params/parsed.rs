//! An argument that is parsed once, not once a row.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Args, Param};
use crate::Parameter;
use crate::panic::{Guarded, drop_each};
use crate::{Error, Result, UdfType};

/// How many values a kernel remembers for an argument that varies by row, and how much of their text.
const CACHED_VALUES: usize = 128;
const CACHED_BYTES: usize = 16 << 20;

/// A string argument, parsed by `T`'s `FromStr`; it derefs to `T`. A constant is parsed once for each
/// call site and thread, and an argument that varies goes through a cache of 128 values. Text that
/// does not parse fails the row.
///
/// `Parsed<T, [u8]>` takes binary instead, for any `T` that is [`FromBytes`].
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn is_at_most(x: i64, limit: Parsed<i64>) -> bool {
///     x <= *limit
/// }
///
/// assert_sql!("SELECT is_at_most(1, '2')", true);
/// assert_sql!("SELECT is_at_most(1, 'two')", "error: argument 2: invalid digit");
/// ```
pub struct Parsed<T, From: ?Sized = str>(Arc<T>, PhantomData<From>);

/// A type that `Parsed<T, [u8]>` can read from a binary argument. Every `TryFrom<&[u8]>` is one.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// struct Bitmap(Vec<bool>);
///
/// impl udfkit::FromBytes for Bitmap {
///     fn from_bytes(bytes: &[u8]) -> Result<Self> {
///         Ok(Self(bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1)).collect()))
///     }
/// }
///
/// #[udf]
/// fn has_bit(bitmap: Parsed<Bitmap, [u8]>, bit: i32) -> Option<bool> {
///     bitmap.0.get(usize::try_from(bit).ok()?).copied()
/// }
///
/// assert_sql!("SELECT has_bit(unhex('02'), 1)", true);
/// ```
pub trait FromBytes: Sized {
    /// Reads the value.
    fn from_bytes(bytes: &[u8]) -> Result<Self>;
}

impl<T: for<'a> TryFrom<&'a [u8], Error: Display>> FromBytes for T {
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        bytes.try_into().map_err(Error::new)
    }
}

impl<T, From: ?Sized> Parsed<T, From> {
    /// Wraps a value, for calling a function from Rust.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value), PhantomData)
    }
}

impl<T, From: ?Sized> Deref for Parsed<T, From> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, From: ?Sized> Clone for Parsed<T, From> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: fmt::Debug, From: ?Sized> fmt::Debug for Parsed<T, From> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

struct Cache<T> {
    values: IndexMap<Box<[u8]>, Arc<T>, foldhash::fast::RandomState>,
    bytes: usize,
    last: usize,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { values: IndexMap::default(), bytes: 0, last: 0 }
    }
}

impl<T> Drop for Cache<T> {
    fn drop(&mut self) {
        drop_each(std::mem::take(&mut self.values).into_values());
    }
}

impl<T> Cache<T> {
    #[inline]
    fn get(
        &mut self,
        key: &[u8],
        is_constant: bool,
        parse: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        match self.values.get_index(self.last) {
            Some((last, value)) if is_constant || **last == *key => Ok(value.clone()),
            _ => self.search(key, parse),
        }
    }

    #[inline(never)]
    fn search(&mut self, key: &[u8], parse: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.last = match self.values.get_index_of(key) {
            Some(index) => index,
            None => {
                let value = Arc::new(parse()?);
                // Evicting at random keeps some hits even when the rows cycle through too many values.
                while self.values.len() >= CACHED_VALUES || self.bytes > CACHED_BYTES {
                    let victim = std::hash::BuildHasher::hash_one(self.values.hasher(), key)
                        as usize
                        % self.values.len();
                    let evicted = Guarded(self.values.swap_remove_index(victim));
                    self.bytes -= evicted.0.as_ref().map_or(0, |(key, _)| key.len());
                }
                self.bytes += key.len();
                self.values.insert_full(key.into(), value).0
            }
        };
        Ok(self.values[self.last].clone())
    }
}

macro_rules! parsed_param {
    ($from:ty, [$($bound:tt)*], $parse:expr) => {
        impl<T: $($bound)* + Send + Sync + 'static> Param for Parsed<T, $from> {
            type Given<'a> = Self;
            type Source<'a> = (<&'a $from as Param>::Source<'a>, &'a Args<'a>, usize);

            fn parameter() -> Parameter {
                <&$from>::parameter()
            }

            #[inline(always)]
            fn source<'a>(args: &'a Args<'a>, index: usize) -> Self::Source<'a> {
                (<&$from>::source(args, index), args, index)
            }

            #[inline]
            fn fetch<'a>((source, args, index): Self::Source<'a>, row: usize) -> Result<Self::Given<'a>> {
                let given = <&$from>::fetch(source, row)?;
                let parse = || $parse(given).map_err(|error| Error::new(error).context(format_args!("argument {}", index + 1)));
                let get = |cache: &mut Cache<T>| cache.get(given.as_ref(), args.is_bound_constant(index), parse);
                Ok(Self(args.with_cache(index, get)?, PhantomData))
            }
        }

        impl<T: $($bound)* + Send + Sync + 'static> Param for Option<Parsed<T, $from>> {
            type Given<'a> = Self;
            type Source<'a> = (&'a Args<'a>, usize);

            fn parameter() -> Parameter {
                <Option<&$from> as UdfType>::shape().into()
            }

            #[inline(always)]
            fn source<'a>(args: &'a Args<'a>, index: usize) -> Self::Source<'a> {
                (args, index)
            }

            #[inline]
            fn fetch<'a>((args, index): Self::Source<'a>, row: usize) -> Result<Self::Given<'a>> {
                let (column, mask) = args.column(index);
                let parsed = || Parsed::<T, $from>::fetch(Parsed::<T, $from>::source(args, index), row);
                (!column.is_null(row & mask)).then(parsed).transpose()
            }
        }
    };
}

parsed_param!(str, [FromStr<Err: Display>], T::from_str);
parsed_param!([u8], [FromBytes], T::from_bytes);
