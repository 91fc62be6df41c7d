//! The functions that look into nested values.

use udfkit::Context;
use udfkit::arrow_array::{Array, BooleanArray, Int32Array};
use udfkit::prelude::*;

use crate::coercion::{alike, compared_as, converting, unify};
use crate::first_column;
use crate::order::equal_rows;

struct Size;

/// The number of elements in an array or a map, or -1 for NULL.
///
/// ```sql
/// SELECT size(array(1, 2)), size(NULL);
/// -- 2	-1
/// ```
#[udf]
impl Size {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        converting(call, |ty| (*ty == SqlType::Void).then(|| SqlType::array(SqlType::Void)))
    }

    fn evaluate(array: Option<List<Option<Any>>>) -> i32 {
        array.map_or(-1, |array| array.len() as i32)
    }

    fn evaluate(map: Option<Map<Any, Option<Any<1>>>>) -> i32 {
        map.map_or(-1, |map| map.len() as i32)
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        let collections = first_column(batch)?;
        let offsets = collections.item_offsets();
        let counts = offsets[1..].iter().zip(offsets).map(|(end, start)| end - start);
        let mut counts: Vec<_> = counts.collect();
        collections.null_rows().for_each(|row| counts[row] = -1);
        Column::from_arrow(&Int32Array::from(counts), &SqlType::Int, &Context::default()).ok()
    }
}

type AnyMap<'a> = Map<'a, Any<'a>, Option<Any<'a, 1>>>;

struct MapKeys;

/// A map's keys, as an array. It is empty for NULL.
///
/// ```sql
/// SELECT map_keys(map('a', 1, 'b', 2));
/// -- ["a","b"]
/// ```
#[udf]
impl MapKeys {
    fn evaluate<'a>(map: Option<AnyMap<'a>>) -> ListOf<impl Iterator<Item = Any<'a>>> {
        ListOf(map.into_iter().flat_map(|map| map.keys()))
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        first_column(batch)?.child_arrays(0).ok()
    }
}

struct MapValues;

/// A map's values, as an array. It is empty for NULL.
///
/// ```sql
/// SELECT map_values(map('a', 1, 'b', 2));
/// -- [1,2]
/// ```
#[udf]
impl MapValues {
    fn evaluate<'a>(map: Option<AnyMap<'a>>) -> ListOf<impl Iterator<Item = Option<Any<'a, 1>>>> {
        ListOf(map.into_iter().flat_map(|map| map.values()))
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        first_column(batch)?.child_arrays(1).ok()
    }
}

fn array_and_element(call: &Call) -> Result<Vec<SqlType>> {
    let [SqlType::Array(element), value] = call.types() else { return Ok(call.types().to_vec()) };
    let common = unify([element, value], alike)?;
    Ok(vec![SqlType::array(compared_as(element, &common)), compared_as(value, &common)])
}

struct ArrayContains;

/// Whether the array has an element equal to the value. False if either is NULL.
///
/// ```sql
/// SELECT array_contains(array(1, 2), 2);
/// -- true
/// ```
#[udf(T = [i32, i64, Decimal, Str, Any], argument_types = array_and_element)]
impl ArrayContains {
    fn evaluate<'a, T: Element<'a> + PartialEq>(
        array: Option<List<'a, Option<T>>>,
        value: Option<T>,
    ) -> bool {
        value.is_some() && array.is_some_and(|array| array.contains(&value))
    }

    /// A constant is compared with all the elements at once.
    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        let (arrays, value) = (first_column(batch)?, &batch.columns[1]);
        let elements = arrays.children().first().filter(|_| value.len() == 1)?;
        let is_equal = equal_rows(elements, value)?;
        let offsets = arrays.item_offsets();
        let mut found = vec![false; batch.rows];
        let mut row = 0;
        for element in is_equal.values().set_indices().filter(|&at| is_equal.is_valid(at)) {
            row += offsets[row + 1..].iter().position(|&end| end as usize > element)?;
            found[row] = !arrays.is_null(row);
        }
        Column::from_arrow(&BooleanArray::from(found), &SqlType::Boolean, &Context::default()).ok()
    }
}

struct ExtractUnion {
    alternatives: u8,
}

/// A union as a struct with the fields `tag_0`, `tag_1` and so on, of which one is set.
///
/// ```sql
/// SELECT extract_union(create_union(0, 7, 'seven'));
/// -- {"tag_0":7,"tag_1":null}
/// ```
#[udf]
impl ExtractUnion {
    fn return_type(call: &Call) -> Result<SqlType> {
        let names = (0..).map(|tag| format!("tag_{tag}"));
        Ok(SqlType::Struct(names.zip(alternatives(call)?.iter().cloned()).collect()))
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { alternatives: alternatives(call)?.len().try_into()? })
    }

    fn evaluate<'a>(
        &self,
        union: AnyType<'a>,
    ) -> StructOf<impl Iterator<Item = Option<AnyType<'a>>> + use<'a>> {
        StructOf((0..self.alternatives).map(move |wanted| match union.view() {
            View::Union(tag, value) if tag == wanted => value,
            _ => None,
        }))
    }
}

fn alternatives(call: &Call) -> Result<&[SqlType]> {
    match &call.types()[0] {
        SqlType::Union(alternatives) => Ok(alternatives),
        other => Err(format!("takes a union, not {other}").into()),
    }
}
