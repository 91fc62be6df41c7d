//! Exports results in Arrow's own types where those hold them, for a host that takes a schema with each batch.

use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Field, TimeUnit};
use udfkit_core::{Column, Context, Kernels, Result, SqlType};

use crate::CallSite;

/// Chooses the layout of one column of a call's results, for each batch anew.
///
/// It is the [standard layout](CallSite::with_standard_layout) if that holds every timestamp in the
/// batch, or else that layout in microseconds or nanoseconds. If neither does, the timestamps have
/// the type [`TIMESTAMP_EXTENSION`](udfkit_core::TIMESTAMP_EXTENSION).
pub struct LosslessLayout {
    exact: Field,
    /// The standard layouts, in the order in which they are tried.
    standard: Vec<DataType>,
    context: Context,
}

impl CallSite {
    /// One for each column of a table function, or one for another function's results. The call's
    /// arguments have the Arrow types `given`.
    pub fn lossless_layouts(&self, given: &[DataType]) -> Result<Vec<LosslessLayout>> {
        let mut standard = [None, Some(TimeUnit::Microsecond), Some(TimeUnit::Nanosecond)]
            .into_iter()
            .map(|unit| Ok(self.with_standard_layout(given, unit)?.result_layout()))
            .collect::<Result<Vec<_>>>()?;
        standard.dedup();
        let column = |name: &str, ty: &SqlType, standard| LosslessLayout {
            exact: ty.to_field(name, |_| None),
            standard,
            context: self.context().clone(),
        };
        let (Kernels::Table(_), SqlType::Struct(columns)) =
            (&self.bound().kernels, &self.plan().result_type)
        else {
            return Ok(vec![column("", &self.plan().result_type, standard)]);
        };
        let layouts_of = |index: usize| {
            let layouts = standard.iter().filter_map(|row| match row {
                DataType::Struct(fields) => Some(fields[index].data_type().clone()),
                _ => None,
            });
            layouts.collect()
        };
        Ok(columns
            .iter()
            .enumerate()
            .map(|(index, (name, ty))| column(name, ty, layouts_of(index)))
            .collect())
    }
}

impl LosslessLayout {
    /// The values in the first layout that holds them all.
    pub fn apply(&self, values: &Column) -> Result<(Field, ArrayRef)> {
        let (ty, context) = (values.sql_type(), &self.context);
        let exact = |values: &Column| values.clone().take_arrow_as(self.exact.data_type(), context);
        // A time without a zone cannot say which pass of a repeated hour it is in, so the values are read back.
        let is_whole = |converted: &dyn Array| -> Result<bool> {
            Ok(!ty.leaves().contains(&&SqlType::Timestamp)
                || *exact(&Column::from_arrow(converted, ty, context)?)? == *exact(values)?)
        };
        for layout in &self.standard {
            if let Ok(converted) = values.clone().take_arrow_as(layout, context)
                && is_whole(&converted).unwrap_or(false)
            {
                return Ok((Field::new(self.exact.name(), layout.clone(), true), converted));
            }
        }
        Ok((self.exact.clone(), exact(values)?))
    }
}
