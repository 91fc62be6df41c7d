//! Parquet files: a split for each row group, columns matched by name.

mod hive_times;
mod reshape;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::new_null_array;
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use indexmap::IndexMap;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::{ColumnChunkMetaData, FileMetaData, ParquetMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use udfkit_core::{Error, Result, SqlType, contain};

use self::hive_times::HiveTimes;
use self::reshape::{position, reshape};
use super::memory::columns_of;
use super::scan::{ArraySink, BATCH_ROWS, Columns, Request, Split, Splits};
use crate::chunk::map_leaves;
use crate::paths::cannot_read;
use crate::settings::VERBATIM;

/// A batch has fewer rows than usual where it would otherwise take more than this.
const BATCH_BYTES: i64 = 16 << 20;

struct ParquetFile {
    path: PathBuf,
    metadata: ArrowReaderMetadata,
    hive_times: HiveTimes,
    request: Request,
    /// Where each projected column is in the file.
    sources: Vec<Option<usize>>,
}

pub(super) fn splits(path: &Path, request: &Request) -> Result<Splits> {
    let metadata = read_footer(path)?;
    let find = |&column: &usize| find(metadata.schema(), &request.columns[column].0, request);
    let sources = request.projection.iter().map(find).collect::<Result<_>>();
    let sources = sources.map_err(|error| error.context(path.display()))?;
    let hive_times = HiveTimes::of(metadata.metadata().file_metadata());
    let hive_times = hive_times.map_err(|cause| cannot_read(path, cause))?;
    let (path, request) = (path.to_owned(), request.clone());
    let file = Arc::new(ParquetFile { path, metadata, hive_times, request, sources });
    let splits = file.metadata.metadata().row_groups().iter().enumerate().map(|(index, group)| {
        let (file, bytes) = (file.clone(), group.compressed_size().max(0) as u64);
        Split { bytes, read: Box::new(move |sink| file.read(index, sink)) }
    });
    Ok(splits.collect())
}

pub(super) fn schema(path: &Path) -> Option<SchemaRef> {
    Some(read_footer(path).ok()?.schema().clone())
}

/// The columns that any of the files has. The scan reports a file that lacks one or has another type.
pub(super) fn columns(paths: &[PathBuf]) -> Result<Columns> {
    let mut columns = IndexMap::new();
    for path in paths {
        let stored = columns_of(read_footer(path)?.schema());
        for (name, ty) in stored.map_err(|error| error.context(path.display()))? {
            let known = columns.entry(name).or_insert(SqlType::Void);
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

fn find(schema: &Schema, name: &str, request: &Request) -> Result<Option<usize>> {
    let found = position(schema.fields(), name)?;
    if found.is_none() && !request.verbatim {
        let names = Vec::from_iter(schema.fields().iter().map(|field| field.name().to_lowercase()));
        let note = format!("It has: {}. To read NULLs: SET {VERBATIM}=true.", names.join(", "));
        return Err(Error::new(format!("the file has no column `{name}`")).with_note(note));
    }
    Ok(found)
}

/// About how many bytes a column of a row group takes once it is decoded.
fn decoded_bytes(file: &File, chunk: &ColumnChunkMetaData) -> Result<i64> {
    let mut bytes = chunk.unencoded_byte_array_data_bytes().unwrap_or(0);
    // Not every writer counts them, and each value may be the longest of a dictionary.
    if bytes == 0 && chunk.column_type() == Type::BYTE_ARRAY {
        let mut pages = SerializedPageReader::new(Arc::new(file.try_clone()?), chunk, 0, None)?;
        if pages.peek_next_page()?.is_some_and(|page| page.is_dict)
            && let Some(Page::DictionaryPage { buf, .. }) = pages.get_next_page()?
        {
            let mut entries = &buf[..];
            while let Some((length, rest)) = entries.split_first_chunk() {
                let length = u32::from_le_bytes(*length);
                bytes = bytes.max(chunk.num_values().saturating_mul(length.into()));
                entries = rest.get(length as usize..).unwrap_or_default();
            }
        }
    }
    Ok(bytes.max(chunk.uncompressed_size()))
}

impl ParquetFile {
    /// Reads the row group at `index`.
    fn read(&self, index: usize, sink: &mut ArraySink) -> Result<bool> {
        let Self { path, metadata, hive_times, request, sources } = self;
        let roots = Vec::from_iter(BTreeSet::from_iter(sources.iter().flatten().copied()));
        let open = || {
            let (file, group) = (File::open(path)?, metadata.metadata().row_group(index));
            let mask = ProjectionMask::roots(metadata.parquet_schema(), roots.clone());
            let mut bytes = 0i64;
            for leaf in (0..group.num_columns()).filter(|&leaf| mask.leaf_included(leaf)) {
                bytes = bytes.saturating_add(decoded_bytes(&file, group.column(leaf))?);
            }
            let rows = BATCH_BYTES / (bytes / group.num_rows().max(1)).max(1);
            Ok(ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone())
                .with_row_groups(vec![index])
                .with_projection(mask)
                .with_batch_size((rows as usize).clamp(1, BATCH_ROWS))
                .build()?)
        };
        let unreadable = |cause| cannot_read(path, cause);
        let mut reader = contain(open).map_err(unreadable)?;
        while let Some(batch) = contain(|| Ok(reader.next().transpose()?)).map_err(unreadable)? {
            let arrays = request.projection.iter().zip(sources).map(|(&column, source)| {
                let (name, ty) = &request.columns[column];
                let Some(source) = source else {
                    return Ok(new_null_array(&ty.to_arrow(), batch.num_rows()));
                };
                let stored = batch.column(roots.partition_point(|root| root < source));
                let place = || format!("{}, column `{name}`", path.display());
                let stored = map_leaves(stored, &|leaf| hive_times.restore(leaf))?;
                reshape(&stored, ty, request).map_err(|e| e.context(place()))
            });
            if !sink(arrays.collect::<Result<_>>()?, batch.num_rows())? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
