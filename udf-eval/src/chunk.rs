//! The rows that pass from one step to the next.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, UInt32Array, make_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{ArrowError, DataType};
use arrow_select::filter::FilterBuilder;
use udfkit_core::{Column, Context, Error, Result, SqlType};
use udfkit_host::Datum;

/// Takes a chunk, and returns whether it wants more.
pub(crate) type ChunkSink<'a> = dyn FnMut(Chunk) -> Result<bool> + 'a;

#[derive(Clone)]
pub(crate) struct Chunk {
    pub rows: usize,
    /// Arrays of the types that `SqlType::to_arrow` gives; `None` where no later step reads one.
    pub columns: Vec<Option<ArrayRef>>,
}

impl Chunk {
    /// What a SELECT without FROM reads, and what a constant is computed on.
    pub const ONE_ROW: Self = Self { rows: 1, columns: Vec::new() };

    pub fn column(&self, column: usize) -> &ArrayRef {
        self.columns[column].as_ref().expect("pruning keeps every column that is read")
    }

    /// Drops the columns that are not needed.
    pub fn keeping(mut self, needed: &[bool]) -> Self {
        self.columns.iter_mut().zip(needed).filter(|(_, n)| !**n).for_each(|(c, _)| *c = None);
        self
    }

    fn map(&self, rows: usize, f: impl Fn(&ArrayRef) -> Result<ArrayRef>) -> Result<Self> {
        let columns = self.columns.iter().map(|column| column.as_ref().map(&f).transpose());
        Ok(Self { rows, columns: columns.collect::<Result<_>>()? })
    }

    pub fn slice(&self, offset: usize, rows: usize) -> Self {
        let columns = self.columns.iter().map(|c| c.as_ref().map(|c| c.slice(offset, rows)));
        Self { rows, columns: columns.collect() }
    }

    pub fn filter(self, mask: BooleanBuffer) -> Result<Self> {
        let mut filter = FilterBuilder::new(&BooleanArray::new(mask, None));
        if self.columns.iter().flatten().count() > 1 {
            filter = filter.optimize();
        }
        let filter = filter.build();
        self.map(filter.count(), |column| filter.filter(column).map_err(overflow))
    }

    pub fn take(&self, rows: &UInt32Array) -> Result<Self> {
        self.map(rows.len(), |column| take(column, rows))
    }

    /// Gives the rows to `sink`, at most `rows` at a time.
    pub fn in_pieces(self, rows: usize, sink: &mut ChunkSink) -> Result<bool> {
        if self.rows <= rows {
            return sink(self);
        }
        for offset in (0..self.rows).step_by(rows) {
            if !sink(self.slice(offset, rows.min(self.rows - offset)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The rows as `Column`s, which have these names and types.
    pub fn load(&self, columns: &[(String, SqlType)], context: &Context) -> Result<Vec<Column>> {
        columns.iter().enumerate().map(|(n, (_, ty))| load(self.column(n), ty, context)).collect()
    }

    pub fn bytes(&self) -> usize {
        let bytes = |column: &ArrayRef| column.to_data().get_slice_memory_size().unwrap_or(0);
        self.columns.iter().flatten().map(bytes).sum()
    }

    /// An upper bound on the bytes of any one row.
    pub fn widest_row(&self) -> usize {
        self.columns.iter().flatten().map(|column| widest(column)).fold(1, usize::saturating_add)
    }
}

fn widest(array: &dyn Array) -> usize {
    let longest =
        |offsets: &[i32]| offsets.windows(2).map(|w| w[1] - w[0]).max().unwrap_or(0) as usize;
    let nested = |offsets, items: &dyn Array| {
        longest(offsets).saturating_mul(widest(items)).min(items.get_buffer_memory_size())
    };
    match array.data_type() {
        DataType::Utf8 => longest(array.as_string::<i32>().value_offsets()),
        DataType::Binary => longest(array.as_binary::<i32>().value_offsets()),
        DataType::List(_) => {
            nested(array.as_list::<i32>().value_offsets(), array.as_list::<i32>().values())
        }
        DataType::Map(..) => nested(array.as_map().value_offsets(), array.as_map().entries()),
        DataType::Struct(_) => array.as_struct().columns().iter().map(|field| widest(field)).sum(),
        other => other.primitive_width().unwrap_or(1),
    }
}

/// The values of one of the evaluator's own arrays, which are not checked again.
pub(crate) fn load(array: &dyn Array, ty: &SqlType, context: &Context) -> Result<Column> {
    let mut column = Column::new(ty);
    column.load(array, context).map(|()| column)
}

/// Replaces each array within `array` that is not nested by `f`'s, which must have the same type.
pub(crate) fn map_leaves(array: &ArrayRef, f: &dyn Fn(&ArrayRef) -> ArrayRef) -> Result<ArrayRef> {
    if !array.data_type().is_nested() {
        return Ok(f(array));
    }
    let data = array.to_data();
    let children = data.child_data().iter().map(|child| map_leaves(&make_array(child.clone()), f));
    let children = children.map(|child| Ok(child?.to_data())).collect::<Result<_>>()?;
    Ok(make_array(data.into_builder().child_data(children).build()?))
}

pub(crate) fn take(array: &dyn Array, rows: &UInt32Array) -> Result<ArrayRef> {
    arrow_select::take::take(array, rows, None).map_err(overflow)
}

/// The datum as an array of `rows` values, with a constant repeated.
pub(crate) fn expand(datum: Datum, rows: usize) -> Result<ArrayRef> {
    match datum {
        Datum::Array(array) => Ok(array),
        Datum::Constant(value) if rows == 1 => Ok(value),
        Datum::Constant(value) if widest(&value).saturating_mul(rows) > i32::MAX as usize => {
            Err(too_large())
        }
        Datum::Constant(value) => take(&value, &UInt32Array::from_value(0, rows)),
    }
}

pub(crate) fn overflow(error: ArrowError) -> Error {
    if matches!(error, ArrowError::OffsetOverflowError(_)) { too_large() } else { error.into() }
}

fn too_large() -> Error {
    Error::new("one batch of a column is larger than 2 GiB: SET udfkit.batch.rows to fewer rows")
}
