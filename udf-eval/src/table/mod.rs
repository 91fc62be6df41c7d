//! Tables: Arrow batches in memory, or files that are read where they lie.

mod definition;
mod files;
#[cfg(feature = "formats")]
mod hive_times;
#[cfg(feature = "formats")]
mod inferred;
mod memory;
#[cfg(feature = "formats")]
mod parquet;
mod pipe;
mod scan;
mod text;

use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use udfkit_core::{Context, Result, SqlType};

use self::definition::Format;
pub(crate) use self::pipe::Pipe;
pub(crate) use self::scan::Splits;
use self::scan::{Request, is_lenient};
use crate::settings::{LENIENT, flag};
use crate::sql::ast::Definition;

/// Named, typed columns and the place that their rows come from.
#[derive(Clone)]
pub(crate) struct Table {
    columns: Vec<(String, SqlType)>,
    rows: Storage,
}

#[derive(Clone)]
enum Storage {
    Memory(memory::Memory),
    Stream(pipe::PipedTable),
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
        let rows = Storage::Files {
            format: definition.format()?,
            lenient: definition.property(LENIENT).map(|value| flag(LENIENT, value)).transpose()?,
            location: definition.location.as_deref().map(files::location).transpose()?,
            loaded: Vec::new(),
        };
        Self::new(definition.columns, rows)
    }

    /// The table of `FROM 'path'`, whose format and columns come from the files themselves.
    #[cfg(feature = "formats")]
    pub fn infer(path: &str) -> Result<Self> {
        let loaded = files::matching(path)?;
        let (format, columns) = inferred::format_and_columns(&loaded)?;
        Self::new(columns, Storage::Files { format, lenient: None, location: None, loaded })
    }

    #[cfg(not(feature = "formats"))]
    pub fn infer(_: &str) -> Result<Self> {
        Err(text::needs_formats("a path after FROM"))
    }

    /// A table of batches in any Arrow layout.
    pub fn from_batches(batches: Vec<RecordBatch>, cx: &Context) -> Result<Self> {
        let (columns, memory) = memory::Memory::new(batches, cx)?;
        Self::new(columns, Storage::Memory(memory))
    }

    /// A table that one query can read from `input`.
    pub fn from_pipe(pipe: Pipe, input: Box<dyn Read + Send>) -> Self {
        let (columns, input) = (pipe.columns().to_vec(), Arc::new(Mutex::new(Some(input))));
        Self { columns, rows: Storage::Stream(pipe::PipedTable { pipe, input }) }
    }

    fn new(columns: Vec<(String, SqlType)>, rows: Storage) -> Result<Self> {
        let mut names = std::collections::HashSet::new();
        match columns.iter().find(|(name, _)| !names.insert(name.to_lowercase())) {
            Some((name, _)) => bail!(InvalidQuery, "two columns are named `{name}`"),
            None => Ok(Self { columns, rows }),
        }
    }

    pub fn columns(&self) -> &[(String, SqlType)] {
        &self.columns
    }

    /// For each column, whether it holds instants. For Parquet, the first file decides.
    pub fn instants(&self) -> Vec<bool> {
        let schema = match &self.rows {
            Storage::Memory(memory) => Some(memory.given[0].schema()),
            #[cfg(feature = "formats")]
            Storage::Files { format: Format::Parquet, location, loaded, .. } => {
                // The scan reports a file that cannot be read.
                files::all(location, loaded).ok().and_then(|all| parquet::schema(all.first()?))
            }
            _ => None,
        };
        let fields = || schema.iter().flat_map(|schema| schema.fields());
        let field = |name: &str| fields().find(|field| field.name().to_lowercase() == name);
        self.columns.iter().map(|(name, _)| field(name).is_some_and(memory::has_instants)).collect()
    }

    /// LOAD DATA: notes the files that `path` names, and leaves them as they are.
    pub fn load(&mut self, path: &str, overwrite: bool) -> Result<()> {
        let Storage::Files { location, loaded, .. } = &mut self.rows else {
            bail!(InvalidQuery, "LOAD DATA needs a table that CREATE TABLE made");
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
    pub fn scan(&self, projection: &[usize], cx: &Context) -> Result<Splits> {
        let (format, lenient, location, loaded) = match &self.rows {
            Storage::Memory(memory) => return memory.splits(projection, cx),
            Storage::Stream(stream) => {
                return Ok(vec![Box::new((stream.clone(), stream.pipe.request(projection, cx)?))]);
            }
            Storage::Files { format, lenient, location, loaded } => {
                (format, lenient, location, loaded)
            }
        };

        let request = Request {
            columns: self.columns.clone(),
            projection: projection.to_vec(),
            lenient: lenient.unwrap_or(is_lenient(cx)?),
        };
        let paths = files::all(location, loaded)?;
        match format {
            Format::Text(format) => text::splits(paths, format, request),
            #[cfg(feature = "formats")]
            Format::Parquet => parquet::splits(paths, &request, cx),
        }
    }
}
