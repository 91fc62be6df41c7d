//! Tables: Arrow batches in memory, or files that are read where they lie.

mod definition;
mod files;
#[cfg(feature = "formats")]
mod inferred;
mod memory;
#[cfg(feature = "formats")]
mod parquet;
mod partitions;
mod pipe;
mod scan;
mod text;

use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use udfkit_core::{Context, Result, SqlType};

use self::definition::Format;
pub(crate) use self::pipe::Pipe;
pub(crate) use self::scan::Splits;
use self::scan::{ArraySink, Columns, Request, Split};
use crate::settings::{LENIENT, VERBATIM};
use crate::sql::ast::Definition;

/// Named, typed columns and the place that their rows come from.
#[derive(Clone)]
pub(crate) struct Table {
    columns: Columns,
    rows: Storage,
}

#[derive(Clone)]
enum Storage {
    Memory(memory::Memory),
    /// The first scan takes the input.
    Stream(Pipe, Arc<Mutex<Option<Box<dyn Read + Send>>>>),
    Files(Files),
}

#[derive(Clone)]
struct Files {
    format: Format,
    /// How many of the table's last columns are in the names of folders.
    partitions: usize,
    /// The table's properties that take the place of the session's settings.
    settings: Vec<(String, String)>,
    /// Listed afresh for each query, as Hive does.
    location: Option<PathBuf>,
    loaded: Vec<PathBuf>,
}

impl Table {
    /// The table of a CREATE TABLE statement.
    pub fn create(definition: Definition) -> Result<Self> {
        let setting = |key: &str| Some((key.to_owned(), definition.property(key)?.to_owned()));
        let rows = Storage::Files(Files {
            format: definition.format()?,
            partitions: definition.partitions.len(),
            settings: [LENIENT, VERBATIM].into_iter().filter_map(setting).collect(),
            location: definition.location.as_deref().map(files::location).transpose()?,
            loaded: Vec::new(),
        });
        let columns = memory::distinct([definition.columns, definition.partitions].concat())?;
        Ok(Self { columns, rows })
    }

    /// The table of `FROM 'path'`, whose format and columns come from the files themselves.
    #[cfg(feature = "formats")]
    pub fn infer(path: &str, cx: &Context) -> Result<Self> {
        let loaded = files::matching(path)?;
        let (format, columns) = inferred::format_and_columns(&loaded, cx).map_err(|error| {
            error.with_note("CREATE TABLE says how to read a file, whatever it looks like.")
        })?;
        let files = Files { format, partitions: 0, settings: Vec::new(), location: None, loaded };
        Ok(Self { columns: memory::distinct(columns)?, rows: Storage::Files(files) })
    }

    #[cfg(not(feature = "formats"))]
    pub fn infer(_: &str, _: &Context) -> Result<Self> {
        bail!(Unsupported, "a path after FROM needs udfkit's cargo feature `formats`")
    }

    /// A table of batches in any Arrow layout.
    pub fn from_batches(batches: Vec<RecordBatch>, cx: &Context) -> Result<Self> {
        let (columns, memory) = memory::Memory::new(batches, cx)?;
        Ok(Self { columns, rows: Storage::Memory(memory) })
    }

    /// A table that one query can read from `input`.
    pub fn from_pipe(pipe: Pipe, input: Box<dyn Read + Send>) -> Self {
        let (columns, input) = (pipe.columns().to_vec(), Arc::new(Mutex::new(Some(input))));
        Self { columns, rows: Storage::Stream(pipe, input) }
    }

    pub fn columns(&self) -> &[(String, SqlType)] {
        &self.columns
    }

    /// For each column, whether it holds instants. For Parquet, the first file decides.
    pub fn instants(&self) -> Vec<bool> {
        let schema = match &self.rows {
            Storage::Memory(memory) => Some(memory.given[0].schema()),
            #[cfg(feature = "formats")]
            Storage::Files(Files { format: Format::Parquet, location, loaded, .. }) => {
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
        let Storage::Files(Files { location, loaded, .. }) = &mut self.rows else {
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
        match &self.rows {
            Storage::Memory(memory) => memory.splits(projection, cx),
            Storage::Stream(pipe, input) => {
                let (reader, input) = (pipe.reader(projection.to_vec(), cx)?, input.clone());
                let read = Box::new(move |sink: &mut ArraySink| {
                    let input = input.lock().unwrap_or_else(PoisonError::into_inner).take();
                    let input = input.ok_or("the input can be read only once")?;
                    reader.read_stream("the input", input, sink)
                });
                Ok(vec![Split { bytes: 0, read }])
            }
            Storage::Files(files) => files.splits(&self.columns, projection, cx.clone()),
        }
    }
}

impl Files {
    fn splits(&self, columns: &Columns, projection: &[usize], mut cx: Context) -> Result<Splits> {
        cx.config.extend(self.settings.iter().cloned());
        let width = columns.len() - self.partitions;
        let stored = projection.iter().copied().filter(|&column| column < width).collect();
        let request = Request::new(columns[..width].to_vec(), stored, &cx)?;
        let places = projection.iter().enumerate().filter(|(_, column)| **column >= width);
        let wanted = Vec::from_iter(places.map(|(place, &column)| (place, &columns[column])));
        let mut all: Splits = Vec::new();
        for path in files::all(&self.location, &self.loaded)? {
            let splits = match &self.format {
                Format::Text(format) => text::splits(&path, format, &request)?,
                #[cfg(feature = "formats")]
                Format::Parquet => parquet::splits(&path, &request)?,
            };
            all.extend(partitions::add(splits, &path, &wanted, &request)?);
        }
        Ok(all)
    }
}
