//! Tuples, `StructOf`, and what derived structs and enums call.

use super::{ColumnReader, Ret, UdfType};
use crate::column::Tag;
use crate::error::bail;
use crate::types::positional_name;
use crate::{Column, Form, Result, Shape};

/// A struct result, or a table function's row, from an iterator of its fields. `return_type` or
/// `columns` gives their names and types.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf(return_type = "struct<day:string,time:string>")]
/// fn halves(text: &str) -> StructOf<impl Iterator<Item = &str>> {
///     StructOf(text.splitn(2, ' '))
/// }
///
/// assert_sql!("SELECT halves('Monday noon').time", "noon");
/// ```
pub struct StructOf<I>(pub I);

impl<I: IntoIterator<Item: Ret>> Ret for StructOf<I> {
    type Lane = u8;

    fn result_shape() -> Shape {
        Form::AnyStruct.into()
    }

    #[inline]
    fn put(self, out: &mut Column) -> Result<()> {
        out.expect(Tag::Struct)?;
        let (mut values, mut written) = (self.0.into_iter(), 0);
        for (field, value) in out.children.iter_mut().zip(&mut values) {
            value.put(field)?;
            written += 1;
        }
        if written < out.children().len() || values.next().is_some() {
            bail!("a row has another number of fields than {}", out.sql_type());
        }
        out.end_fields()
    }
}

/// Which alternative a union holds at `row`.
#[inline]
pub fn read_tag(column: &Column, row: usize) -> usize {
    column.union_tag(row)
}

/// The column of each of a struct's `N` fields. Write one value to each, then call [`write_struct`].
#[inline(always)]
pub fn struct_parts<const N: usize>(out: &mut Column) -> Result<&mut [Column; N]> {
    out.parts(Tag::Struct)
}

/// Ends a struct whose fields were written.
#[inline(always)]
pub fn write_struct(out: &mut Column) -> Result<()> {
    out.end_fields()
}

/// Writes a union that holds the alternative `tag`.
pub fn write_union(
    out: &mut Column,
    tag: usize,
    write: impl FnOnce(&mut Column) -> Result<()>,
) -> Result<()> {
    out.expect(Tag::Union)?;
    let children = &mut out.children;
    let (Ok(stored), Some(chosen)) = (i8::try_from(tag), children.get_mut(tag + 1)) else {
        bail!("{} has no alternative {tag}", out.sql_type());
    };
    write(chosen)?;
    stored.put(&mut children[0])?;
    children[1..]
        .iter_mut()
        .enumerate()
        .filter(|(other, _)| *other != tag)
        .for_each(|(_, child)| child.push_null());
    out.end_fields()
}

fn tuple_shape(fields: Vec<Shape>) -> Shape {
    Form::Struct(
        fields
            .into_iter()
            .enumerate()
            .map(|(index, shape)| (positional_name(index), shape))
            .collect(),
    )
    .into()
}

/// A tuple is a struct of `col1`, `col2`…
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($index:tt $field:ident)*] $next_index:tt $next:ident $($rest:tt)*) => {
        tuples!(@ $($index $field)* $next_index $next);
        tuples!([$($index $field)* $next_index $next] $($rest)*);
    };
    (@ $($index:tt $field:ident)*) => {
        impl<$($field: ColumnReader),*> ColumnReader for ($($field,)*) {}

        impl<$($field: UdfType),*> UdfType for ($($field,)*) {
            type At<'a> = ($($field::At<'a>,)*);
            type Reader<'a> = ($($field::Reader<'a>,)*);

            fn shape() -> Shape {
                tuple_shape(vec![$($field::shape()),*])
            }

            #[inline(always)]
            fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
                ($($field::reader(&column.children()[$index]),)*)
            }

            #[inline(always)]
            fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
                ($($field::read(reader.$index, row),)*)
            }

            #[inline(always)]
            fn write(&self, out: &mut Column) -> Result<()> {
                ($(&self.$index,)*).put(out)
            }

            fn heap_size(&self) -> usize {
                0 $(+ self.$index.heap_size())*
            }
        }

        impl<$($field: Ret),*> Ret for ($($field,)*) {
            type Lane = u8;

            fn result_shape() -> Shape {
                tuple_shape(vec![$($field::result_shape()),*])
            }

            #[inline(always)]
            fn put(self, out: &mut Column) -> Result<()> {
                let fields = struct_parts::<{ [$($index),*].len() }>(out)?;
                $(self.$index.put(&mut fields[$index])?;)*
                write_struct(out)
            }
        }
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L 12 M 13 N 14 O 15 P);
