//! Finds the format and the columns of files that no CREATE TABLE describes.

use std::path::{Path, PathBuf};

use udfkit_core::{Context, Result};

use super::definition::Format;
use super::parquet;
use super::scan::Columns;
use super::text::{infer_csv, infer_json};

pub(super) fn format_and_columns(paths: &[PathBuf], cx: &Context) -> Result<(Format, Columns)> {
    let kind = extension(&paths[0]);
    if let Some(other) = paths.iter().find(|path| extension(path) != kind) {
        let (first, other) = (paths[0].display(), other.display());
        bail!(InvalidQuery, "{first} and {other} have different formats: name one by a pattern");
    }
    let as_text = |(format, columns)| (Format::Text(format), columns);
    match &*kind {
        "csv" => infer_csv::infer(paths, b',', cx).map(as_text),
        "tsv" => infer_csv::infer(paths, b'\t', cx).map(as_text),
        "json" | "jsonl" | "ndjson" => infer_json::infer(paths).map(as_text),
        // Hive's own files have no extension.
        _ if kind == "parquet" || parquet::schema(&paths[0]).is_some() => {
            Ok((Format::Parquet, parquet::columns(paths)?))
        }
        _ => bail!(
            InvalidQuery,
            "{} is not Parquet, and its name does not end in .csv, .tsv, .json or .jsonl",
            paths[0].display()
        ),
    }
}

/// In lower case, and without `.gz`.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let unpacked = name.strip_suffix(".gz").unwrap_or(&name);
    unpacked.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}
