//! The functions that make nested values.

use udfkit::prelude::*;

use crate::coercion::unify;

/// The elements' common type, which is string if they are all untyped NULLs.
fn element_type<'a>(types: impl IntoIterator<Item = &'a SqlType>) -> Result<SqlType> {
    let common = unify(types, SqlType::common)?;
    Ok(if common == SqlType::Void { SqlType::String } else { common })
}

struct Array;

/// An array of the arguments, in their common type.
///
/// ```sql
/// SELECT array(1, 2.5, NULL);
/// -- [1,2.5,null]
/// ```
#[udf]
impl Array {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        Ok(vec![element_type(call.types())?; call.len()])
    }

    fn return_type(call: &Call) -> Result<SqlType> {
        Ok(SqlType::array(element_type(call.types())?))
    }

    fn evaluate<'a>(
        elements: Variadic<'a, Option<Any<'a>>>,
    ) -> ListOf<impl Iterator<Item = Option<Any<'a>>>> {
        ListOf(elements.iter())
    }
}

fn entry_types(call: &Call) -> Result<[SqlType; 2]> {
    if !call.len().is_multiple_of(2) {
        return Err("takes keys and values in pairs".into());
    }
    let key = element_type(call.types().iter().step_by(2))?;
    if !key.is_primitive() {
        return Err(format!("a map's key cannot be {key}").into());
    }
    Ok([key, element_type(call.types().iter().skip(1).step_by(2))?])
}

struct NewMap;

/// `map(key, value, …)`: a map of the pairs. Of repeated keys, the last value wins.
///
/// ```sql
/// SELECT map('a', 1, 'b', 2);
/// -- {"a":1,"b":2}
/// ```
#[udf(name = "map")]
impl NewMap {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        Ok(entry_types(call)?.into_iter().cycle().take(call.len()).collect())
    }

    fn return_type(call: &Call) -> Result<SqlType> {
        let [key, value] = entry_types(call)?;
        Ok(SqlType::map(key, value))
    }

    fn evaluate<'a>(
        pairs: Variadic<'a, Option<AnyType<'a>>>,
    ) -> MapOf<impl Iterator<Item = (Option<AnyType<'a>>, Option<AnyType<'a>>)>> {
        MapOf(pairs.iter().step_by(2).zip(pairs.iter().skip(1).step_by(2)))
    }
}

struct NewStruct(SqlType);

/// A struct of the arguments, as the fields `col1`, `col2` and so on.
///
/// ```sql
/// SELECT struct(1, 'a');
/// -- {"col1":1,"col2":"a"}
/// ```
#[udf(name = "struct")]
impl NewStruct {
    fn return_type(call: &Call) -> Result<SqlType> {
        let names = (1..).map(|number| format!("col{number}"));
        Ok(SqlType::Struct(names.zip(call.types().iter().cloned()).collect()))
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.result_type().clone()))
    }

    fn evaluate<'a>(
        fields: Variadic<'a, Option<AnyType<'a>>>,
    ) -> StructOf<impl Iterator<Item = Option<AnyType<'a>>>> {
        StructOf(fields.iter())
    }

    fn evaluate_batch(&self, batch: &Batch) -> Option<Column> {
        Column::of_fields(&self.0, batch.rows, batch.columns)
    }
}

struct NamedStruct(SqlType);

/// `named_struct(name, value, …)`: a struct with these fields. The names are constants.
///
/// ```sql
/// SELECT named_struct('id', 1, 'tag', 'a');
/// -- {"id":1,"tag":"a"}
/// ```
#[udf]
impl NamedStruct {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        let (pairs, []) = call.types().as_chunks() else {
            return Err("takes names and values in pairs".into());
        };
        Ok(pairs.iter().flat_map(|[_, value]| [SqlType::String, value.clone()]).collect())
    }

    fn return_type(call: &Call) -> Result<SqlType> {
        let fields = (0..call.len()).step_by(2).map(|name| {
            Ok((call.constant::<&str>(name)?.to_lowercase(), call.types()[name + 1].clone()))
        });
        Ok(SqlType::Struct(fields.collect::<Result<_>>()?))
    }

    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.result_type().clone()))
    }

    fn evaluate<'a>(
        pairs: Variadic<'a, Option<AnyType<'a>>>,
    ) -> StructOf<impl Iterator<Item = Option<AnyType<'a>>>> {
        StructOf(pairs.iter().skip(1).step_by(2))
    }

    fn evaluate_batch(&self, batch: &Batch) -> Option<Column> {
        Column::of_fields(&self.0, batch.rows, batch.columns.iter().skip(1).step_by(2))
    }
}

fn union_type(call: &Call) -> Result<SqlType> {
    match call.types() {
        [_tag] => Err("takes a tag and at least one alternative".into()),
        types => Ok(SqlType::Union(types[1..].to_vec())),
    }
}

/// `create_union(tag, a, b…)`: a union that holds the alternative at `tag`, from 0.
///
/// ```sql
/// SELECT create_union(1, 7, 'seven');
/// -- {1:"seven"}
/// ```
#[udf(return_type = union_type)]
fn create_union(tag: i32, alternatives: Variadic<Option<AnyType>>) -> Result<Value> {
    let tag = u8::try_from(tag).ok().filter(|&tag| usize::from(tag) < alternatives.len());
    let tag = tag.ok_or("the tag is not the position of an alternative")?;
    let chosen = alternatives.get(tag.into()).flatten();
    Ok(Value::Union(tag, chosen.map(|value| Box::new(value.to_value()))))
}
