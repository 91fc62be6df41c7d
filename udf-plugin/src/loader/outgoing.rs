//! Columns on their way to the plugin.

use std::ptr;
use std::sync::LazyLock;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use udfkit_core::{Column, Context, Result};

use crate::abi::UdfkitColumn;
use crate::crossing::column::Agreement;

/// The loader's columns cross in their exact form, which no setting changes.
pub(super) static NO_SETTINGS: LazyLock<Context> = LazyLock::new(Context::default);

/// The C structs of a column. By default it has none.
#[derive(Default)]
pub(super) struct Outgoing {
    array: Option<FFI_ArrowArray>,
    schema: Option<Box<FFI_ArrowSchema>>,
}

impl Outgoing {
    /// A column of a batch.
    #[inline]
    pub(super) fn shared(agreement: &Agreement, column: &Column) -> Result<Self> {
        let (array, schema) = agreement.share(column, &NO_SETTINGS)?;
        Ok(Self { array: Some(array), schema })
    }

    /// An argument of a call to bind: its agreed layout, and its value if it is a constant.
    pub(super) fn declared(agreement: &Agreement, constant: Option<&Column>) -> Result<Self> {
        let array = constant.map(|value| agreement.export(&mut value.clone(), &NO_SETTINGS));
        Ok(Self { array: array.transpose()?, schema: Some(Box::new(agreement.schema()?)) })
    }

    /// Pointers to the structs, which are valid until this is next used.
    #[inline]
    pub(super) fn as_raw(&mut self) -> UdfkitColumn {
        UdfkitColumn {
            array: self.array.as_mut().map_or(ptr::null_mut(), ptr::from_mut),
            schema: self.schema.as_deref().map_or(ptr::null(), ptr::from_ref),
            is_checked: true,
        }
    }
}
