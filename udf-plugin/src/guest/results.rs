//! Gives results to the host.

use arrow_array::Array;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use udfkit_core::{Column, Kernels, Result};
use udfkit_host::{CallSite, LosslessLayout};

use super::site::BoundCall;
use crate::crossing::column::{Agreement, read_schema};
use crate::crossing::misuse;

pub(super) struct Results {
    site: CallSite,
    layouts: Layouts,
}

/// The layout of each column of the results. Only a table function may have several.
enum Layouts {
    /// The host chose them.
    Agreed(Vec<Agreement>),
    /// They are chosen for each batch.
    Lossless(Vec<LosslessLayout>),
}

impl Results {
    pub(super) fn new(call: &BoundCall, layout: Option<&FFI_ArrowSchema>) -> Result<Self> {
        let site = call.site.clone();
        let agreed = layout.map(|layout| {
            Agreement::laid_out("the result", &site.plan().result_type, read_schema(layout)?)
        });
        let layouts = match (agreed.transpose()?, &site.bound().kernels) {
            (None, _) => Layouts::Lossless(site.lossless_layouts(&call.argument_layouts())?),
            (Some(rows), Kernels::Table(_)) => Layouts::Agreed(rows.table_columns()?),
            (Some(result), _) => Layouts::Agreed(vec![result]),
        };
        Ok(Self { site, layouts })
    }

    /// One column of the results, from the host layer's array of it.
    pub(super) fn column_of(&self, index: usize, values: &dyn Array) -> Result<Column> {
        let result = &self.site.plan().result_type;
        let is_table = matches!(self.site.bound().kernels, Kernels::Table(_));
        let mut column = Column::new(if is_table { result.parts()[index] } else { result });
        column.load(values, self.site.context())?;
        Ok(column)
    }

    /// One column of the results as a C array, with its schema unless that is agreed.
    #[inline]
    pub(super) fn export(
        &self,
        index: usize,
        values: &mut Column,
    ) -> Result<(FFI_ArrowArray, Option<FFI_ArrowSchema>)> {
        let exported = match &self.layouts {
            Layouts::Agreed(columns) => {
                columns[index].export(values, self.site.context()).map(|array| (array, None))
            }
            Layouts::Lossless(columns) => {
                // Shared buffers are not copied for each layout that is tried.
                let shared = self.column_of(index, &values.take_arrow())?;
                let (field, array) = columns[index].apply(&shared)?;
                Ok((FFI_ArrowArray::new(&array.to_data()), Some(field.try_into()?)))
            }
        };
        exported.map_err(|error| error.context(self.site.name()))
    }

    /// Writes the results of a scalar function or an aggregate.
    ///
    /// # Safety
    /// `array` can be written, and so can `schema` unless it is NULL.
    #[inline]
    pub(super) unsafe fn write(
        &self,
        values: &mut Column,
        array: *mut FFI_ArrowArray,
        schema: *mut FFI_ArrowSchema,
    ) -> Result<()> {
        let (values, chosen) = self.export(0, values)?;
        let layout = match (&self.layouts, schema.is_null()) {
            (Layouts::Agreed(columns), false) => Some(columns[0].schema()?),
            (Layouts::Lossless(_), true) => {
                return Err(misuse(
                    "a kernel without a `result_layout` needs a place for each schema",
                ));
            }
            _ => chosen,
        };
        // SAFETY: the caller's promise, and there is a layout only where there is a place for it.
        unsafe {
            array.write(values);
            layout.into_iter().for_each(|layout| schema.write(layout));
        }
        Ok(())
    }
}
