//! The type and layout that both ends agree on for a column, so that its arrays need no schema.

use std::mem::{discriminant, replace};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{DataType, Field};
use udfkit_core::{Column, Context, ErrorKind, Result, SqlType, contain};

use super::flat::{self, FlatLayout};
use super::misuse;
use crate::abi::UdfkitColumn;

/// An argument, a result or a state of one call site. Every column crosses through one of these, in
/// both directions, and has its type checked on the way.
#[derive(Clone)]
pub(crate) struct Agreement {
    ty: SqlType,
    /// The layout. Its name says which column this is, in errors.
    field: Field,
    flat: Option<FlatLayout>,
}

impl Agreement {
    fn new(ty: &SqlType, field: Field) -> Self {
        Self { ty: ty.clone(), flat: FlatLayout::of(ty, field.data_type()), field }
    }

    /// For a column in its type's exact form.
    pub(crate) fn exact(name: &str, ty: &SqlType) -> Self {
        Self::new(ty, ty.to_field(name, |_| None))
    }

    /// For a column in the layout of `field`, which must hold values of the type.
    pub(crate) fn laid_out(name: &str, ty: &SqlType, field: Field) -> Result<Self> {
        let agreement = Self::new(ty, field.with_name(name));
        agreement.check(&SqlType::from_field(&agreement.field)?)?;
        Ok(agreement)
    }

    /// One for each column of a table function, whose result this is.
    pub(crate) fn table_columns(&self) -> Result<Vec<Self>> {
        let DataType::Struct(fields) = self.layout() else {
            return Err(misuse("the layout of a table function's rows must be a struct"));
        };
        let columns = self.ty.parts().into_iter().zip(fields);
        Ok(columns.map(|(ty, field)| Self::new(ty, Field::clone(field))).collect())
    }

    pub(crate) fn sql_type(&self) -> &SqlType {
        &self.ty
    }

    pub(crate) fn layout(&self) -> &DataType {
        self.field.data_type()
    }

    pub(crate) fn schema(&self) -> Result<FFI_ArrowSchema> {
        Ok((&self.field).try_into()?)
    }

    /// Fails unless values of the type `given` are values of this column, at every depth.
    #[inline]
    fn check(&self, given: &SqlType) -> Result<()> {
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

    /// Moves the rows of `column` into a C array of the agreed layout.
    #[inline]
    pub(crate) fn export(&self, column: &mut Column, context: &Context) -> Result<FFI_ArrowArray> {
        self.check(column.sql_type())?;
        if let Some(buffers) = self.flat.and_then(|_| column.take_flat_buffers()) {
            return Ok(flat::export(buffers));
        }
        Ok(self.export_array(&column.take_arrow_as(self.layout(), context)?))
    }

    /// Panics unless the array has the agreed layout, by which the other end reads its buffers.
    pub(crate) fn export_array(&self, array: &dyn Array) -> FFI_ArrowArray {
        assert_eq!(array.data_type(), self.layout());
        FFI_ArrowArray::new(&array.to_data())
    }

    /// As [`export`](Self::export), sharing the rows. String views stay as they are, and come with a schema.
    #[cfg(feature = "host")]
    #[inline]
    pub(crate) fn share(
        &self,
        column: &Column,
        context: &Context,
    ) -> Result<(FFI_ArrowArray, Option<Box<FFI_ArrowSchema>>)> {
        if self.flat.is_none() {
            return Ok((self.export(&mut column.clone(), context)?, None));
        }
        self.check(column.sql_type())?;
        if let Some(buffers) = column.flat_buffers() {
            return Ok((flat::export(buffers), None));
        }
        let (views, schema) = arrow_array::ffi::to_ffi(&column.to_arrow().to_data())?;
        Ok((views, Some(Box::new(schema))))
    }

    /// Moves the array out of a column from the other end, and replaces the rows of `out` with it.
    ///
    /// # Safety
    /// The column keeps the interface's rules.
    #[inline]
    pub(crate) unsafe fn load(
        &self,
        column: &UdfkitColumn,
        out: &mut Column,
        context: &Context,
    ) -> Result<()> {
        self.check(out.sql_type())?;
        // SAFETY: the caller's promise. Without a schema the array has the agreed layout, and a flat
        // type that passes the check above has that layout too.
        unsafe {
            if let (Some(flat), Some(array), true) =
                (self.flat, column.array.as_mut(), column.schema.is_null())
                && !array.is_released()
                && flat.can_load(array, column.is_checked)
            {
                flat.load(replace(array, FFI_ArrowArray::empty()), out);
                return Ok(());
            }
            out.load(&self.import(column)?, context)
        }
    }

    /// Moves the array out of a column from the other end, in whatever layout it has.
    ///
    /// # Safety
    /// The column keeps the interface's rules.
    pub(crate) unsafe fn import(&self, column: &UdfkitColumn) -> Result<ArrayRef> {
        let name = self.field.name();
        // SAFETY: the caller's promise.
        let (array, schema) = unsafe { (column.array.as_mut(), column.schema.as_ref()) };
        let Some(array) = array.filter(|array| !array.is_released()) else {
            return Err(misuse(format_args!("the host gave no array for {name}")));
        };
        let field = schema.map(read_schema).transpose()?;
        if let Some(field) = &field {
            self.check(&SqlType::from_field(field)?)?;
        }
        let layout = field.as_ref().unwrap_or(&self.field).data_type().clone();
        // Arrow panics on some malformed structs, such as one with too few children.
        let imported = contain(|| {
            // SAFETY: by the interface's rules, the array has its schema's layout, or else the agreed one.
            let data =
                unsafe { from_ffi_and_data_type(replace(array, FFI_ArrowArray::empty()), layout) }?;
            if !column.is_checked {
                data.validate_full()?;
            }
            Ok(make_array(data))
        });
        imported.map_err(|error| {
            error.context(format_args!("{name} is malformed")).with_kind(ErrorKind::HostMisuse)
        })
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
