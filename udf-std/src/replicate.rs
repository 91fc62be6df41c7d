//! `replicate_rows`.

use udfkit::prelude::*;

use crate::coercion::converting_one;

struct ReplicateRows;

/// `replicate_rows(n, a, b…)`: `n` like rows, which hold `n` and the other values.
///
/// ```sql
/// SELECT replicate_rows(2L, 'a');
/// -- 2	a
/// -- 2	a
/// ```
#[udtf]
impl ReplicateRows {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        match call.types() {
            [count, _, ..] if count.is_integer() => converting_one(call, 0, SqlType::BigInt),
            _ => Err("takes the number of rows, an integer, and then at least one value".into()),
        }
    }

    fn columns(call: &Call) -> Result<Vec<(String, SqlType)>> {
        Ok((0..).map(|place| format!("col{place}")).zip(call.types().iter().cloned()).collect())
    }

    fn process<'a>(
        values: Variadic<'a, Option<AnyType<'a>>>,
    ) -> impl Iterator<Item = StructOf<impl Iterator<Item = Option<AnyType<'a>>>>> {
        let rows = match values.get(0).flatten().map(Any::view) {
            Some(View::BigInt(rows)) => rows,
            _ => 0,
        };
        (0..rows).map(move |_| StructOf(values.iter()))
    }
}
