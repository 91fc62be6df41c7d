//! An owned value of any type.

use chrono::{NaiveDate, NaiveDateTime};
use serde::{Deserialize, Serialize};

use super::any::Backing;
use super::{
    Any, AnyType, Fields, Items, ListOf, MapOf, Ret, StructOf, UdfType, View, returnable,
    write_union,
};
use crate::column::Tag;
use crate::panic::raise;
use crate::{Column, Days, Decimal, Error, ErrorKind, Moment, Result, Shape, SqlType};

/// An owned value of any SQL type. As everywhere, only an `Option` holds NULL.
///
/// In an aggregate's state, each `Value` keeps its own type. In a result, it has the type of the
/// function's [`Any`], or else of its first `Value` argument. If the result has as many `Value`s as
/// the function has such types, as `(Value, Value)` for `Any` and `Any<1>`, they take those in order.
/// `return_type` can say otherwise, and the type is checked as the value is written.
///
/// It compares and hashes as [`Any`] does, and has serde's traits.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn blank_to_null(value: Value) -> Option<Value> {
///     match &value {
///         Value::String(text) if text.is_empty() => None,
///         Value::Array(items) if items.is_empty() => None,
///         _ => Some(value),
///     }
/// }
///
/// assert_sql!("SELECT blank_to_null(''), blank_to_null(array(1))", "NULL  [1]");
/// ```
// Stored aggregate states hold the variants' names and their serde forms.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants are the SQL types")]
pub enum Value {
    Boolean(bool),
    TinyInt(i8),
    SmallInt(i16),
    Int(i32),
    BigInt(i64),
    Float(f32),
    Double(f64),
    Decimal(Decimal),
    String(String),
    Binary(#[serde(with = "serde_bytes")] Vec<u8>),
    Date(#[serde(with = "as_days")] NaiveDate),
    Timestamp(Moment),
    Array(Vec<Option<Value>>),
    Map(Vec<(Value, Option<Value>)>),
    /// Each field's name and value. They are written by position.
    Struct(Vec<(String, Option<Value>)>),
    /// The alternative's number, and its value.
    Union(u8, Option<Box<Value>>),
}

/// Writes the code that is alike for each variant of `Value` that holds a `Copy` type.
macro_rules! plain_variants {
    ($($variant:ident($ty:ty)),*) => {
        $(impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*

        impl Value {
            /// The value as an enum of borrowed parts, to match on.
            #[inline]
            pub fn view(&self) -> View<'_> {
                match self {
                    $(Self::$variant(value) => View::$variant(*value),)*
                    Self::Timestamp(moment) => View::Timestamp((*moment).into()),
                    Self::String(text) => View::String(text),
                    Self::Binary(bytes) => View::Binary(bytes),
                    Self::Array(elements) => View::Array(Items(Backing::Elements(elements))),
                    Self::Map(entries) => View::Map(Items(Backing::Keys(entries)), Items(Backing::Values(entries))),
                    Self::Struct(fields) => View::Struct(Fields(Items(Backing::Named(fields)))),
                    Self::Union(tag, value) => View::Union(*tag, value.as_deref().map(Self::as_any)),
                }
            }

            fn write_to(&self, out: &mut Column) -> Result<()> {
                match self {
                    // A `Decimal` would also go into a string, as it does in a state.
                    Self::Decimal(_) if out.tag() != Tag::Decimal => Err(out.mismatch(Tag::Decimal)),
                    $(Self::$variant(value) => value.write(out),)*
                    Self::Timestamp(moment) => moment.write(out),
                    Self::String(text) => text.write(out),
                    Self::Binary(bytes) => bytes.write(out),
                    Self::Array(elements) => ListOf(elements).put(out),
                    Self::Map(entries) => MapOf(entries.iter().map(|(key, value)| (key, value))).put(out),
                    Self::Struct(fields) => StructOf(fields.iter().map(|(_, value)| value)).put(out),
                    Self::Union(tag, value) => write_union(out, usize::from(*tag), |out| value.write(out)),
                }
            }
        }

        impl From<View<'_>> for Value {
            fn from(view: View<'_>) -> Self {
                let owned = |item: Option<AnyType<'_>>| item.map(Any::to_value);
                match view {
                    $(View::$variant(value) => Self::$variant(value),)*
                    View::Timestamp(time) => time.into(),
                    View::String(text) => Self::String(text.to_owned()),
                    View::Binary(bytes) => Self::Binary(bytes.to_vec()),
                    View::Array(items) => Self::Array(items.iter().map(owned).collect()),
                    View::Map(keys, values) => {
                        let entries = keys.iter().zip(values.iter());
                        Self::Map(entries.filter_map(|(key, value)| Some((owned(key)?, owned(value)))).collect())
                    }
                    View::Struct(fields) => {
                        let named = fields.iter().enumerate().map(|(index, field)| (fields.name(index).to_owned(), owned(field)));
                        Self::Struct(named.collect())
                    }
                    View::Union(tag, value) => Self::Union(tag, owned(value).map(Box::new)),
                }
            }
        }
    };
}

plain_variants!(
    Boolean(bool),
    TinyInt(i8),
    SmallInt(i16),
    Int(i32),
    BigInt(i64),
    Float(f32),
    Double(f64),
    Decimal(Decimal),
    Date(NaiveDate)
);

impl Value {
    /// The same value, borrowed.
    #[inline(always)]
    pub fn as_any(&self) -> AnyType<'_> {
        Any::of(self)
    }
}

impl From<Moment> for Value {
    fn from(moment: Moment) -> Self {
        Self::Timestamp(moment)
    }
}

impl From<NaiveDateTime> for Value {
    fn from(time: NaiveDateTime) -> Self {
        Self::Timestamp(time.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl<const N: usize> From<Any<'_, N>> for Value {
    fn from(any: Any<'_, N>) -> Self {
        any.to_value()
    }
}

/// A kept value as a result of the variable's type.
impl<'a, const N: usize> From<&'a Value> for Any<'a, N> {
    fn from(value: &'a Value) -> Self {
        Self::of(value)
    }
}

impl UdfType for Value {
    type At<'a> = Self;
    type Reader<'a> = &'a Column;

    fn shape() -> Shape {
        AnyType::shape()
    }

    #[inline(always)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        column
    }

    #[inline]
    fn read<'a>(column: Self::Reader<'a>, row: usize) -> Self::At<'a> {
        if is_self_described(column) {
            return read_self_described(column, row);
        }
        AnyType::read(column, row).to_value()
    }

    fn write(&self, out: &mut Column) -> Result<()> {
        if is_self_described(out) {
            return (rmp_serde::to_vec(self)?,).put(out);
        }
        self.write_to(out)
    }

    fn heap_size(&self) -> usize {
        match self {
            Self::String(text) => text.heap_size(),
            Self::Binary(bytes) => bytes.heap_size(),
            Self::Array(elements) => elements.heap_size(),
            Self::Map(entries) => entries.heap_size(),
            Self::Struct(fields) => fields.heap_size(),
            Self::Union(_, value) => value.heap_size(),
            _ => 0,
        }
    }
}

returnable!([] Value);

/// The name of the one field of a struct that holds a `Value` of any type, as MessagePack.
const SELF_DESCRIBED: &str = "udfkit.value";

/// The type of a `Value` in an aggregate's state, where nothing tells which type it will have.
pub(crate) fn self_described_type() -> SqlType {
    SqlType::Struct(vec![(SELF_DESCRIBED.to_owned(), SqlType::Binary)])
}

#[inline]
fn is_self_described(column: &Column) -> bool {
    matches!(column.sql_type(), SqlType::Struct(fields) if fields.len() == 1 && fields[0].0 == SELF_DESCRIBED)
}

#[inline(never)]
fn read_self_described(column: &Column, row: usize) -> Value {
    rmp_serde::from_slice(<&[u8]>::read_at(&column.children()[0], row)).unwrap_or_else(|_| {
        raise(Error::new("a state's value is damaged").with_kind(ErrorKind::StoredState))
    })
}

/// Serialises a date as its days since 1970.
mod as_days {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::{Days, NaiveDate};

    pub fn serialize<S: Serializer>(date: &NaiveDate, serializer: S) -> Result<S::Ok, S::Error> {
        Days::from(*date).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NaiveDate, D::Error> {
        Days::deserialize(deserializer)?.checked_date().map_err(de::Error::custom)
    }
}
