//! Parquet files: a split for each row group, columns matched by name.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, new_null_array};
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use indexmap::IndexMap;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use udfkit_core::{Column, Context, Conversion, Error, Result, SqlType, contain};

use super::hive_times::HiveTimes;
use super::inferred::{Columns, DECLARE};
use super::scan::{ArraySink, BATCH_ROWS, Request, Split, Splits};
use crate::chunk::map_leaves;
use crate::paths::cannot_read;
use crate::settings::LENIENT;

struct ParquetFile {
    path: PathBuf,
    metadata: ArrowReaderMetadata,
    hive_times: HiveTimes,
    request: Request,
    /// Where each projected column is in the file.
    sources: Vec<Option<usize>>,
    cx: Context,
}

struct RowGroup {
    file: Arc<ParquetFile>,
    index: usize,
    first_row: usize,
}

pub(super) fn splits(paths: Vec<PathBuf>, request: &Request, cx: &Context) -> Result<Splits> {
    let mut splits: Splits = Vec::new();
    for path in paths {
        let metadata = read_footer(&path)?;
        let sources = request.projection.iter().map(|&column| {
            find(metadata.schema(), &request.columns[column].0, request.lenient)
                .map_err(|error| error.context(path.display()))
        });
        let sources = sources.collect::<Result<_>>()?;
        let hive_times = HiveTimes::of(metadata.metadata().file_metadata());
        let hive_times = hive_times.map_err(|cause| cannot_read(&path, cause))?;
        let (request, cx) = (request.clone(), cx.clone());
        let file = Arc::new(ParquetFile { path, metadata, hive_times, request, sources, cx });
        let mut first_row = 0usize;
        for (index, group) in file.metadata.metadata().row_groups().iter().enumerate() {
            splits.push(Box::new(RowGroup { file: file.clone(), index, first_row }));
            first_row = first_row.saturating_add(group.num_rows() as usize);
        }
    }
    Ok(splits)
}

pub(super) fn schema(path: &Path) -> Option<SchemaRef> {
    Some(read_footer(path).ok()?.schema().clone())
}

/// The columns that any of the files has. The scan reports a file that lacks one or has another type.
pub(super) fn columns(paths: &[PathBuf]) -> Result<Columns> {
    let mut columns = IndexMap::new();
    for path in paths {
        for field in read_footer(path)?.schema().fields() {
            let place = || format!("{}, column `{}`", path.display(), field.name());
            let ty = SqlType::from_arrow(field.data_type());
            let ty = ty.map_err(|error| error.context(place()).with_note(DECLARE))?;
            let known = columns.entry(field.name().to_lowercase()).or_insert(SqlType::Void);
            if *known == SqlType::Void {
                *known = ty;
            }
        }
    }
    Ok(columns.into_iter().collect())
}

fn read_footer(path: &Path) -> Result<ArrowReaderMetadata> {
    contain(|| footer(path)).map_err(|cause| {
        cannot_read(path, cause).with_note("Is it a whole Parquet file, as the table says?")
    })
}

fn footer(path: &Path) -> Result<ArrowReaderMetadata> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let stored = ArrowReaderMetadata::load(&File::open(path)?, options.clone())?;
    let (file, groups) = (stored.metadata().file_metadata(), stored.metadata().row_groups());
    let (pairs, leaves) = (file.key_value_metadata().cloned(), file.schema_descr().columns());
    // Spark's INT96 timestamps are instants. Other writers' may be wall-clock time.
    let is_sparks = pairs.iter().flatten().any(|pair| pair.key.starts_with("org.apache.spark."));
    // Hive's INT96 timestamps would wrap as nanoseconds outside the years 1677 to 2262.
    let int96 = DataType::Timestamp(TimeUnit::Microsecond, is_sparks.then(|| "UTC".into()));
    let mut types =
        leaves.iter().map(|leaf| (leaf.physical_type() == Type::INT96).then_some(&int96));
    let fields = stored.schema().fields().iter().map(|field| retyped(field, &mut types));
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    // Some writers leave the file's row count at 0, and the library reads no more than it says.
    let rows = groups.iter().map(|group| group.num_rows()).fold(0, i64::saturating_add);
    let file = FileMetaData::new(file.version(), rows, None, pairs, file.schema_descr_ptr(), None);
    let counted = Arc::new(ParquetMetaData::new(file, groups.to_vec()));
    Ok(ArrowReaderMetadata::try_new(counted, options.with_schema(schema))?)
}

/// The field with new types for its leaves: `types` has an entry for each, `None` for no change.
fn retyped(field: &FieldRef, types: &mut dyn Iterator<Item = Option<&DataType>>) -> FieldRef {
    let ty = match field.data_type() {
        DataType::List(item) => DataType::List(retyped(item, types)),
        DataType::Map(entry, sorted) => DataType::Map(retyped(entry, types), *sorted),
        DataType::Struct(all) => DataType::Struct(all.iter().map(|f| retyped(f, types)).collect()),
        leaf => types.next().flatten().unwrap_or(leaf).clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(ty))
}

fn find(schema: &Schema, name: &str, lenient: bool) -> Result<Option<usize>> {
    let names: Vec<_> = schema.fields().iter().map(|field| field.name().to_lowercase()).collect();
    match names.iter().position(|stored| *stored == name.to_lowercase()) {
        None if !lenient => {
            Err(Error::new(format!("the file has no column `{name}`")).with_note(format!(
                "Its columns are: {}. SET {LENIENT}=true reads a missing column as NULL.",
                names.join(", ")
            )))
        }
        found => Ok(found),
    }
}

impl Split for RowGroup {
    fn bytes(&self) -> u64 {
        self.file.metadata.metadata().row_group(self.index).compressed_size().max(0) as u64
    }

    fn read(&self, sink: &mut ArraySink) -> Result<bool> {
        let ParquetFile { path, metadata, request, sources, .. } = &*self.file;
        let mut roots: Vec<usize> = sources.iter().flatten().copied().collect();
        roots.sort_unstable();
        roots.dedup();
        let open = || {
            let file = File::open(path)?;
            Ok(ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone())
                .with_row_groups(vec![self.index])
                .with_projection(ProjectionMask::roots(metadata.parquet_schema(), roots.clone()))
                .with_batch_size(BATCH_ROWS)
                .build()?)
        };
        let unreadable = |cause| cannot_read(path, cause);
        let mut reader = contain(open).map_err(unreadable)?;
        let mut first_row = self.first_row;
        while let Some(batch) = contain(|| Ok(reader.next().transpose()?)).map_err(unreadable)? {
            let arrays = request.projection.iter().zip(sources).map(|(&column, source)| {
                let (name, ty) = &request.columns[column];
                let Some(source) = source else {
                    return Ok(new_null_array(&ty.to_arrow(), batch.num_rows()));
                };
                let stored = batch.column(roots.partition_point(|root| root < source));
                let place = || format!("{}, column `{name}`", path.display());
                self.file.convert(stored, ty, first_row).map_err(|error| error.context(place()))
            });
            if !sink(arrays.collect::<Result<_>>()?, batch.num_rows())? {
                return Ok(false);
            }
            first_row += batch.num_rows();
        }
        Ok(true)
    }
}

impl ParquetFile {
    /// Casts to the declared type, provided that casting back gives the file's values.
    fn convert(&self, array: &ArrayRef, ty: &SqlType, first_row: usize) -> Result<ArrayRef> {
        let stored = SqlType::from_arrow(array.data_type())?;
        let array = map_leaves(array, &|leaf| self.hive_times.restore(leaf))?;
        let mut input = Column::from_arrow(&array, &stored, &self.cx)?;
        if stored == *ty {
            return Ok(input.take_arrow());
        }
        let refuse = |what: String| {
            Error::new(what).with_note(format!("Declare the column as the file has it: {stored}."))
        };
        let cast = |input: &Column, to: &SqlType| {
            let conversion = Conversion::new(input.sql_type(), to, &self.cx)
                .ok_or_else(|| refuse(format!("{stored} cannot be read as {ty}")))?;
            let mut output = Column::new(to);
            conversion.apply(input, &mut output).map(|()| output)
        };
        let mut output = cast(&input, ty)?;
        if !self.request.lenient && stored != SqlType::Void {
            let (before, after) = (input.take_arrow(), cast(&output, &stored)?.take_arrow());
            let differs = |&row: &usize| *before.slice(row, 1) != *after.slice(row, 1);
            if *before != *after
                && let Some(row) = (0..before.len()).find(differs)
            {
                let row = first_row + row + 1;
                return Err(refuse(format!("the value in row {row} does not fit {ty}")));
            }
        }
        Ok(output.take_arrow())
    }
}
