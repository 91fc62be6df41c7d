//! Columns on their way to the plugin and back. The plugin trusts an array to have the agreed
//! layout, so each column's type is checked here first.

use std::ptr;
use std::sync::LazyLock;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use udfkit_core::{Column, Context, Result};

use crate::abi::UdfkitColumn;
use crate::crossing::array;
use crate::crossing::column::Agreement;

/// The exact form has no instants, so no setting matters to it.
static NO_SETTINGS: LazyLock<Context> = LazyLock::new(Context::default);

/// The C structs of a column for the plugin. By default it has none.
#[derive(Default)]
pub(super) struct Outgoing {
    pub(super) array: Option<FFI_ArrowArray>,
    schema: Option<Box<FFI_ArrowSchema>>,
}

impl Outgoing {
    /// Shares the column's buffers. String views go as they are, with a schema that says so.
    #[inline]
    pub(super) fn new(agreement: &Agreement, column: &Column) -> Result<Self> {
        if !agreement.ty.is_primitive() {
            return Self::plain(agreement, column);
        }
        agreement.check(column.sql_type())?;
        let values = column.to_arrow();
        let layout = Some(values.data_type()).filter(|&layout| layout != agreement.layout());
        let schema = layout.map(|layout| layout.try_into().map(Box::new)).transpose()?;
        Ok(Self { array: Some(array::export(values)), schema })
    }

    /// The column in the agreed layout, even if that takes a copy.
    pub(super) fn plain(agreement: &Agreement, column: &Column) -> Result<Self> {
        agreement.check(column.sql_type())?;
        let values = column.clone().take_arrow_as(agreement.layout(), &NO_SETTINGS)?;
        Ok(Self { array: Some(agreement.export(values)?), schema: None })
    }

    pub(super) fn with_schema(self, schema: FFI_ArrowSchema) -> Self {
        Self { schema: Some(Box::new(schema)), ..self }
    }

    /// Pointers to the structs, which hold until this is next used.
    #[inline]
    pub(super) fn as_raw(&mut self) -> UdfkitColumn {
        UdfkitColumn {
            array: self.array.as_mut().map_or(ptr::null_mut(), ptr::from_mut),
            schema: self.schema.as_deref().map_or(ptr::null(), ptr::from_ref),
            is_checked: true,
        }
    }
}

/// Replaces `out` with an array that the plugin wrote.
///
/// # Safety
/// The plugin made `array` in the agreed layout.
#[inline]
pub(super) unsafe fn load(
    agreement: &Agreement,
    array: FFI_ArrowArray,
    out: &mut Column,
) -> Result<()> {
    // SAFETY: the caller's promise, and a plugin's arrays are valid.
    out.load(&unsafe { array::import(array, agreement.layout(), true) }?, &NO_SETTINGS)
}
