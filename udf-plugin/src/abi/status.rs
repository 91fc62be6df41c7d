//! Messages and errors, as JSON.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use udfkit_core::{Error, Result, contain};

use super::Owned;

/// JSON text.
#[repr(transparent)]
#[derive(Default)]
pub struct Json(Owned<u8>);

impl Json {
    /// The text of `value`.
    pub fn write(value: &impl Serialize) -> Result<Self> {
        Ok(Self(serde_json::to_vec(value)?.into()))
    }

    /// The value of the text.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.0).map_err(|error| {
            Error::new(error).context("a message between plugin and host is malformed")
        })
    }
}

/// How a call ended: empty, or `{"message": …, "row": …, "row_values": …}`.
#[repr(transparent)]
#[must_use]
pub struct Status(Json);

#[derive(Serialize, Deserialize)]
struct Failure {
    message: String,
    row: Option<usize>,
    row_values: Option<String>,
}

impl Status {
    /// Runs the body of a call from the other side, where no panic may go.
    pub(crate) fn of(body: impl FnOnce() -> Result<()>) -> Self {
        contain(body).map_or_else(Self::failed, |()| Self(Json::default()))
    }

    #[cold]
    fn failed(error: Error) -> Self {
        let failure = Failure {
            message: error.to_string(),
            row: error.row(),
            row_values: error.row_values().map(Into::into),
        };
        Self(Json::write(&failure).expect("strings and numbers are JSON"))
    }

    /// The call's error, as the other side had it.
    pub fn into_result(self) -> Result<()> {
        if self.0.0.is_empty() {
            return Ok(());
        }
        let Failure { message, row, row_values } = self.0.read()?;
        let error = row.into_iter().fold(Error::new(message), Error::with_row);
        Err(row_values.into_iter().fold(error, Error::with_row_values))
    }
}
