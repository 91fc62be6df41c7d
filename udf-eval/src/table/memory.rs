//! Tables of Arrow batches.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, FieldRef, Schema};
use udfkit_core::{Column, Context, Result, SqlType};

use super::scan::{BATCH_ROWS, Batch, Columns, Split, Splits, drain};

const SPLIT_BATCHES: usize = 8;

#[derive(Clone)]
pub(super) struct Memory {
    /// The batches as they were given, of which there is at least one.
    pub given: Arc<[RecordBatch]>,
    imported: Arc<[Batch]>,
    /// The zone in which the imported instants are wall-clock time.
    zone: Option<String>,
}

impl Memory {
    pub fn new(given: Vec<RecordBatch>, cx: &Context) -> Result<(Columns, Self)> {
        let (columns, imported) = import(&given, cx)?;
        let has_instants = given[0].schema_ref().fields().iter().any(has_instants);
        let zone = if has_instants { Some(cx.zone()?.to_string()) } else { None };
        Ok((columns, Self { given: given.into(), imported, zone }))
    }

    pub fn splits(&self, projection: &[usize], cx: &Context) -> Result<Splits> {
        let is_stale = self.zone.is_some() && self.zone != Some(cx.zone()?.to_string());
        let imported = if is_stale { import(&self.given, cx)?.1 } else { self.imported.clone() };
        let split = |batches: &[Batch]| {
            let project =
                |arrays: &[ArrayRef]| projection.iter().map(|&c| arrays[c].clone()).collect();
            let batches = Vec::from_iter(batches.iter().map(|(all, rows)| (project(all), *rows)));
            // An estimate: slices share their buffers, whose sizes would count many times.
            let bytes = batches.iter().map(|(_, rows)| 8 * rows * projection.len().max(1));
            let bytes = bytes.sum::<usize>() as u64;
            Split { bytes, read: Box::new(move |sink| drain(batches.clone(), sink)) }
        };
        Ok(imported.chunks(SPLIT_BATCHES).map(split).collect())
    }
}

/// Whether the field has timestamps with a zone, at any depth.
pub(super) fn has_instants(field: &FieldRef) -> bool {
    let is_instant = |ty: &DataType| matches!(ty, DataType::Timestamp(_, Some(_)));
    Schema::new([field.clone()]).flattened_fields().iter().any(|field| match field.data_type() {
        DataType::Dictionary(_, values) => is_instant(values),
        plain => is_instant(plain),
    })
}

fn import(batches: &[RecordBatch], cx: &Context) -> Result<(Columns, Arc<[Batch]>)> {
    let Some(first) = batches.first() else {
        bail!(InvalidQuery, "a table needs at least one batch, even an empty one, for its columns");
    };
    let columns = columns_of(first.schema_ref())?;
    let mut imported = Vec::new();
    for (index, batch) in batches.iter().enumerate() {
        if columns_of(batch.schema_ref())? != columns {
            bail!(InvalidQuery, "batch {index} has other columns than the first batch");
        }
        for start in (0..batch.num_rows()).step_by(BATCH_ROWS) {
            let rows = BATCH_ROWS.min(batch.num_rows() - start);
            let arrays = batch.columns().iter().zip(&columns).map(|(array, (name, ty))| {
                let column = Column::from_arrow(&array.slice(start, rows), ty, cx);
                Ok(column.map_err(|error| error.context(format!("column `{name}`")))?.take_arrow())
            });
            imported.push((arrays.collect::<Result<_>>()?, rows));
        }
    }
    Ok((columns, imported.into()))
}

pub(super) fn columns_of(schema: &Schema) -> Result<Columns> {
    let columns = schema.fields().iter().map(|field| {
        let name = field.name().to_lowercase();
        let ty = SqlType::from_field(field).map_err(|e| e.context(format!("column `{name}`")))?;
        Ok((name, ty))
    });
    distinct(columns.collect::<Result<_>>()?)
}

pub(super) fn distinct(columns: Columns) -> Result<Columns> {
    let mut names = std::collections::HashSet::new();
    match columns.iter().find(|(name, _)| !names.insert(name.to_lowercase())) {
        Some((name, _)) => bail!(InvalidQuery, "two columns are named `{name}`"),
        None => Ok(columns),
    }
}
