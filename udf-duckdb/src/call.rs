//! A call, bound to the types and the constants of its first rows.

use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, TimeUnit};
use udfkit_core::{Column, Context, Error, ErrorKind, Result, SqlType};
use udfkit_host::{CallSite, Datum};

use crate::overloads::Overload;
use crate::types::canonical;

pub struct Call {
    /// Its results have the layout that DuckDB was told.
    pub site: CallSite,
    /// The arguments that it was bound to as constants, by their places. DuckDB passes them as columns.
    constants: Vec<(usize, Column)>,
}

impl Call {
    /// `values` has the arguments that `site` was bound to, of which each constant has its value first.
    pub fn new(overload: &Overload, site: &CallSite, values: &[ArrayRef]) -> Result<Self> {
        let given: Vec<_> = values.iter().map(|value| value.data_type().clone()).collect();
        let gives =
            |site: Result<CallSite>| -> Result<DataType> { canonical(&site?.result_layout()) };
        let Some(result) = overload.result.clone().filter(|result| {
            let layouts = [
                site.with_microsecond_layout(&given),
                site.with_standard_layout(&given, Some(TimeUnit::Microsecond)),
            ];
            layouts.into_iter().any(|site| gives(site).is_ok_and(|layout| layout == *result))
        }) else {
            return Err(
                overload.needs_request(&format!("this call gives {}", site.plan().result_type))
            );
        };
        let places = (0..values.len()).filter(|&at| site.arguments()[at].constant.is_some());
        let constants = places.map(|at| Ok((at, column(&values[at].slice(0, 1))?)));
        Ok(Self {
            site: site.with_result_layout(result),
            constants: constants.collect::<Result<_>>()?,
        })
    }

    /// The arguments of some rows, once those that must be constants are found to be the same ones.
    pub fn data(&self, arrays: Vec<ArrayRef>) -> Result<Vec<Datum>> {
        for (at, constant) in &self.constants {
            let (rows, wanted) = (column(&arrays[*at])?, constant.get(0));
            let is_same = |row| rows.get(row) == wanted;
            if !(0..rows.len()).all(is_same) {
                let message = format!(
                    "argument {} must be a constant, and the one that the call was named with, if it was",
                    at + 1
                );
                return Err(Error::new(message)
                    .with_kind(ErrorKind::NeedsConstant)
                    .context(self.site.name()));
            }
        }
        Ok(arrays.into_iter().map(Datum::Array).collect())
    }
}

fn column(array: &dyn Array) -> Result<Column> {
    Column::from_arrow(array, &SqlType::from_arrow(array.data_type())?, &Context::default())
}
