//! Tables: Arrow batches in memory, or files that are read where they lie.

mod definition;
mod files;
mod memory;
#[cfg(feature = "formats")]
mod parquet;
mod stream;
mod text;

use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, RecordBatch};
use udfkit_core::{Context, Error, Result, SqlType};

use definition::Format;
pub use definition::{Definition, RowFormat};
pub(crate) use text::Pipe;

/// The setting, or table property, that makes readers forgive what Hive forgives.
const LENIENT: &str = "udfkit.text.lenient";
const BATCH_ROWS: usize = 8192;

/// Takes the projected columns of one batch and its row count; `false` stops the read.
type Sink<'a> = dyn FnMut(Vec<ArrayRef>, usize) -> Result<bool> + 'a;

/// Named, typed columns and the place that their rows come from.
#[derive(Clone)]
pub struct Table {
    columns: Vec<(String, SqlType)>,
    rows: Rows,
}

#[derive(Clone)]
enum Rows {
    Memory(memory::Memory),
    Stream(stream::Stream),
    Files {
        format: Format,
        lenient: Option<bool>,
        /// Listed afresh for each query, as Hive does.
        location: Option<PathBuf>,
        loaded: Vec<PathBuf>,
    },
}

impl Table {
    /// The table of a CREATE TABLE statement.
    pub fn create(definition: Definition) -> Result<Self> {
        let rows = Rows::Files {
            format: definition.format()?,
            lenient: definition.property(LENIENT).map(|value| flag(LENIENT, value)).transpose()?,
            location: definition.location.as_deref().map(files::location).transpose()?,
            loaded: Vec::new(),
        };
        Self::new(definition.columns, rows)
    }

    /// A table of batches in any Arrow layout.
    pub fn from_batches(batches: Vec<RecordBatch>, cx: &Context) -> Result<Self> {
        let (columns, memory) = memory::Memory::new(batches, cx)?;
        Self::new(columns, Rows::Memory(memory))
    }

    /// A table that one query can read from `input`.
    pub(crate) fn from_pipe(pipe: Pipe, input: Box<dyn Read + Send>) -> Self {
        let (columns, input) = (pipe.columns().to_vec(), Arc::new(Mutex::new(Some(input))));
        Self { columns, rows: Rows::Stream(stream::Stream { pipe, input }) }
    }

    fn new(columns: Vec<(String, SqlType)>, rows: Rows) -> Result<Self> {
        let mut names = std::collections::HashSet::new();
        match columns.iter().find(|(name, _)| !names.insert(name.to_lowercase())) {
            Some((name, _)) => Err(Error::new(format!("two columns are named `{name}`"))),
            None => Ok(Self { columns, rows }),
        }
    }

    pub fn columns(&self) -> &[(String, SqlType)] {
        &self.columns
    }

    /// LOAD DATA: notes the files that `path` names, and leaves them as they are.
    pub fn load(&mut self, path: &str, overwrite: bool) -> Result<()> {
        let Rows::Files { location, loaded, .. } = &mut self.rows else {
            return Err(Error::new("LOAD DATA needs a table that CREATE TABLE made"));
        };
        let found = files::matching(path)?;
        if overwrite {
            *location = None;
            loaded.clear();
        }
        loaded.extend(found);
        Ok(())
    }

    /// Plans a read of the columns whose positions `projection` lists.
    pub fn scan(&self, projection: &[usize], cx: &Context) -> Result<Scan> {
        let (format, lenient, location, loaded) = match &self.rows {
            Rows::Memory(memory) => return Ok(Scan { splits: memory.splits(projection, cx)? }),
            Rows::Stream(stream) => {
                let (stream, projection, cx) = (stream.clone(), projection.to_vec(), cx.clone());
                return Ok(Scan {
                    splits: vec![Box::new(stream::StreamSplit { stream, projection, cx })],
                });
            }
            Rows::Files { format, lenient, location, loaded } => {
                (format, lenient, location, loaded)
            }
        };

        let request = Request {
            columns: self.columns.clone(),
            projection: projection.to_vec(),
            lenient: lenient.unwrap_or(is_lenient(cx)?),
        };
        let mut paths = location.as_deref().map(files::under).transpose()?.unwrap_or_default();
        paths.extend_from_slice(loaded);
        let splits = match format {
            Format::Text(format) => text::splits(paths, format, request)?,
            #[cfg(feature = "formats")]
            Format::Parquet => parquet::splits(paths, &request, cx)?,
        };
        Ok(Scan { splits })
    }
}

/// What a query wants from a reader.
#[derive(Clone)]
struct Request {
    columns: Vec<(String, SqlType)>,
    projection: Vec<usize>,
    lenient: bool,
}

/// A piece of a table that one thread reads by itself.
trait Split: Send + Sync {
    fn bytes(&self) -> u64;
    fn read(&self, sink: &mut Sink) -> Result<bool>;
}

/// A table's rows, as pieces in file order.
pub struct Scan {
    splits: Vec<Box<dyn Split>>,
}

impl Scan {
    pub fn splits(&self) -> usize {
        self.splits.len()
    }

    /// The size of a piece, for progress.
    pub fn bytes(&self, split: usize) -> u64 {
        self.splits[split].bytes()
    }

    /// Hands a piece's batches to `sink`. Returns `false` if the sink stopped it.
    pub fn read(&self, split: usize, sink: &mut Sink) -> Result<bool> {
        self.splits[split].read(sink)
    }
}

fn is_lenient(cx: &Context) -> Result<bool> {
    cx.config.get(LENIENT).map_or(Ok(false), |value| flag(LENIENT, value))
}

fn flag(key: &str, value: &str) -> Result<bool> {
    let parsed = value.trim().to_ascii_lowercase().parse();
    parsed.map_err(|_| Error::new(format!("{key} must be true or false, not `{value}`")))
}
