//! A borrowed value of any type, and the way to look inside it.

use std::fmt;

use chrono::{NaiveDate, NaiveDateTime};

use super::{UdfType, Value, returnable};
use crate::column::Tag;
use crate::{Column, Decimal, Form, Moment, Result, Shape, SqlType};

/// A type variable. The arguments that are `Any` are converted to their common type, which an `Any`
/// in the result has too; `Any<1>` is a second variable.
///
/// It compares and hashes as Hive does: NaN equals itself and is the greatest, `-0.0` equals `0.0`,
/// and a nested NULL comes first.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn smaller<'a>(a: Any<'a>, b: Any<'a>) -> Any<'a> {
///     a.min(b)
/// }
///
/// assert_sql!("SELECT smaller(2, 2.5D), smaller(array('b'), array('a'))", r#"2.0  ["a"]"#);
/// ```
#[derive(Clone, Copy)]
pub struct Any<'a, const N: usize = 0>(Place<'a>);

/// A borrowed value that keeps its own type: an [`Any`] that belongs to no variable.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn spell(values: Variadic<AnyType>) -> String {
///     values.iter().map(|value| format!("<{value}>")).collect()
/// }
///
/// assert_sql!("SELECT spell(1, 2.5D, array(true))", "<1><2.5><[true]>");
/// ```
pub type AnyType<'a> = Any<'a, { usize::MAX }>;

#[derive(Clone, Copy)]
enum Place<'a> {
    Cell(&'a Column, usize),
    Owned(&'a Value),
}

/// What an [`Any`] holds.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn outline(value: Any) -> String {
///     match value.view() {
///         View::Array(items) => format!("{} items", items.iter().flatten().count()),
///         View::Struct(fields) => format!("{} and {} more", fields.name(0), fields.len() - 1),
///         _ => value.to_string(),
///     }
/// }
///
/// assert_sql!("SELECT outline(array(1, NULL, 3)), outline(struct(1, 2))", "2 items  col1 and 1 more");
/// ```
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants are the SQL types")]
pub enum View<'a> {
    Boolean(bool),
    TinyInt(i8),
    SmallInt(i16),
    Int(i32),
    BigInt(i64),
    Float(f32),
    Double(f64),
    Decimal(Decimal),
    String(&'a str),
    Binary(&'a [u8]),
    Date(NaiveDate),
    Timestamp(NaiveDateTime),
    Array(Items<'a>),
    /// The keys, and their values.
    Map(Items<'a>, Items<'a>),
    Struct(Fields<'a>),
    /// The alternative's number, and its value.
    Union(u8, Option<AnyType<'a>>),
}

impl<'a, const N: usize> Any<'a, N> {
    #[inline(always)]
    pub(super) fn cell(self) -> Option<(&'a Column, usize)> {
        let Place::Cell(column, row) = self.0 else { return None };
        Some((column, row))
    }

    #[inline(always)]
    pub(super) fn of(value: &'a Value) -> Self {
        Self(Place::Owned(value))
    }

    /// The same value as another type variable, or as an `AnyType`.
    #[inline(always)]
    pub fn cast<const M: usize>(self) -> Any<'a, M> {
        Any(self.0)
    }

    /// The value as an enum, to match on.
    #[inline]
    pub fn view(self) -> View<'a> {
        match self.0 {
            Place::Cell(column, row) => view_cell(column, row),
            Place::Owned(value) => value.view(),
        }
    }

    /// An owned copy.
    #[inline]
    pub fn to_value(self) -> Value {
        self.moment().map_or_else(|| self.view().into(), Value::Timestamp)
    }

    /// The value, if it is a timestamp. Unlike its [view](Self::view), a [`Moment`] tells the two
    /// passes of a repeated hour apart.
    #[inline]
    pub fn moment(self) -> Option<Moment> {
        match self.0 {
            Place::Cell(column, row) if column.tag() == Tag::Timestamp => {
                Some(Moment::read_at(column, row))
            }
            Place::Owned(&Value::Timestamp(moment)) => Some(moment),
            _ => None,
        }
    }
}

#[inline]
fn view_cell<'a>(column: &'a Column, row: usize) -> View<'a> {
    let items = |child: usize| {
        let rows = column.item_range(row);
        Items(Backing::Rows(&column.children()[child], rows.start as u32, rows.len() as u32))
    };
    match column.tag() {
        Tag::Void => unreachable!("a void column holds only NULLs"),
        Tag::Boolean => View::Boolean(bool::read_at(column, row)),
        Tag::TinyInt => View::TinyInt(i8::read_at(column, row)),
        Tag::SmallInt => View::SmallInt(i16::read_at(column, row)),
        Tag::Int => View::Int(i32::read_at(column, row)),
        Tag::BigInt => View::BigInt(i64::read_at(column, row)),
        Tag::Float => View::Float(f32::read_at(column, row)),
        Tag::Double => View::Double(f64::read_at(column, row)),
        Tag::Decimal => View::Decimal(Decimal::read_at(column, row)),
        Tag::Text => View::String(<&str>::read_at(column, row)),
        Tag::Binary => View::Binary(<&[u8]>::read_at(column, row)),
        Tag::Date => View::Date(NaiveDate::read_at(column, row)),
        Tag::Timestamp => View::Timestamp(NaiveDateTime::read_at(column, row)),
        Tag::Array => View::Array(items(0)),
        Tag::Map => View::Map(items(0), items(1)),
        Tag::Struct => View::Struct(Fields(Items(Backing::Fields(column, row)))),
        Tag::Union => {
            let tag = column.union_tag(row);
            View::Union(tag as u8, column.children().get(tag + 1).and_then(|child| child.get(row)))
        }
    }
}

/// An array's elements, or a map's keys or values, inside a [`View`].
#[derive(Clone, Copy)]
pub struct Items<'a>(pub(super) Backing<'a>);

/// Where the values of an [`Items`] are held.
#[derive(Clone, Copy)]
pub(super) enum Backing<'a> {
    /// A start and a length.
    Rows(&'a Column, u32, u32),
    Fields(&'a Column, usize),
    Elements(&'a [Option<Value>]),
    Keys(&'a [(Value, Option<Value>)]),
    Values(&'a [(Value, Option<Value>)]),
    Named(&'a [(String, Option<Value>)]),
}

impl<'a> Items<'a> {
    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        match self.0 {
            Backing::Rows(_, _, len) => len as usize,
            Backing::Fields(column, _) => column.children().len(),
            Backing::Elements(elements) => elements.len(),
            Backing::Keys(entries) | Backing::Values(entries) => entries.len(),
            Backing::Named(fields) => fields.len(),
        }
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The item at `index`, or `None` if it is NULL or past the end.
    #[inline]
    pub fn get(self, index: usize) -> Option<AnyType<'a>> {
        let owned = match self.0 {
            Backing::Rows(column, start, len) => {
                return (index < len as usize).then(|| column.get(start as usize + index))?;
            }
            Backing::Fields(column, row) => return column.children().get(index)?.get(row),
            Backing::Elements(elements) => elements.get(index)?.as_ref(),
            Backing::Keys(entries) => Some(&entries.get(index)?.0),
            Backing::Values(entries) => entries.get(index)?.1.as_ref(),
            Backing::Named(fields) => fields.get(index)?.1.as_ref(),
        };
        owned.map(Value::as_any)
    }

    /// Each item, or `None` for a NULL one.
    #[inline]
    pub fn iter(
        self,
    ) -> impl ExactSizeIterator<Item = Option<AnyType<'a>>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(move |index| self.get(index))
    }
}

/// A struct's fields inside a [`View`]. It derefs to their values.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'a>(pub(super) Items<'a>);

impl<'a> Fields<'a> {
    /// The name of the field at `index`. Panics past the last.
    pub fn name(self, index: usize) -> &'a str {
        match self.0.0 {
            Backing::Named(fields) => &fields[index].0,
            Backing::Fields(column, _) if let SqlType::Struct(fields) = column.sql_type() => {
                &fields[index].0
            }
            _ => unreachable!("only structs have fields"),
        }
    }
}

impl<'a> std::ops::Deref for Fields<'a> {
    type Target = Items<'a>;

    #[inline]
    fn deref(&self) -> &Items<'a> {
        &self.0
    }
}

impl<const N: usize> UdfType for Any<'_, N> {
    type At<'a> = Any<'a, N>;
    type Reader<'a> = &'a Column;

    fn shape() -> Shape {
        if N == usize::MAX { Form::Free } else { Form::Variable(N) }.into()
    }

    #[inline(always)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        column
    }

    #[inline(always)]
    fn read<'a>(column: Self::Reader<'a>, row: usize) -> Self::At<'a> {
        Any(Place::Cell(column, row))
    }

    #[inline(always)]
    fn write(&self, out: &mut Column) -> Result<()> {
        match self.0 {
            Place::Cell(column, row) => out.push_from(column, row),
            Place::Owned(value) => value.write(out),
        }
    }
}

returnable!([const N: usize] Any<'_, N>, const IS_SLICE: bool = true;);

impl<const N: usize> fmt::Debug for Any<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl fmt::Debug for Items<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
