//! The table functions that turn nested values and lists of arguments into rows.

use udfkit::prelude::*;

use crate::coercion::{alike, unify};
use crate::collection::field;

type Columns = Vec<(String, SqlType)>;

fn refusal(wanted: &str, call: &Call) -> Error {
    Error::new(format_args!("takes {wanted}, not {}", call.given_types()[0]))
}

struct Explode;

/// A row for each element of an array, as `col`, or for each entry of a map, as `key` and `value`.
///
/// ```sql
/// SELECT explode(array('a', 'b'));
/// -- a
/// -- b
/// ```
#[udtf]
impl Explode {
    fn columns(call: &Call) -> Result<Columns> {
        match &call.given_types()[0] {
            SqlType::Array(element) => Ok(vec![("col".into(), *element.clone())]),
            SqlType::Map(key, value) => {
                Ok(vec![("key".into(), *key.clone()), ("value".into(), *value.clone())])
            }
            _ => Err(refusal("an array or a map", call)),
        }
    }

    fn process<'a>(array: List<'a, Option<Any<'a>>>) -> impl Iterator<Item = Option<Any<'a>>> {
        array.iter()
    }

    fn process<'a>(
        map: Map<'a, Any<'a>, Option<Any<'a, 1>>>,
    ) -> impl Iterator<Item = (Any<'a>, Option<Any<'a, 1>>)> {
        map.iter()
    }
}

struct Posexplode;

/// A row for each element of an array: its position `pos`, from 0, and the element `val`.
///
/// ```sql
/// SELECT posexplode(array('a', 'b'));
/// -- 0	a
/// -- 1	b
/// ```
#[udtf]
impl Posexplode {
    fn columns(call: &Call) -> Result<Columns> {
        let SqlType::Array(element) = &call.given_types()[0] else {
            return Err(refusal("an array", call));
        };
        Ok(vec![("pos".into(), SqlType::Int), ("val".into(), *element.clone())])
    }

    fn process<'a>(
        array: List<'a, Option<Any<'a>>>,
    ) -> impl Iterator<Item = (i32, Option<Any<'a>>)> {
        (0..).zip(array.iter())
    }
}

struct Inline {
    width: usize,
}

/// A row for each struct in an array, with a column for each field.
///
/// ```sql
/// SELECT inline(array(struct(1, 'a'), struct(2, 'b')));
/// -- 1	a
/// -- 2	b
/// ```
#[udtf]
impl Inline {
    fn columns(call: &Call) -> Result<Columns> {
        fields(call)
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { width: fields(call)?.len() })
    }

    fn process<'a>(
        &self,
        records: List<'a, Option<AnyType<'a>>>,
    ) -> impl Iterator<Item = StructOf<impl Iterator<Item = Option<AnyType<'a>>> + use<'a>>> + use<'a>
    {
        let width = self.width;
        records.iter().map(move |record| StructOf((0..width).map(move |at| field(record?, at))))
    }
}

fn fields(call: &Call) -> Result<Columns> {
    if let SqlType::Array(element) = &call.given_types()[0]
        && let SqlType::Struct(fields) = &**element
    {
        return Ok(fields.clone());
    }
    Err(refusal("an array of structs", call))
}

struct Stack;

/// `stack(n, a, b…)`: the values laid out in `n` rows. NULLs fill the last row.
///
/// ```sql
/// SELECT stack(2, 'a', 1, 'b', 2);
/// -- a	1
/// -- b	2
/// ```
#[udtf]
impl Stack {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        let values = stacked_types(call)?.into_iter().cycle();
        Ok([SqlType::Int].into_iter().chain(values).take(call.len()).collect())
    }

    fn columns(call: &Call) -> Result<Columns> {
        Ok((0..).map(|column| format!("col{column}")).zip(stacked_types(call)?).collect())
    }

    fn process<'a>(
        rows: i32,
        values: Variadic<'a, Option<AnyType<'a>>>,
    ) -> impl Iterator<Item = StructOf<impl Iterator<Item = Option<AnyType<'a>>>>> {
        let width = values.len().div_ceil(rows as usize);
        (0..values.len()).step_by(width).map(move |start| {
            StructOf((start..start + width).map(move |position| values.get(position)?))
        })
    }
}

fn stacked_types(call: &Call) -> Result<Vec<SqlType>> {
    let [SqlType::Int, values @ ..] = call.types() else {
        return Err("takes the number of rows, an int, and then the values".into());
    };
    let rows = usize::try_from(call.constant::<i32>(0)?).ok().filter(|&rows| rows > 0);
    let rows = rows.ok_or("the number of rows must be positive")?;
    let width = values.len().div_ceil(rows);
    if values.len() <= (rows - 1) * width {
        return Err(format!("{} values leave the last of {rows} rows empty", values.len()).into());
    }
    (0..width).map(|column| unify(values[column..].iter().step_by(width), alike)).collect()
}
