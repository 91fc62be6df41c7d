//! Arrays, maps, structs and unions.

mod build;
mod elements;
mod inspect;
mod sets;
mod sort;

use udfkit::prelude::*;

type Array<'a, T> = List<'a, Option<T>>;

/// The first argument's type, which keeps the length of a char or a varchar in it.
fn first_type(call: &Call) -> Result<SqlType> {
    Ok(call.types()[0].clone())
}

/// The position and type of a field of a struct, or of the structs in an array.
pub fn field_named<'a>(ty: &'a SqlType, name: &str) -> Result<(usize, &'a SqlType)> {
    let record = if let SqlType::Array(element) = ty { element } else { ty };
    let SqlType::Struct(fields) = record else {
        return Err(format!("{ty} has no fields, so none named `{name}`").into());
    };
    let position = fields.iter().position(|(field, _)| field.eq_ignore_ascii_case(name));
    let position = position.ok_or_else(|| format!("{record} has no field `{name}`"))?;
    Ok((position, &fields[position].1))
}

/// A field of a struct.
#[inline]
pub fn field(record: AnyType<'_>, position: usize) -> Option<AnyType<'_>> {
    match record.view() {
        View::Struct(fields) => fields.get(position),
        _ => None,
    }
}
