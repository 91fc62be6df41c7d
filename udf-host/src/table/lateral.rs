//! Puts a table function's rows beside the rows that they came from, as LATERAL VIEW does.

use std::ops::Range;

use arrow_array::{ArrayRef, UInt32Array, new_null_array};
use arrow_schema::DataType;
use arrow_select::take::take;
use udfkit_core::Result;

use super::{ArrowTable, TableRows};
use crate::{CallSite, Datum};

/// The most bytes of carried columns that one batch of output copies.
const BATCH_BYTES: usize = 64 << 20;

/// A bounded batch of a lateral view's rows.
#[derive(Clone, Debug)]
pub struct LateralRows {
    /// The number of rows.
    pub rows: usize,
    /// The carried columns of the input row that each row came from.
    pub carried: Vec<ArrayRef>,
    /// The function's columns.
    pub columns: Vec<ArrayRef>,
}

/// An [`ArrowTable`] that carries columns of its input along to the rows that they give.
pub struct Lateral {
    table: ArrowTable,
    is_outer: bool,
    /// Rows from `close` stand beside the last row of the input, as in Hive, or else beside NULLs.
    last: Vec<ArrayRef>,
}

impl Lateral {
    /// For carried columns of these types.
    pub fn new<'a>(
        site: &CallSite,
        is_outer: bool,
        carried: impl IntoIterator<Item = &'a DataType>,
    ) -> Result<Self> {
        let last = carried.into_iter().map(|ty| new_null_array(ty, 1)).collect();
        Ok(Self { table: site.table()?, is_outer, last })
    }

    /// As [`ArrowTable::process`].
    pub fn process(
        &mut self,
        data: &[Datum],
        rows: usize,
        carried: &[ArrayRef],
        mut sink: impl FnMut(LateralRows) -> Result<bool>,
    ) -> Result<bool> {
        let Some(last) = rows.checked_sub(1) else { return Ok(true) };
        self.last = carried.iter().map(|column| column.slice(last, 1)).collect();
        self.table.process(data, rows, self.is_outer, |output| send(carried, output, &mut sink))
    }

    /// As [`ArrowTable::close`].
    pub fn close(&mut self, mut sink: impl FnMut(LateralRows) -> Result<bool>) -> Result<bool> {
        self.table.close(|output| send(&self.last, output, &mut sink))
    }
}

fn send(
    carried: &[ArrayRef],
    output: TableRows,
    sink: &mut dyn FnMut(LateralRows) -> Result<bool>,
) -> Result<bool> {
    let all_parents: UInt32Array = output.parents.unwrap_or_else(|| vec![0; output.rows].into());
    let mut waiting = vec![Range { start: 0, end: output.rows }];
    while let Some(range) = waiting.pop() {
        let (start, rows) = (range.start, range.len());
        let parents = all_parents.slice(start, rows);
        if copies_too_much(carried, parents.values())? {
            waiting.extend([start + rows / 2..range.end, start..start + rows / 2]);
            continue;
        }
        let carried = carried.iter().map(|column| take(column, &parents, None));
        let carried = carried.collect::<Result<_, _>>()?;
        let columns = output.columns.iter().map(|column| column.slice(start, rows)).collect();
        if !sink(LateralRows { rows, carried, columns })? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn copies_too_much(carried: &[ArrayRef], parents: &[u32]) -> Result<bool> {
    let [first, .., last] = *parents else { return Ok(false) };
    let mut bytes = 0;
    for column in carried {
        // A copy of a view shares its bytes.
        if !matches!(column.data_type(), DataType::Utf8View | DataType::BinaryView) {
            let used = column.slice(first as usize, (last - first + 1) as usize);
            bytes += used.to_data().get_slice_memory_size()?;
        }
    }
    let most_repeats = || parents.chunk_by(PartialEq::eq).map(<[u32]>::len).max().unwrap_or(1) - 1;
    Ok(bytes * parents.len() > BATCH_BYTES && bytes * most_repeats() > BATCH_BYTES)
}
