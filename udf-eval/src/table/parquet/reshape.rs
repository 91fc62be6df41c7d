//! Gives a column of a Parquet file the type that its table declares.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, StructArray, make_array, new_null_array};
use arrow_schema::{DataType, Fields};
use udfkit_core::{Column, Conversion, Error, Result, SqlType};

use crate::table::scan::Request;

pub(super) fn reshape(array: &ArrayRef, ty: &SqlType, request: &Request) -> Result<ArrayRef> {
    let (stored, to) = (SqlType::from_arrow(array.data_type())?, ty.to_arrow());
    let part = |array, ty| reshape(array, ty, request);
    let place = |name: &str| position(array.as_struct().fields(), name);
    let children = match (&stored, ty, &to) {
        _ if stored == *ty => return Ok(Column::from_arrow(array, ty, &request.cx)?.take_arrow()),
        (SqlType::Void, ..) => return Ok(new_null_array(&to, array.len())),
        (SqlType::Array(_), SqlType::Array(item), _) => {
            vec![part(array.as_list::<i32>().values(), item)?]
        }
        (SqlType::Map(..), SqlType::Map(key, value), DataType::Map(entry, _))
            if let DataType::Struct(pair) = entry.data_type() =>
        {
            let parts =
                vec![part(array.as_map().keys(), key)?, part(array.as_map().values(), value)?];
            vec![Arc::new(StructArray::try_new(pair.clone(), parts, None)?) as _]
        }
        // A field that the file lacks is NULL, as long as the two structs share any.
        (SqlType::Struct(_), SqlType::Struct(fields), _)
            if fields.iter().any(|(name, _)| !matches!(place(name), Ok(None))) =>
        {
            let parts = fields.iter().map(|(name, ty)| match place(name)? {
                Some(at) => part(array.as_struct().column(at), ty),
                None => Ok(new_null_array(&ty.to_arrow(), array.len())),
            });
            parts.collect::<Result<_>>()?
        }
        _ => return cast(Column::from_arrow(array, &stored, &request.cx)?, ty, request),
    };
    let children = children.iter().map(|child| child.to_data()).collect();
    Ok(make_array(array.to_data().into_builder().data_type(to).child_data(children).build()?))
}

/// Casts to the declared type, provided that casting back gives the file's values.
fn cast(mut input: Column, ty: &SqlType, request: &Request) -> Result<ArrayRef> {
    let stored = input.sql_type().clone();
    let refuse =
        |what| Error::new(what).with_note(format!("Declare it as the file does: {stored}."));
    let cast = |input: &Column, to: &SqlType| {
        let conversion = Conversion::new(input.sql_type(), to, &request.cx)
            .ok_or_else(|| refuse(format!("{stored} cannot be read as {ty}")))?;
        let mut output = Column::new(to);
        conversion.apply(input, &mut output).map(|()| output)
    };
    let mut output = cast(&input, ty)?;
    if !request.lenient && *input.take_arrow() != *cast(&output, &stored)?.take_arrow() {
        return Err(refuse(format!("a value does not fit {ty}")));
    }
    Ok(output.take_arrow())
}

/// Which of the fields has this name: the one in the same case, or else the only one in another.
pub(super) fn position(fields: &Fields, name: &str) -> Result<Option<usize>> {
    let mut alike =
        (0..fields.len()).filter(|&at| fields[at].name().to_lowercase() == name.to_lowercase());
    match fields.find(name) {
        Some((at, _)) => Ok(Some(at)),
        None if alike.clone().count() > 1 => bail!(InvalidQuery, "two columns are named `{name}`"),
        None => Ok(alike.next()),
    }
}
