//! Hive's rules for the types of arguments and results, where several functions share one.

use udfkit::prelude::*;

/// The arguments' types, each replaced where `convert` gives another.
pub fn converting(
    call: &Call,
    convert: impl Fn(&SqlType) -> Option<SqlType>,
) -> Result<Vec<SqlType>> {
    Ok(call.types().iter().map(|ty| convert(ty).unwrap_or_else(|| ty.clone())).collect())
}

/// The arguments as they are, but for the one at `position`, if the call has it.
pub fn converting_one(call: &Call, position: usize, to: SqlType) -> Result<Vec<SqlType>> {
    let mut types = call.types().to_vec();
    if let Some(ty) = types.get_mut(position) {
        *ty = to;
    }
    Ok(types)
}

/// Asks for each primitive argument as the type that `wanted` gives for its place. Unlike the
/// implicit conversions, this also takes booleans and binaries.
pub fn primitives_as(call: &Call, wanted: impl Fn(usize) -> Option<SqlType>) -> Vec<SqlType> {
    let cast = |(place, ty): (usize, &SqlType)| {
        wanted(place).filter(|_| ty.is_primitive()).unwrap_or_else(|| ty.clone())
    };
    call.types().iter().enumerate().map(cast).collect()
}

pub fn all_as_text(call: &Call) -> Result<Vec<SqlType>> {
    Ok(primitives_as(call, |_| Some(SqlType::String)))
}

pub fn require_primitives(call: &Call) -> Result<Vec<SqlType>> {
    match call.types().iter().find(|ty| !ty.is_primitive()) {
        Some(ty) => Err(Error::new(format!("takes no {ty}, only primitive values"))),
        None => Ok(call.types().to_vec()),
    }
}

/// A bare NULL counts as a double.
pub fn null_as_double(call: &Call) -> Result<Vec<SqlType>> {
    converting(call, |ty| (*ty == SqlType::Void).then_some(SqlType::Double))
}

/// The type of the first argument, a number. A bare NULL stays one.
pub fn same_number(call: &Call) -> Result<SqlType> {
    let is_null = call.given_types()[0] == SqlType::Void;
    Ok(if is_null { SqlType::Void } else { call.types()[0].clone() })
}

/// Void if every argument is a bare NULL, whichever overload those have picked.
pub fn void_for_nulls(call: &Call) -> Result<SqlType> {
    let are_null = call.given_types().iter().all(|ty| *ty == SqlType::Void);
    Ok(if are_null { SqlType::Void } else { call.result_type().clone() })
}

/// A string column `c0`, `c1`… for each argument after the first.
pub fn tuple_columns(call: &Call) -> Result<Vec<(String, SqlType)>> {
    if call.len() < 2 {
        return Err(Error::new("needs the name of at least one part to extract"));
    }
    Ok((0..call.len() - 1).map(|place| (format!("c{place}"), SqlType::String)).collect())
}

/// Combines `types` two at a time, from the left. No types at all give void.
pub fn unify<'a>(
    types: impl IntoIterator<Item = &'a SqlType>,
    combine: fn(&SqlType, &SqlType) -> Option<SqlType>,
) -> Result<SqlType> {
    types.into_iter().try_fold(SqlType::Void, |so_far, ty| {
        combine(&so_far, ty).ok_or_else(|| match so_far {
            SqlType::Void => Error::new(format_args!("does not take {ty}")),
            _ => Error::new(format_args!("{so_far} and {ty} have no common type")),
        })
    })
}

/// The common type, unless it would turn a value into a string. Two chars or varchars take the longer.
pub fn alike(a: &SqlType, b: &SqlType) -> Option<SqlType> {
    let is_spelt = |ty: &SqlType| ty.is_string() || *ty == SqlType::Void;
    match (a, b) {
        (SqlType::Char(a), SqlType::Char(b)) => Some(SqlType::Char(*a.max(b))),
        (SqlType::Varchar(a), SqlType::Varchar(b)) => Some(SqlType::Varchar(*a.max(b))),
        _ => a.common(b).filter(|common| !common.is_string() || (is_spelt(a) && is_spelt(b))),
    }
}

/// The type that a value of `own` takes to be compared with others, whose type with it is `common`.
/// A decimal of 38 digits may lack the value's fraction, and 1.4 would then equal 1.
pub fn compared_as(own: &SqlType, common: &SqlType) -> SqlType {
    match (own.as_decimal(), common) {
        (Some((precision, scale)), SqlType::Decimal(Decimal::MAX_DIGITS, _)) => {
            SqlType::Decimal(precision, scale)
        }
        _ => common.clone(),
    }
}

/// The type in which Hive compares two primitive values.
pub fn comparable(a: &SqlType, b: &SqlType) -> Option<SqlType> {
    use SqlType::{Binary, Boolean, Date, Double, String, Timestamp};
    if !a.is_primitive() || !b.is_primitive() {
        return None;
    }
    alike(a, b).or_else(|| match (a, b) {
        (Binary, _) | (_, Binary) | (Date, Boolean) | (Boolean, Date) => None,
        (time @ (Date | Timestamp), text) | (text, time @ (Date | Timestamp))
            if text.is_string() =>
        {
            Some(time.clone())
        }
        (Date, _) | (_, Date) => Some(String),
        _ => Some(Double),
    })
}

/// The precision and scale of a call's decimal result. Hive gives NULL for what does not fit them.
#[derive(Clone, Copy)]
pub struct DecimalType {
    pub precision: u8,
    pub scale: u8,
}

impl DecimalType {
    pub fn of_result(call: &Call) -> Self {
        let (precision, scale) = call.result_type().as_decimal().unwrap_or_default();
        Self { precision, scale }
    }

    #[inline]
    pub fn fit(self, value: Decimal) -> Option<Decimal> {
        value.fit(self.precision, self.scale)
    }
}
