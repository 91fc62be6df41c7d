//! The functions that pick or join the elements of an array.

use udfkit::prelude::*;

use super::{Array, first_type};
use crate::coercion::{alike, primitives_as, unify};
use crate::order::Ordered;

fn element_type(call: &Call) -> Result<SqlType> {
    match &call.types()[0] {
        SqlType::Array(element) => Ok(*element.clone()),
        _ => Ok(call.result_type().clone()),
    }
}

/// The greatest element that is not NULL.
///
/// ```sql
/// SELECT array_max(array(1, NULL, 3));
/// -- 3
/// ```
#[udf(T = [i32, i64, f64, Str, Any], return_type = element_type)]
fn array_max<'a, T: Element<'a> + Ordered>(array: Array<'a, T>) -> Option<T> {
    array.iter().flatten().reduce(T::greater)
}

/// The least element that is not NULL.
///
/// ```sql
/// SELECT array_min(array(1, NULL, 3));
/// -- 1
/// ```
#[udf(T = [i32, i64, f64, Str, Any], return_type = element_type)]
fn array_min<'a, T: Element<'a> + Ordered>(array: Array<'a, T>) -> Option<T> {
    array.iter().flatten().reduce(T::lesser)
}

fn array_and_alike_value(call: &Call) -> Result<Vec<SqlType>> {
    let [SqlType::Array(element), value] = call.types() else { return Ok(call.types().to_vec()) };
    let common = unify([element, value], alike)?;
    Ok(vec![SqlType::array(common.clone()), common])
}

/// The array without the elements that equal the value.
///
/// ```sql
/// SELECT array_remove(array(1, 2, NULL, 1), 1);
/// -- [2,null]
/// ```
#[udf(T = [i32, i64, Str, Any], argument_types = array_and_alike_value, return_type = first_type)]
fn array_remove<'a, T: Element<'a> + Ordered>(
    array: Array<'a, T>,
    value: T,
) -> ListOf<impl Iterator<Item = Option<T>>> {
    ListOf(
        array.iter().filter(move |element| !element.is_some_and(|element| element.equals(value))),
    )
}

/// So many elements, from a position that counts from 0. It is empty if the array has too few.
///
/// ```sql
/// SELECT array_slice(array(1, 2, 3, 4), 1, 2), array_slice(array(1, 2), 1, 2);
/// -- [2,3]	[]
/// ```
#[udf(T = [i32, i64, Str, Any], return_type = first_type)]
fn array_slice<'a, T: Element<'a>>(
    array: Array<'a, T>,
    start: i32,
    length: i32,
) -> Result<ListOf<impl Iterator<Item = Option<T>>>> {
    let (Ok(start), Ok(length)) = (usize::try_from(start), usize::try_from(length)) else {
        return Err("the start and the length must not be negative".into());
    };
    let length = if start + length > array.len() { 0 } else { length };
    Ok(ListOf((start..start + length).map(move |place| array.get(place)?)))
}

struct ArrayJoin;

/// The elements as text, with a separator between them. NULL for an empty array.
///
/// NULL elements are left out, unless a third argument gives a text for them.
///
/// ```sql
/// SELECT array_join(array('a', NULL, 'c'), '-'), array_join(array(1, NULL), '-', '?');
/// -- a-c	1-?
/// ```
#[udf]
impl ArrayJoin {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        if call.len() > 3 {
            return Err("takes an array, a separator and at most a text for NULL".into());
        }
        Ok(primitives_as(call, |place| (place > 0).then_some(SqlType::String)))
    }

    fn evaluate<'a>(
        array: Array<'a, Str<'a>>,
        separator: &str,
        for_null: Variadic<'a, Option<Str<'a>>>,
        out: &mut Text,
    ) -> Result<Option<()>> {
        join(array, separator, for_null, out, |text, out| out.push_text(text))
    }

    fn evaluate<'a>(
        array: Array<'a, Any<'a>>,
        separator: &str,
        for_null: Variadic<'a, Option<Str<'a>>>,
        out: &mut Text,
    ) -> Result<Option<()>> {
        join(array, separator, for_null, out, |value, out| match value.view() {
            View::Int(number) => out.push_integer(number),
            View::BigInt(number) => out.push_integer(number),
            View::Decimal(number) => _ = write!(out, "{}", number.normalized()),
            _ => _ = write!(out, "{value}"),
        })
    }
}

#[inline(always)]
fn join<'a, T: Element<'a>>(
    array: Array<'a, T>,
    separator: &str,
    for_null: Variadic<'a, Option<Str<'a>>>,
    out: &mut Text,
    push: impl Fn(T, &mut Text),
) -> Result<Option<()>> {
    let for_null = for_null.get(0).flatten();
    let shown = array.iter().filter(|element| element.is_some() || for_null.is_some());
    for (place, element) in shown.enumerate() {
        out.reserve(separator.len() + for_null.map_or(0, |text| text.len()))?;
        out.push_str(if place == 0 { "" } else { separator });
        match element {
            Some(element) => push(element, out),
            None => out.push_text(for_null.unwrap_or_default()),
        }
    }
    Ok((!array.is_empty()).then_some(()))
}
