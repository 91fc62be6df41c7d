//! The paths that statements name.

use std::fmt::Display;
use std::path::Path;

use udfkit_core::{Error, Result};

/// The path in a path or a `file:` URI.
pub(crate) fn local(uri: &str) -> Result<&str> {
    match uri.split_once("://") {
        Some(("file", path)) => Ok(path),
        Some((scheme, _)) => {
            bail!(Unsupported, "{scheme}:// paths are not supported: only local files are")
        }
        None => Ok(uri.strip_prefix("file:").unwrap_or(uri)),
    }
}

pub(crate) fn cannot_read(path: &Path, cause: impl Display) -> Error {
    Error::new(format!("cannot read {}: {cause}", path.display()))
}
