//! Tables of Arrow batches.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, FieldRef, Schema};
use udfkit_core::{Column, Context, Result, SqlType};

use super::scan::{ArraySink, BATCH_ROWS, Split, Splits};

const SPLIT_BATCHES: usize = 8;

/// Batches of the arrays that `SqlType::to_arrow` describes, each with its row count.
#[derive(Clone)]
struct Batches(Arc<[(Vec<ArrayRef>, usize)]>);

#[derive(Clone)]
pub(super) struct Memory {
    /// The batches as they were given, of which there is at least one.
    pub given: Arc<[RecordBatch]>,
    imported: Batches,
    /// The zone in which the imported instants are wall-clock time.
    zone: Option<String>,
}

impl Memory {
    pub fn new(given: Vec<RecordBatch>, cx: &Context) -> Result<(Vec<(String, SqlType)>, Self)> {
        let (columns, imported) = import(&given, cx)?;
        let has_instants = given[0].schema_ref().fields().iter().any(has_instants);
        let zone = if has_instants { Some(cx.zone()?.to_string()) } else { None };
        Ok((columns, Self { given: given.into(), imported, zone }))
    }

    pub fn splits(&self, projection: &[usize], cx: &Context) -> Result<Splits> {
        if self.zone.is_some() && self.zone != Some(cx.zone()?.to_string()) {
            return Ok(import(&self.given, cx)?.1.splits(projection));
        }
        Ok(self.imported.splits(projection))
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

fn import(batches: &[RecordBatch], cx: &Context) -> Result<(Vec<(String, SqlType)>, Batches)> {
    let Some(first) = batches.first() else {
        bail!(InvalidQuery, "a table needs at least one batch, even an empty one, for its columns");
    };
    let columns = columns_of(first)?;
    let mut imported = Vec::new();
    for (index, batch) in batches.iter().enumerate() {
        if columns_of(batch)? != columns {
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
    Ok((columns, Batches(imported.into())))
}

fn columns_of(batch: &RecordBatch) -> Result<Vec<(String, SqlType)>> {
    let columns = batch.schema_ref().fields().iter().map(|field| {
        let name = field.name().to_lowercase();
        match SqlType::from_field(field) {
            Ok(ty) => Ok((name, ty)),
            Err(error) => Err(error.context(format!("column `{name}`"))),
        }
    });
    columns.collect()
}

impl Batches {
    fn splits(&self, projection: &[usize]) -> Splits {
        let project = |(arrays, rows): &(Vec<ArrayRef>, usize)| {
            (projection.iter().map(|&column| arrays[column].clone()).collect(), *rows)
        };
        let splits = self.0.chunks(SPLIT_BATCHES);
        splits.map(|batches| Box::new(Self(batches.iter().map(project).collect())) as _).collect()
    }
}

impl Split for Batches {
    /// An estimate: slices share their buffers, whose sizes would count many times.
    fn bytes(&self) -> u64 {
        self.0.iter().map(|(arrays, rows)| (8 * rows * arrays.len().max(1)) as u64).sum()
    }

    fn read(&self, sink: &mut ArraySink) -> Result<bool> {
        for (arrays, rows) in self.0.iter() {
            if !sink(arrays.clone(), *rows)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
