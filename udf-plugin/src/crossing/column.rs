//! The type and layout that both ends agree on for a column, so that its arrays need no schema.

use std::mem::discriminant;

use arrow_array::ArrayRef;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_schema::{DataType, Field};
use udfkit_core::{Result, SqlType};

use super::{array, misuse};
use crate::abi::UdfkitColumn;

/// An argument, a result or a state of one call site.
#[derive(Clone)]
pub(crate) struct Agreement {
    pub(crate) ty: SqlType,
    /// The layout. Its name says which column this is, in errors.
    pub(crate) field: Field,
}

impl Agreement {
    /// For a column in its type's exact form.
    pub(crate) fn exact(name: &str, ty: &SqlType) -> Self {
        Self { ty: ty.clone(), field: ty.to_field(name, |_| None) }
    }

    /// For a column in the layout of `field`, which must hold values of the type.
    pub(crate) fn laid_out(name: &str, ty: &SqlType, field: Field) -> Result<Self> {
        let agreement = Self { ty: ty.clone(), field: field.with_name(name) };
        agreement.check(&SqlType::from_field(&agreement.field)?)?;
        Ok(agreement)
    }

    pub(crate) fn layout(&self) -> &DataType {
        self.field.data_type()
    }

    /// Fails unless values of the type `given` are values of this column, at every depth.
    #[inline]
    pub(crate) fn check(&self, given: &SqlType) -> Result<()> {
        if self.ty == *given { Ok(()) } else { self.check_in_arrow(given) }
    }

    /// Arrow has no unions that can be NULL and no strings of limited length, so types that differ
    /// in those ways, or in their fields' names, cross alike.
    #[inline(never)]
    fn check_in_arrow(&self, given: &SqlType) -> Result<()> {
        fn is_alike(a: &SqlType, b: &SqlType) -> bool {
            let (parts, others) = (a.parts(), b.parts());
            let has_alike_parts = parts.len() == others.len()
                && parts.into_iter().zip(others).all(|(part, other)| is_alike(part, other));
            if a.is_primitive() {
                a == b
            } else {
                discriminant(a) == discriminant(b) && has_alike_parts
            }
        }
        let in_arrow = |ty: &SqlType| SqlType::from_field(&ty.to_field("", |_| None));
        if is_alike(&in_arrow(&self.ty)?, &in_arrow(given)?) {
            return Ok(());
        }
        let (name, ty) = (self.field.name(), &self.ty);
        Err(misuse(format_args!("{name} has the type {ty}, but the host gave {given}")))
    }

    /// Moves the array out of a column that the host gave.
    ///
    /// # Safety
    /// The column keeps the interface's rules.
    #[inline]
    pub(crate) unsafe fn take(&self, column: &UdfkitColumn) -> Result<ArrayRef> {
        // SAFETY: the caller's promise.
        let (array, schema) = unsafe { (column.array.as_mut(), column.schema.as_ref()) };
        let Some(array) = array.filter(|array| !array.is_released()) else {
            return Err(misuse(format_args!("the host gave no array for {}", self.field.name())));
        };
        let field = schema.map(read_schema).transpose()?;
        if let Some(field) = &field {
            self.check(&SqlType::from_field(field)?)?;
        }
        let layout = field.as_ref().unwrap_or(&self.field).data_type();
        let array = std::mem::replace(array, FFI_ArrowArray::empty());
        // SAFETY: by the interface's rules, the array has its schema's layout, or else the agreed one.
        unsafe { array::import(array, layout, column.is_checked) }
    }

    /// The array as a C struct that needs no schema. The other end trusts that, so it is checked here.
    #[inline]
    pub(crate) fn export(&self, array: ArrayRef) -> Result<FFI_ArrowArray> {
        if array.data_type() != self.layout() {
            let (name, agreed, made) = (self.field.name(), self.layout(), array.data_type());
            return Err(format!("{name} has the layout {made}, and not the agreed {agreed}").into());
        }
        Ok(array::export(array))
    }
}

pub(crate) fn read_schema(schema: &FFI_ArrowSchema) -> Result<Field> {
    schema.release().ok_or_else(|| misuse("the host gave a schema that is released"))?;
    Field::try_from(schema).map_err(misuse)
}

/// The name of the argument at `index`, in errors.
pub(crate) fn argument_name(index: usize) -> String {
    format!("argument {}", index + 1)
}

/// The fields of a table function's rows, or the one field of another function's results.
pub(crate) fn result_columns(result: &Agreement, is_table: bool) -> Vec<Agreement> {
    match result.layout() {
        DataType::Struct(fields) if is_table => (result.ty.parts().into_iter().zip(fields))
            .map(|(ty, field)| Agreement { ty: ty.clone(), field: Field::clone(field) })
            .collect(),
        _ => vec![result.clone()],
    }
}
