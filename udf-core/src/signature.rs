//! An overload's parameters and result.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::types::join;
use crate::{Form, Shape};

/// One overload. It prints as `(zip int, weight double) -> double`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// The overload's parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The overload's result. A table function's is a struct of its columns.
    pub result: Shape,
    /// Whether it gives rows, as a table function does, and not a value.
    pub gives_rows: bool,
}

/// One of an overload's parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// The parameter's name in Rust.
    pub name: String,
    /// The types that the parameter takes.
    pub shape: Shape,
    /// Whether it is a `Lazy`, which is computed only on demand.
    pub is_lazy: bool,
    /// Whether it is a `Variadic`, which takes any number of arguments.
    pub is_variadic: bool,
}

impl From<Shape> for Parameter {
    fn from(shape: Shape) -> Self {
        Self { name: String::new(), shape, is_lazy: false, is_variadic: false }
    }
}

impl Signature {
    /// Whether the last parameter takes any number of arguments.
    pub fn is_variadic(&self) -> bool {
        self.parameters.last().is_some_and(|last| last.is_variadic)
    }

    /// Whether a call may have so many arguments.
    pub fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || (self.is_variadic() && count + 1 >= self.parameters.len())
    }

    /// The parameter that takes the argument at `index`, in a call that fits.
    pub fn parameter(&self, index: usize) -> &Parameter {
        &self.parameters[index.min(self.parameters.len() - 1)]
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters =
            self.parameters.iter().map(|Parameter { name, shape, .. }| format!("{name} {shape}"));
        write!(
            f,
            "({}{}) -> ",
            join(parameters, ", "),
            if self.is_variadic() { "..." } else { "" }
        )?;
        match &self.result.form {
            _ if !self.gives_rows => self.result.fmt(f),
            Form::Struct(columns) => {
                let columns = columns.iter().map(|(name, shape)| format!("{name} {shape}"));
                write!(f, "table({})", join(columns, ", "))
            }
            _ => f.write_str("table"),
        }
    }
}
