//! `[]` and `.`.

use udfkit::prelude::*;

use crate::coercion::converting_one;
use crate::collection::{field, field_named};
use crate::first_column;

struct Index;

/// `array[n]` or `map[key]`: the element at `n`, from 0, or the key's value. NULL if there is none.
///
/// ```sql
/// SELECT array('a', 'b')[1], map('a', 1)['z'];
/// -- b	NULL
/// ```
#[udf]
impl Index {
    /// A key of another kind takes the map's type, and not the map the key's.
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        match call.types() {
            [SqlType::Map(key, _), given] if given.is_string() && !key.is_string() => match **key {
                SqlType::Double => converting_one(call, 1, SqlType::Double),
                _ => Err(format!("the map's keys are of type {key}, not {given}").into()),
            },
            types => Ok(types.to_vec()),
        }
    }

    fn evaluate<'a>(array: List<'a, Option<Any<'a>>>, n: i32) -> Option<Any<'a>> {
        array.get(n.try_into().ok()?)?
    }

    fn evaluate<'a>(map: Map<'a, Any<'a>, Option<Any<'a, 1>>>, key: Any<'a>) -> Option<Any<'a, 1>> {
        map.get(key)?
    }
}

struct FieldOf {
    position: usize,
}

/// `struct.name`: a field of a struct, or an array of that field of each struct in an array.
///
/// ```sql
/// SELECT named_struct('a', 1).a, array(struct(1), struct(2)).col1;
/// -- 1	[1,2]
/// ```
#[udf]
impl FieldOf {
    fn return_type(call: &Call) -> Result<SqlType> {
        let (_, field) = field_named(&call.types()[0], call.constant(1)?)?;
        Ok(match call.types()[0] {
            SqlType::Array(_) => SqlType::array(field.clone()),
            _ => field.clone(),
        })
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { position: field_named(&call.types()[0], call.constant(1)?)?.0 })
    }

    fn evaluate<'a>(&self, record: AnyType<'a>, _name: &str) -> Option<AnyType<'a>> {
        field(record, self.position)
    }

    fn evaluate<'a>(
        &self,
        records: List<'a, Option<AnyType<'a>>>,
        _name: &str,
    ) -> ListOf<impl Iterator<Item = Option<AnyType<'a>>> + use<'a>> {
        let position = self.position;
        ListOf(records.iter().map(move |record| field(record?, position)))
    }

    fn evaluate_batch(&self, batch: &Batch) -> Option<Column> {
        let records = first_column(batch)?;
        let is_struct = matches!(records.sql_type(), SqlType::Struct(_));
        is_struct.then(|| records.children()[self.position].clone())
    }
}
