//! Where the rows come from.

use std::path::{self, Path};

use udfkit_core::{Error, FunctionInfo, Result};

use super::call::Call;
use super::generated;

/// Rows are written into one statement, which Spark reads slowly.
const MAX_ROWS: i64 = 20_000;

#[derive(clap::Args)]
pub struct InputOptions {
    /// A file, a folder or a pattern that Spark can read [default: edge values that fit the signature]
    #[arg(long, value_name = "PATH", group = "data")]
    input: Option<String>,

    /// The input's format, such as parquet, orc, json, csv or tsv [default: by its extension, or parquet]
    #[arg(long, requires = "input")]
    format: Option<String>,

    /// A table or a view in Spark's catalog
    #[arg(long, value_name = "NAME", group = "data")]
    table: Option<String>,

    /// The columns of the input, or those to make edge values for: 'zip INT, tags ARRAY<STRING>'
    #[arg(long, conflicts_with = "table")]
    columns: Option<String>,

    /// How many rows of edge values and random ones to make
    #[arg(long, value_name = "COUNT", default_value_t = 1000, conflicts_with = "data",
          value_parser = clap::value_parser!(u32).range(1..=MAX_ROWS))]
    rows: u32,

    /// Picks the random values
    #[arg(long, value_name = "NUMBER", default_value_t = 0, conflicts_with = "data")]
    seed: u64,
}

pub struct Input {
    /// What the report calls it.
    pub title: String,
    /// The verb of the request that makes a view of it.
    pub verb: &'static str,
    /// That request's arguments, after the view's name.
    pub arguments: Vec<String>,
}

impl InputOptions {
    pub fn is_generated(&self) -> bool {
        self.input.is_none() && self.table.is_none()
    }

    /// Edge values come as one input for each overload.
    pub fn inputs(&self, function: &FunctionInfo, call: &Call) -> Result<Vec<Input>> {
        if let Some(table) = &self.table {
            return Ok(vec![Input {
                title: table.clone(),
                verb: "view of table",
                arguments: vec![table.clone()],
            }]);
        }
        if let Some(path) = &self.input {
            return Ok(vec![self.files(path)?]);
        }
        let overloads = match &self.columns {
            Some(columns) => vec![
                generated::parse_columns(columns).map_err(|error| error.context("--columns"))?,
            ],
            None => generated::columns_by_overload(function, call)?,
        };
        let input = |columns: &generated::Columns| {
            let query = generated::query(columns, function.kind, self.rows as usize, self.seed)?;
            let columns: Vec<_> = columns.iter().map(|(name, ty)| format!("{name} {ty}")).collect();
            let title = format!("edge values of ({}), seed {}", columns.join(", "), self.seed);
            Ok(Input { title, verb: "view of query", arguments: vec![query] })
        };
        overloads.iter().map(input).collect()
    }

    fn files(&self, path: &str) -> Result<Input> {
        let (format, options) = reader(self.format.as_deref(), path);
        let columns = self.columns.as_deref().unwrap_or_default();
        let arguments = [&location(path)?, format, columns]
            .into_iter()
            .chain(options)
            .map(str::to_owned)
            .collect();
        Ok(Input { title: path.to_owned(), verb: "view of files", arguments })
    }
}

/// A path without a scheme is on this machine, where Spark might look in HDFS.
fn location(path: &str) -> Result<String> {
    let is_special = |c| "\\*?[]{}".contains(c);
    let exists = Path::new(path).exists();
    if !exists && path.contains(":/") {
        return Ok(path.to_owned());
    }
    if !exists && !path.contains(is_special) {
        return Err(Error::new(format_args!("there is no file or folder {path}")));
    }
    let absolute = path::absolute(path)?.display().to_string().replace(path::MAIN_SEPARATOR, "/");
    // Spark takes every path for a pattern.
    let escaped = absolute
        .chars()
        .flat_map(|c| (exists && is_special(c)).then_some('\\').into_iter().chain([c]));
    Ok(format!("file:///{}", escaped.collect::<String>().trim_start_matches('/')))
}

/// Spark's name for the format, and its options as keys and values in turn.
fn reader<'a>(format: Option<&'a str>, path: &'a str) -> (&'a str, Vec<&'a str>) {
    let known = ["csv", "tsv", "json", "jsonl", "ndjson", "orc", "avro"];
    let extension = path.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
    let by_extension = known.into_iter().find(|known| known.eq_ignore_ascii_case(extension));
    // By default Spark turns what it cannot read into NULLs, on which both sides would agree.
    let strict = ["mode", "FAILFAST"];
    let text = [&strict[..], &["header", "true", "inferSchema", "true"]].concat();
    match format.or(by_extension).unwrap_or("parquet") {
        "csv" => ("csv", [&text[..], &["multiLine", "true", "escape", "\""]].concat()),
        "tsv" => ("csv", [&text[..], &["sep", "\t", "quote", "", "nullValue", "\\N"]].concat()),
        "json" | "jsonl" | "ndjson" => ("json", strict.into()),
        other => (other, Vec::new()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_tells_the_format() {
        let formats =
            ["a.CSV", "a.jsonl.gz", "v1.2/people", "a.orc"].map(|path| reader(None, path).0);
        assert_eq!(formats, ["csv", "json", "parquet", "orc"]);
        assert_eq!(reader(Some("delta"), "a.csv").0, "delta");
    }

    #[test]
    fn a_file_that_exists_is_no_pattern() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a[1].csv"), "").unwrap();
        let of = |name| location(folder.path().join(name).to_str().unwrap()).unwrap();
        assert!(of("a[1].csv").ends_with("/a\\[1\\].csv"));
        assert!(of("b*.csv").ends_with("/b*.csv"));
        assert_eq!(location("hdfs:///a").unwrap(), "hdfs:///a");
    }
}
