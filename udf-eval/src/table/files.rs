//! Finds the files that a LOCATION or a LOAD DATA path names.

use std::fs;
use std::path::{Path, PathBuf};

use udfkit_core::Result;
use walkdir::WalkDir;

use crate::paths::{cannot_read, local};

/// The absolute form of a path that exists.
pub(super) fn location(text: &str) -> Result<PathBuf> {
    let path = Path::new(local(text)?);
    fs::metadata(path).map_err(|cause| cannot_read(path, cause))?;
    Ok(std::path::absolute(path)?)
}

/// The files of a file, a folder, or a pattern such as `logs/*.txt`.
pub(super) fn matching(text: &str) -> Result<Vec<PathBuf>> {
    let pattern = local(text)?;
    let mut found = Vec::new();
    if Path::new(pattern).exists() || !pattern.contains(['*', '?', '[']) {
        found = under(&location(text)?)?;
    } else {
        for path in glob::glob(pattern).map_err(|cause| cannot_read(pattern.as_ref(), cause))? {
            let path = std::path::absolute(path?)?;
            if !is_hidden(&path) {
                path.parent().map_or(Ok(()), refuse_delta_table)?;
                found.extend(under(&path)?);
            }
        }
    }
    if found.is_empty() {
        bail!(InvalidQuery, "no files match {text}");
    }
    Ok(found)
}

/// A table's files: those at its location now, and then those that were loaded.
pub(super) fn all(location: &Option<PathBuf>, loaded: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok([&location.as_deref().map(under).transpose()?.unwrap_or_default(), loaded].concat())
}

/// A file itself, or all the files beneath a folder, in name order.
fn under(root: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        let entry = entry.map_err(|cause| cannot_read(root, cause))?;
        if entry.file_type().is_file() {
            found.push(entry.into_path());
        } else if entry.file_type().is_dir() {
            refuse_delta_table(entry.path())?;
        } else {
            let cause = "it is a pipe or a device, and a table needs a file it can read again";
            return Err(cannot_read(entry.path(), cause));
        }
    }
    Ok(found)
}

/// A Delta table keeps the files of removed rows, and only its log says which those are.
fn refuse_delta_table(folder: &Path) -> Result<()> {
    let cause = "it is a Delta table, whose files hold removed rows too: export it as Parquet";
    let table = folder.ancestors().find(|folder| folder.join("_delta_log").is_dir());
    table.map_or(Ok(()), |table| Err(cannot_read(table, cause)))
}

/// Hadoop's rule, which keeps `_SUCCESS` and `.crc` files out of a table.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}
