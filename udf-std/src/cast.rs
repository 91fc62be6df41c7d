//! CAST and its function forms. Each asks for a conversion of its argument, and returns it.

use udfkit::prelude::*;

use crate::coercion::converting_one;
use crate::first_column;

struct Cast;

/// `CAST(x AS type)`: the value as another type, or NULL where that type cannot hold it.
///
/// ```sql
/// SELECT cast('12' AS int), cast('twelve' AS int), cast(12.567 AS decimal(4,1));
/// -- 12	NULL	12.6
/// ```
#[udf]
impl Cast {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        match call.types() {
            [_, name] if name.is_string() => {
                converting_one(call, 0, call.constant::<&str>(1)?.parse()?)
            }
            _ => Err("takes a value and the name of a type".into()),
        }
    }

    fn evaluate<'a>(x: Any<'a>, _type: &str) -> Any<'a> {
        x
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        first_column(batch).cloned()
    }
}

macro_rules! function_forms {
    ($($Type:ident $name:literal: $argument:literal => $answer:literal,)*) => {$(
        struct $Type;

        #[doc = concat!("The same as `CAST(x AS ", $name, ")`.")]
        ///
        /// ```sql
        #[doc = concat!(" SELECT ", $name, "(", $argument, ");")]
        #[doc = concat!(" -- ", $answer)]
        /// ```
        #[udf(name = $name)]
        impl $Type {
            fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
                converting_one(call, 0, $name.parse()?)
            }

            fn evaluate(x: Any) -> Any {
                x
            }

            fn evaluate_batch(batch: &Batch) -> Option<Column> {
                first_column(batch).cloned()
            }
        }
    )*};
}

function_forms! {
    ToBoolean "boolean": "2" => "true",
    ToTinyInt "tinyint": "300" => "44",
    ToSmallInt "smallint": "'300'" => "300",
    ToInt "int": "1.9" => "1",
    ToBigInt "bigint": "'3000000000'" => "3000000000",
    ToFloat "float": "'0.1'" => "0.1",
    ToDouble "double": "3" => "3.0",
    ToText "string": "1e7" => "1.0E7",
    ToBinary "binary": "'abc'" => "abc",
    ToDate "date": "'2020-2-29'" => "2020-02-29",
    ToTimestamp "timestamp": "'2020-02-29'" => "2020-02-29 00:00:00",
}
