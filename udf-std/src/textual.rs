//! Rules for arguments that the string, date and URL functions share.

use udfkit::prelude::*;

/// Asks for each primitive argument as the type that `wanted` gives for its place. Unlike the
/// implicit conversions, this also takes booleans and binaries.
pub(crate) fn primitives_as(
    call: &Call,
    wanted: impl Fn(usize) -> Option<SqlType>,
) -> Vec<SqlType> {
    let cast = |(place, ty): (usize, &SqlType)| {
        wanted(place).filter(|_| ty.is_primitive()).unwrap_or_else(|| ty.clone())
    };
    call.types().iter().enumerate().map(cast).collect()
}

pub(crate) fn all_as_text(call: &Call) -> Result<Vec<SqlType>> {
    Ok(primitives_as(call, |_| Some(SqlType::String)))
}

pub(crate) fn require_primitives(call: &Call) -> Result<Vec<SqlType>> {
    match call.types().iter().find(|ty| !ty.is_primitive()) {
        Some(ty) => Err(Error::new(format!("takes no {ty}, only primitive values"))),
        None => Ok(call.types().to_vec()),
    }
}

/// A string column `c0`, `c1`… for each argument after the first.
pub(crate) fn tuple_columns(call: &Call) -> Result<Vec<(String, SqlType)>> {
    if call.len() < 2 {
        return Err(Error::new("needs the name of at least one part to extract"));
    }
    Ok((0..call.len() - 1).map(|place| (format!("c{place}"), SqlType::String)).collect())
}
