//! What a host says of each argument of a call.

use crate::{Column, SqlType};

/// What is known of an argument when a call is bound.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The argument's type.
    pub ty: SqlType,
    /// The argument's one value, if it is a constant.
    pub constant: Option<Column>,
    /// The argument's SQL text, for EXPLAIN. It may be empty.
    pub text: String,
}

impl Argument {
    /// An argument that varies by row.
    pub fn column(ty: SqlType) -> Self {
        Self { ty, constant: None, text: String::new() }
    }

    /// A constant, from a column of one row.
    pub fn constant(value: Column) -> Self {
        Self { ty: value.sql_type().clone(), constant: Some(value), text: String::new() }
    }
}
