//! SQL types, in Hive's spelling.

mod arrow;
mod common;
mod parse;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::arrow::TIMESTAMP_EXTENSION;
pub(crate) use self::arrow::{map_entries, struct_fields};
use crate::Result;
use crate::error::bail;

/// The most digits that a decimal holds.
const MAX_PRECISION: u8 = 38;

/// How deep types may nest.
pub(crate) const MAX_TYPE_DEPTH: usize = 100;

/// A Hive type. It parses, prints and serialises in Hive's spelling.
///
/// ```
/// use udfkit::prelude::*;
///
/// let ty: SqlType = "MAP<string, array<DECIMAL(4,1)>>".parse()?;
/// assert_eq!(ty, SqlType::map(SqlType::String, SqlType::array(SqlType::decimal(4, 1)?)));
/// assert_eq!(ty.to_string(), "map<string,array<decimal(4,1)>>");
/// # Ok::<(), udfkit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SqlType {
    /// The type of a bare `NULL`.
    Void,
    /// `boolean`.
    Boolean,
    /// `tinyint`, 8 bits.
    TinyInt,
    /// `smallint`, 16 bits.
    SmallInt,
    /// `int`, 32 bits.
    Int,
    /// `bigint`, 64 bits.
    BigInt,
    /// `float`, 32 bits.
    Float,
    /// `double`, 64 bits.
    Double,
    /// `decimal(precision,scale)`.
    Decimal(u8, u8),
    /// `string`.
    String,
    /// `char(length)`. Values are held without their trailing spaces.
    Char(u8),
    /// `varchar(length)`.
    Varchar(u16),
    /// `binary`.
    Binary,
    /// `date`.
    Date,
    /// `timestamp`: wall-clock time, to the nanosecond.
    Timestamp,
    /// `array<element>`.
    Array(Box<SqlType>),
    /// `map<key,value>`.
    Map(Box<SqlType>, Box<SqlType>),
    /// `struct<name:type,…>`.
    Struct(Vec<(String, SqlType)>),
    /// `uniontype<type,…>`.
    Union(Vec<SqlType>),
}

/// The types that are spelt by one word.
const PLAIN: [(SqlType, &str); 12] = [
    (SqlType::Void, "void"),
    (SqlType::Boolean, "boolean"),
    (SqlType::TinyInt, "tinyint"),
    (SqlType::SmallInt, "smallint"),
    (SqlType::Int, "int"),
    (SqlType::BigInt, "bigint"),
    (SqlType::Float, "float"),
    (SqlType::Double, "double"),
    (SqlType::String, "string"),
    (SqlType::Binary, "binary"),
    (SqlType::Date, "date"),
    (SqlType::Timestamp, "timestamp"),
];

impl SqlType {
    /// `array<element>`.
    pub fn array(element: Self) -> Self {
        Self::Array(Box::new(element))
    }

    /// `map<key,value>`.
    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(Box::new(key), Box::new(value))
    }

    /// `decimal(precision,scale)`, or an error if Hive has no such type.
    pub fn decimal(precision: u8, scale: u8) -> Result<Self> {
        if !(1..=MAX_PRECISION).contains(&precision) || scale > precision {
            bail!(
                "decimal({precision},{scale}) needs a precision from 1 to {MAX_PRECISION}, and a scale no greater"
            );
        }
        Ok(Self::Decimal(precision, scale))
    }

    /// Whether this is tinyint, smallint, int or bigint.
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    /// Whether this is an integer, a decimal, float or double.
    pub fn is_numeric(&self) -> bool {
        self.is_integer() || matches!(self, Self::Decimal(..) | Self::Float | Self::Double)
    }

    /// Whether this is string, char or varchar.
    pub fn is_string(&self) -> bool {
        matches!(self, Self::String | Self::Char(_) | Self::Varchar(_))
    }

    /// Whether this holds no other types.
    pub fn is_primitive(&self) -> bool {
        !matches!(self, Self::Array(_) | Self::Map(..) | Self::Struct(_) | Self::Union(_))
    }

    /// The precision and scale of the decimal that holds every value of this exact number type.
    pub fn as_decimal(&self) -> Option<(u8, u8)> {
        match *self {
            Self::TinyInt => Some((3, 0)),
            Self::SmallInt => Some((5, 0)),
            Self::Int => Some((10, 0)),
            Self::BigInt => Some((19, 0)),
            Self::Decimal(precision, scale) => Some((precision, scale)),
            _ => None,
        }
    }

    pub(crate) fn is_temporal(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    /// The types within this one that hold no others, depth first.
    pub fn leaves(&self) -> Vec<&Self> {
        if self.is_primitive() {
            return vec![self];
        }
        self.parts().into_iter().flat_map(Self::leaves).collect()
    }

    /// The types that this one holds directly.
    pub fn parts(&self) -> Vec<&Self> {
        self.children().split_off(usize::from(matches!(self, Self::Union(_))))
    }

    /// The types of a column's children. A union is its tag, then one column for each alternative.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Array(element) => vec![element],
            Self::Map(key, value) => vec![key, value],
            Self::Struct(fields) => fields.iter().map(|(_, ty)| ty).collect(),
            Self::Union(alternatives) => [&Self::TinyInt].into_iter().chain(alternatives).collect(),
            _ => Vec::new(),
        }
    }
}

/// The name that Hive gives a struct's unnamed field.
pub(crate) fn positional_name(index: usize) -> String {
    format!("col{}", index + 1)
}

/// Joins the texts of `items` with `separator`.
pub(crate) fn join<T: fmt::Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for SqlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal(precision, scale) => write!(f, "decimal({precision},{scale})"),
            Self::Char(length) => write!(f, "char({length})"),
            Self::Varchar(length) => write!(f, "varchar({length})"),
            Self::Array(element) => write!(f, "array<{element}>"),
            Self::Map(key, value) => write!(f, "map<{key},{value}>"),
            Self::Union(alternatives) => write!(f, "uniontype<{}>", join(alternatives, ",")),
            Self::Struct(fields) => {
                let fields =
                    fields.iter().map(|(name, ty)| format!("{}:{ty}", parse::quote_name(name)));
                write!(f, "struct<{}>", join(fields, ","))
            }
            plain => f.write_str(PLAIN.iter().find(|(ty, _)| ty == plain).ok_or(fmt::Error)?.1),
        }
    }
}

impl Serialize for SqlType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for SqlType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse::parse(&String::deserialize(deserializer)?, true).map_err(serde::de::Error::custom)
    }
}
