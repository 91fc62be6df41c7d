//! The tables as Parquet files, and the list of calls over them, for other hosts to time.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use parquet::arrow::ArrowWriter;
use udfkit::arrow_array::{ArrayRef, Int64Array, RecordBatch};
use udfkit::arrow_schema::{DataType, TimeUnit};
use udfkit::{Context, Kind, Result};

use crate::calls::SweepCall;
use crate::cases::{self, Case};
use crate::columns::COLUMNS;
use crate::tables::Table;

/// Parquet has no unions.
pub fn is_stored(column: usize) -> bool {
    !COLUMNS[column].1.starts_with("uniontype")
}

/// Writes `TABLE.parquet` with the columns that `calls` read, and with both keys of groups.
pub fn write_table(table: &Table, calls: &[SweepCall], folder: &Path) -> Result<()> {
    let is_read = |column| calls.iter().flat_map(SweepCall::columns).any(|read| read == column);
    let stored: Vec<_> = (0..COLUMNS.len()).filter(|&at| is_stored(at) && is_read(at)).collect();
    let micros = DataType::Timestamp(TimeUnit::Microsecond, None);
    let batch = |(batch, (first, rows)): (usize, (usize, usize))| -> Result<_> {
        let mut fields = Vec::new();
        for case in [false, true].map(|is_spread| Case { table, is_spread }) {
            let keys = (first..first + rows).map(|row| case.group_of(row) as i64);
            fields.push((
                case.key(),
                Arc::new(Int64Array::from_iter_values(keys)) as ArrayRef,
                true,
            ));
        }
        for &index in &stored {
            let mut column = table.column(index)[batch].clone();
            let layout = column.sql_type().to_arrow_with(&micros);
            fields.push((
                COLUMNS[index].0,
                column.take_arrow_as(&layout, &Context::default())?,
                true,
            ));
        }
        Ok(RecordBatch::try_from_iter_with_nullable(fields)?)
    };
    let batches = table.batches().enumerate().map(batch).collect::<Result<Vec<_>>>()?;
    let file = File::create(folder.join(table.name).with_extension("parquet"))?;
    let mut writer = ArrowWriter::try_new(file, batches[0].schema(), None)?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    writer.close()?;
    Ok(())
}

pub fn export(calls: &[SweepCall], tables: &[Table], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    tables.iter().try_for_each(|table| write_table(table, calls, folder))?;
    let mut list = String::new();
    for call in calls.iter().filter(|call| call.columns().all(is_stored)) {
        for case in cases::of(call, tables) {
            let (SweepCall { function, kind, .. }, table) = (call, case.table.name);
            let key = if *kind == Kind::Aggregate { case.key() } else { "" };
            writeln!(list, "{function}\t{kind}\t{table}\t{}\t{key}", call.argument_list())?;
        }
    }
    Ok(fs::write(folder.join("calls.tsv"), list)?)
}
