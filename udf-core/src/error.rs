//! The one error type.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `Result` with udfkit's [`Error`] as its default error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call or a query failed.
///
/// `?` turns any standard error, `String` or `&str` into one. That is why it is not itself a
/// [`std::error::Error`]: see [`into_std`](Self::into_std).
///
/// ```
/// fn port(text: &str) -> udfkit::Result<u16> {
///     Ok(text.parse()?)
/// }
/// assert_eq!(port("x").unwrap_err().context("port").to_string(), "port: invalid digit found in string");
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    row: Option<usize>,
    row_values: Option<String>,
}

/// What sort of failure an [`Error`] is, so that a host need not read its message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// No function has the name.
    UnknownFunction,
    /// The function does not take these arguments.
    WrongArguments,
    /// The function needs a constant where it was given a column.
    NeedsConstant,
    /// The SQL text cannot be read.
    Syntax,
    /// The query can be read, but means nothing: an unknown column, say.
    InvalidQuery,
    /// The host or the function cannot do what was asked.
    Unsupported,
    /// The function returned an error.
    Failed,
    /// The function panicked.
    Panicked,
    /// A stored aggregate state is damaged, or does not fit the function's state.
    StoredState,
    /// The host broke a rule of the interface, as by passing a column of another type.
    HostMisuse,
    /// None of the others.
    #[default]
    #[serde(other)]
    Other,
}

impl Error {
    /// An error of the kind `Other` with this message.
    #[cold]
    #[inline(never)]
    pub fn new(message: impl fmt::Display) -> Self {
        let (kind, message) = (ErrorKind::Other, message.to_string());
        Self(Box::new(Details { kind, message, row: None, row_values: None }))
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Gives the error a kind.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Gives the error a kind, unless it has one other than `Other`.
    #[must_use]
    pub fn or_kind(self, kind: ErrorKind) -> Self {
        if self.kind() == ErrorKind::Other { self.with_kind(kind) } else { self }
    }

    /// Puts `prefix: ` before the message.
    #[must_use]
    pub fn context(mut self, prefix: impl fmt::Display) -> Self {
        self.0.message = format!("{prefix}: {}", self.0.message);
        self
    }

    /// Adds lines below the message.
    #[must_use]
    pub fn with_note(mut self, note: impl fmt::Display) -> Self {
        self.0.message = format!("{}\n{note}", self.0.message);
        self
    }

    /// Records the failing row's place in its batch.
    #[must_use]
    pub fn with_row(mut self, row: usize) -> Self {
        self.0.row = Some(row);
        self
    }

    /// Records the failing row's values.
    #[must_use]
    pub fn with_row_values(mut self, values: impl Into<String>) -> Self {
        self.0.row_values = Some(values.into());
        self
    }

    /// The failing row's place in its batch.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// The failing row's arguments, shortened. `Display` and `Debug` leave them out, so that a
    /// cluster's logs do not collect users' data.
    pub fn row_values(&self) -> Option<&str> {
        self.0.row_values.as_deref()
    }

    /// The message as a standard error, for `anyhow` and its like.
    pub fn into_std(self) -> std::io::Error {
        std::io::Error::other(self.0.message)
    }
}

impl<E: Into<Box<dyn std::error::Error + Send + Sync>>> From<E> for Error {
    #[cold]
    fn from(error: E) -> Self {
        Self::new(error.into())
    }
}

impl From<Error> for Box<dyn std::error::Error> {
    fn from(error: Error) -> Self {
        error.0.message.into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// The plain message, as `main` and `unwrap` print errors this way.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Returns an [`Error`] with a formatted message, which may follow its kind and a colon.
macro_rules! bail {
    ($kind:ident: $($message:tt)*) => {
        return Err($crate::Error::new(format_args!($($message)*)).with_kind($crate::ErrorKind::$kind))
    };
    ($($message:tt)*) => {
        return Err($crate::Error::new(format_args!($($message)*)))
    };
}
pub(crate) use bail;
