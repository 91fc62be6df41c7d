//! A result whose type a constant names.

use serde_json::Value as Json;
use udfkit::prelude::*;

struct FromJson(SqlType);

/// Reads JSON as a value of the named type. What is missing, or of another type, is NULL.
///
/// ```sql
/// SELECT from_json('{"tags": ["a", 1], "id": 7}', 'struct<id:int,tags:array<string>,ok:boolean>');
/// -- {"id":7,"tags":["a",null],"ok":null}
/// SELECT from_json('{"x": 1.5}', 'map<string,double>')['x'] * 2;
/// -- 3.0
/// ```
#[udf]
impl FromJson {
    fn return_type(call: &Call) -> Result<SqlType> {
        call.constant::<&str>(1)?.parse()
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.result_type().clone()))
    }

    fn evaluate(&self, json: &str, _type: &str) -> Result<Option<Value>> {
        Ok(convert(&serde_json::from_str(json)?, &self.0))
    }
}

fn convert(json: &Json, ty: &SqlType) -> Option<Value> {
    Some(match ty {
        SqlType::Boolean => json.as_bool()?.into(),
        SqlType::Int => i32::try_from(json.as_i64()?).ok()?.into(),
        SqlType::BigInt => json.as_i64()?.into(),
        SqlType::Double => json.as_f64()?.into(),
        SqlType::Array(item) => {
            Value::Array(json.as_array()?.iter().map(|json| convert(json, item)).collect())
        }
        SqlType::Map(_, value) => {
            let entry = |(key, json): (&String, _)| (key.clone().into(), convert(json, value));
            Value::Map(json.as_object()?.iter().map(entry).collect())
        }
        SqlType::Struct(fields) if json.is_object() => {
            let field = |(name, ty): &(String, _)| (name.clone(), convert(&json[name], ty));
            Value::Struct(fields.iter().map(field).collect())
        }
        SqlType::Struct(_) => return None,
        // For any other type, udfkit refuses the string as it is written.
        _ => json.as_str()?.into(),
    })
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query =
        r#"SELECT from_json('{"id": 7, "tags": ["a"]}', 'struct<id:int,tags:array<string>>')"#;
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
