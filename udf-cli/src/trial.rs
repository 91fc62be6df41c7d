//! What the commands that try functions in a real engine share.

use std::io::{self, Write};
use std::process::exit;
use std::{fmt, fs};

use serde::Deserialize;
use tempfile::TempDir;
use udfkit_core::{Error, Result};

/// What a shell reports for a command that SIGINT ended.
const INTERRUPTED: i32 = 130;

/// Why an engine gave no rows for a statement.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Failure {
    /// It is not in the engine's SQL.
    Unreadable(String),
    /// Its names or types were refused before it ran.
    Refused(String),
    Failed(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreadable(message) | Self::Refused(message) | Self::Failed(message)) = self;
        f.write_str(message.trim())
    }
}

/// A folder that is removed at the end, also after Ctrl-C.
pub fn scratch_folder() -> Result<TempDir> {
    let folder = TempDir::with_prefix("udfkit-")?;
    let path = folder.path().to_owned();
    ctrlc::set_handler(move || {
        fs::remove_dir_all(&path).ok();
        exit(INTERRUPTED);
    })?;
    Ok(folder)
}

/// Unlike a query's rows, a report that nobody reads to its end is no success.
pub fn print_report(text: &str) -> Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .map_err(|error| Error::new(error).context("cannot write the report"))
}
