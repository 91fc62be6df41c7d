//! How arrays, errors and requests cross the interface. Both of its ends use this.

pub(crate) mod column;
pub(crate) mod error;
mod flat;

use std::ffi::CString;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use udfkit_core::{Context, Error, ErrorKind, SqlType};

/// The JSON that `bind` takes.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BindRequest {
    /// A name or an alias from the manifest.
    pub(crate) function: String,
    /// The first arguments' SQL types, which say more than a schema can, such as `varchar(4)`.
    pub(crate) types: Vec<SqlType>,
    /// The first arguments' SQL texts, for EXPLAIN.
    pub(crate) texts: Vec<String>,
    /// Whether an aggregate takes only distinct arguments.
    pub(crate) distinct: bool,
    pub(crate) context: Context,
    /// The most detailed level that the host logs, or 0 for none. Without one, it is warnings.
    pub(crate) log_level: Option<usize>,
}

/// The text as C reads it, which has no NUL within.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).expect("the NULs were replaced")
}

/// The error of a host that broke a rule of the interface.
#[cold]
pub(crate) fn misuse(message: impl Display) -> Error {
    Error::new(message).with_kind(ErrorKind::HostMisuse)
}
