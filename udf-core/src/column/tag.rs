//! The kinds of column.

use crate::SqlType;

/// A SQL type without its lengths or parts, which a loop can check in one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Void,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal,
    Text,
    Binary,
    Date,
    Timestamp,
    Array,
    Map,
    Struct,
    Union,
}

impl Tag {
    pub(crate) fn of(ty: &SqlType) -> Self {
        match ty {
            SqlType::Void => Self::Void,
            SqlType::Boolean => Self::Boolean,
            SqlType::TinyInt => Self::TinyInt,
            SqlType::SmallInt => Self::SmallInt,
            SqlType::Int => Self::Int,
            SqlType::BigInt => Self::BigInt,
            SqlType::Float => Self::Float,
            SqlType::Double => Self::Double,
            SqlType::Decimal(..) => Self::Decimal,
            SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => Self::Text,
            SqlType::Binary => Self::Binary,
            SqlType::Date => Self::Date,
            SqlType::Timestamp => Self::Timestamp,
            SqlType::Array(_) => Self::Array,
            SqlType::Map(..) => Self::Map,
            SqlType::Struct(_) => Self::Struct,
            SqlType::Union(_) => Self::Union,
        }
    }
}
