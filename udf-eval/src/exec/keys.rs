//! Keys as bytes that compare as their values do.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef};
use arrow_row::{RowConverter, SortField};
use arrow_schema::{DataType, SortOptions};
use udfkit_core::Result;

use crate::chunk::{Chunk, map_leaves};
use crate::plan::Key;
use crate::sql::ast::Direction;

pub(super) fn converter<'a>(
    keys: impl Iterator<Item = (&'a Key, Direction)>,
) -> Result<RowConverter> {
    let fields = keys.map(|(key, Direction { descending, nulls_last })| {
        let options = SortOptions { descending, nulls_first: !nulls_last };
        SortField::new_with_options(key.ty.to_arrow(), options)
    });
    Ok(RowConverter::new(fields.collect())?)
}

pub(super) fn arrays(chunk: &Chunk, columns: impl Iterator<Item = usize>) -> Result<Vec<ArrayRef>> {
    columns.map(|column| map_leaves(chunk.column(column), &canonical)).collect()
}

/// Gives equal floats equal bits: there is one zero, and one NaN, which is the greatest.
fn canonical(leaf: &ArrayRef) -> ArrayRef {
    match leaf.data_type() {
        DataType::Float32 => {
            let one = |x: f32| if x.is_nan() { f32::NAN.abs() } else { x + 0.0 };
            Arc::new(leaf.as_primitive::<Float32Type>().unary::<_, Float32Type>(one))
        }
        DataType::Float64 => {
            let one = |x: f64| if x.is_nan() { f64::NAN.abs() } else { x + 0.0 };
            Arc::new(leaf.as_primitive::<Float64Type>().unary::<_, Float64Type>(one))
        }
        _ => leaf.clone(),
    }
}
