//! How Rust types are read from columns and written to them.

mod access;
mod any;
mod collections;
mod list;
mod numbers;
mod order;
mod strings;
mod structs;
mod text_edits;
mod time;
mod value;
mod wrappers;
mod writers;

use std::ops::Range;

pub use self::any::{Any, AnyType, Fields, Items, View};
pub use self::list::{List, ListIter, ListOf, Map, MapOf};
pub use self::structs::{StructOf, read_tag, struct_parts, write_struct, write_union};
pub use self::value::Value;
pub(crate) use self::value::self_described_type;
pub use self::wrappers::Status;
pub use self::writers::{Bytes, Text, Writer};
use crate::column::{ByteReader, Lane};
use crate::{Column, Result, Shape};

/// A Rust type that stands for a SQL type: as an argument, a result, or an aggregate's state.
/// Derive it for your own structs and enums.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[derive(UdfType)]
/// struct Interval { low: f64, high: f64 }
///
/// #[udf]
/// fn widened(interval: Interval, by: f64) -> Interval {
///     Interval { low: interval.low - by, high: interval.high + by }
/// }
///
/// assert_sql!("SELECT widened(named_struct('high', 3, 'low', 2), 1)", r#"{"low":1.0,"high":4.0}"#);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no SQL type",
    label = "not a SQL type",
    note = "use bool, i8, i16, i32, i64, f32, f64, &str, String, &[u8], Decimal, NaiveDate, NaiveDateTime, List<T>, Map<K, V> or an Option of these",
    note = "Hive has no unsigned integers: use the next wider signed one, or i64",
    note = "for a struct or an enum of your own, add #[derive(UdfType)]",
    note = "for an aggregate's state that holds such a type, derive serde's traits instead and write #[udaf(state = serde)]"
)]
pub trait UdfType: Sized {
    /// This type, borrowing from a batch that lives for `'a`.
    type At<'a>;

    /// What a loop keeps at hand to read a column.
    #[doc(hidden)]
    type Reader<'a>: ColumnReader;

    /// Whether a read is one load from a slice, so that a loop over it can vectorise.
    #[doc(hidden)]
    const IS_LANE: bool = false;

    #[doc(hidden)]
    fn shape() -> Shape;

    #[doc(hidden)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a>;

    /// A reader of `rows` alone, and their places in it. A loop over such lanes needs no bounds checks.
    #[doc(hidden)]
    #[inline(always)]
    fn window<'a>(
        reader: Self::Reader<'a>,
        rows: Range<usize>,
    ) -> (Self::Reader<'a>, Range<usize>) {
        (reader, rows)
    }

    /// The caller has checked that the row has no NULL where this type cannot hold one.
    #[doc(hidden)]
    fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a>;

    /// Reads one row, outside a loop.
    #[doc(hidden)]
    #[inline(always)]
    fn read_at<'a>(column: &'a Column, row: usize) -> Self::At<'a> {
        Self::read(Self::reader(column), row)
    }

    /// What NULL is read as, if this type can hold it.
    #[doc(hidden)]
    fn null<'a>() -> Option<Self::At<'a>> {
        None
    }

    /// A faster search than a loop over `read`, where the type has one.
    #[doc(hidden)]
    #[inline(always)]
    fn search<'a>(
        _reader: Self::Reader<'a>,
        _rows: Range<usize>,
        _needle: &Self::At<'a>,
    ) -> Option<bool> {
        None
    }

    /// After an error, the caller cuts off whatever was written.
    #[doc(hidden)]
    fn write(&self, out: &mut Column) -> Result<()>;

    #[doc(hidden)]
    #[inline]
    fn heap_size(&self) -> usize {
        0
    }
}

/// What a [`UdfType`] may read a column through. No other crate can name or implement it.
///
/// The loops lend `&mut self` to a function for each row, and their safety rests on the function
/// having nowhere to keep that loan. A reader lasts from row to row, so none may hold a `Cell`.
pub trait ColumnReader: Copy {}

impl ColumnReader for &Column {}
impl<T: Lane> ColumnReader for &[T] {}
impl<const IS_TEXT: bool> ColumnReader for ByteReader<'_, IS_TEXT> {}

/// The bound for a generic body that reads `T`s out of a `List<'a, T>` or a `Variadic<'a, T>`.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf(T = [i32, &str])]
/// fn top<'a, T: Element<'a> + Ord>(items: List<'a, T>) -> Option<T> {
///     items.iter().max()
/// }
///
/// assert_sql!("SELECT top(array(1, 2)), top(array('b', 'a'))", "2  b");
/// ```
pub trait Element<'a>: UdfType<At<'a> = Self> {}

impl<'a, T: UdfType<At<'a> = T>> Element<'a> for T {}

/// A [`UdfType`] that borrows nothing: the bound for a generic state.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[derive(Default, UdfType)]
/// struct Peak<T>(Option<T>);
///
/// #[udaf(T = [i64, String])]
/// impl<T: Owned + Ord> Peak<T> {
///     fn iterate(&mut self, x: T) { self.0 = self.0.take().max(Some(x)) }
///     fn merge(&mut self, other: Self) { self.0 = self.0.take().max(other.0) }
///     fn terminate(&self) -> Option<&T> { self.0.as_ref() }
/// }
///
/// assert_sql!("SELECT peak(1), peak('a')", "1  a");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an owned SQL type",
    note = "use an owned type such as String, Vec<T> or Value, or add #[derive(UdfType)]"
)]
pub trait Owned: for<'a> UdfType<At<'a> = Self> + Send + 'static {}

impl<T: for<'a> UdfType<At<'a> = T> + Send + 'static> Owned for T {}

/// What a function may return: any [`UdfType`], a reference to one, [`ListOf`], [`MapOf`],
/// [`StructOf`], or an `Option` or `Result` of these.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn digits(text: &str) -> impl udfkit::Ret {
///     ListOf(text.chars().map(|digit| Some(digit.to_digit(10)? as i32)))
/// }
///
/// assert_sql!("SELECT digits('1x')", "[1,null]");
/// ```
pub trait Ret: Sized {
    /// How a fixed-width result is held; `u8` for the others.
    #[doc(hidden)]
    type Lane: Lane;

    /// Whether [`lane`](Self::lane) works.
    #[doc(hidden)]
    const HAS_LANE: bool = false;

    #[doc(hidden)]
    const MAY_BE_NULL: bool = false;

    /// Whether the result is a string that may be a slice of an argument.
    #[doc(hidden)]
    const IS_SLICE: bool = false;

    #[doc(hidden)]
    fn result_shape() -> Shape;

    /// After an error, the caller cuts off whatever was written.
    #[doc(hidden)]
    fn put(self, out: &mut Column) -> Result<()>;

    /// The result as a lane: `None` for a failure, without building its message, and `Some(None)` for NULL.
    #[doc(hidden)]
    #[inline(always)]
    fn lane(self) -> Option<Option<Self::Lane>> {
        None
    }

    /// As [`lane`](Self::lane), with a failure's message.
    #[doc(hidden)]
    #[inline(always)]
    fn try_lane(self) -> Result<Option<Self::Lane>> {
        Ok(self.lane().flatten())
    }
}

/// Makes a [`UdfType`] a result too.
macro_rules! returnable {
    ([$($generics:tt)*] $ty:ty $(, $item:item)*) => {
        impl<$($generics)*> $crate::data::Ret for $ty {
            type Lane = u8;
            $($item)*

            fn result_shape() -> $crate::Shape {
                <Self as $crate::data::UdfType>::shape()
            }

            #[inline(always)]
            fn put(self, out: &mut $crate::Column) -> $crate::Result<()> {
                $crate::data::UdfType::write(&self, out)
            }
        }
    };
}
use returnable;
