//! An owned value of any type.

use std::fmt;

use chrono::{NaiveDate, NaiveDateTime};

use super::any::Run;
use super::{
    Any, AnyType, Fields, Items, ListOf, MapOf, Ret, Shape, StructOf, UdfType, View, returnable,
    write_union,
};
use crate::column::Tag;
use crate::{Column, Decimal, Result};

/// An owned value of any SQL type. As everywhere, only an `Option` holds NULL.
///
/// As a result or a state it has the type of the function's [`Any`], or else of its first `Value`
/// argument, unless `return_type` says otherwise; that is checked as it is written. It compares and
/// hashes as [`Any`] does.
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
#[derive(Clone, Debug)]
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
    Binary(Vec<u8>),
    Date(NaiveDate),
    Timestamp(NaiveDateTime),
    Array(Vec<Option<Value>>),
    Map(Vec<(Value, Option<Value>)>),
    /// Each field's name and value. They are written by position.
    Struct(Vec<(String, Option<Value>)>),
    /// The alternative's number, and its value.
    Union(u8, Option<Box<Value>>),
}

/// What is the same for every variant that holds a `Copy` type.
macro_rules! plain_variants {
    ($($variant:ident($ty:ty)),*) => {
        $(impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*

        impl Value {
            /// What it holds, borrowed.
            #[inline]
            pub fn view(&self) -> View<'_> {
                match self {
                    $(Self::$variant(value) => View::$variant(*value),)*
                    Self::String(text) => View::String(text),
                    Self::Binary(bytes) => View::Binary(bytes),
                    Self::Array(elements) => View::Array(Items(Run::Elements(elements))),
                    Self::Map(entries) => View::Map(Items(Run::Keys(entries)), Items(Run::Values(entries))),
                    Self::Struct(fields) => View::Struct(Fields(Items(Run::Named(fields)))),
                    Self::Union(tag, value) => View::Union(*tag, value.as_deref().map(Self::as_any)),
                }
            }

            fn write_to(&self, out: &mut Column) -> Result<()> {
                match self {
                    // A `Decimal` would also go into a string, as it does in a state.
                    Self::Decimal(_) if out.tag() != Tag::Decimal => Err(out.mismatch(Tag::Decimal)),
                    $(Self::$variant(value) => value.write(out),)*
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
    Date(NaiveDate),
    Timestamp(NaiveDateTime)
);

impl Value {
    /// The same value, borrowed.
    #[inline(always)]
    pub fn as_any(&self) -> AnyType<'_> {
        Any::of(self)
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
        AnyType::read(column, row).to_value()
    }

    fn write(&self, out: &mut Column) -> Result<()> {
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

/// Hive's text of the value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_any(), f)
    }
}
