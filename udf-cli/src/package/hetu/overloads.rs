//! Chooses the overloads that HetuEngine's loader calls correctly, and says why it would not the rest.

use udfkit_core::{Argument, Context, Form, Function, Kind, Parameter, Shape, Signature, SqlType};

/// The loader has a method for each number of arguments up to this.
pub const MAX_ARGUMENTS: usize = 5;

/// The types of one `evaluate` method.
pub struct Overload {
    pub parameters: Vec<SqlType>,
    pub result: SqlType,
}

/// Why an overload is left out.
type Reason = String;

/// The methods that stand for a signature: one, or for a variadic one, one for each number of arguments.
pub fn of(function: &dyn Function, signature: &Signature) -> Result<Vec<Overload>, Reason> {
    if function.info().kind != Kind::Scalar {
        return Err("the loader knows only scalar functions".into());
    }
    let types = signature.parameters.iter().map(parameter_type).collect::<Result<Vec<_>, _>>()?;
    let fewest = types.len() - usize::from(signature.is_variadic());
    if fewest > MAX_ARGUMENTS {
        return Err(format!("the loader passes at most {MAX_ARGUMENTS} arguments"));
    }
    let most = if signature.is_variadic() { MAX_ARGUMENTS } else { fewest };
    let outcomes = (fewest..=most).map(|count| {
        let parameters = (0..count).map(|index| types[index.min(types.len() - 1)].clone());
        bind(function, signature, parameters.collect())
    });
    let (kept, refused): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
    // A variadic function may refuse some numbers of arguments in every host.
    if kept.is_empty() { refused.into_iter().rev().collect() } else { kept.into_iter().collect() }
}

fn parameter_type(parameter: &Parameter) -> Result<SqlType, Reason> {
    let Parameter { name, shape, .. } = parameter;
    if parameter.is_lazy {
        return Err(format!("`{name}` is lazy, and the loader computes every argument first"));
    }
    match &shape.form {
        Form::Text => Ok(SqlType::String),
        Form::Exact(ty) if is_simple(ty) => Ok(ty.clone()),
        Form::Array(element) if element.form == Form::Exact(SqlType::Double) => {
            Ok(SqlType::array(SqlType::Double))
        }
        Form::Array(_) => Err(format!(
            "the loader keeps the NULL elements only of an array<double>, and `{name}` is {shape}"
        )),
        Form::Variable(_) | Form::Free => {
            Err(format!("`{name}` takes any type, and the loader would cast some values to fit"))
        }
        _ => Err(format!("the loader cannot pass {shape} unchanged, which `{name}` is")),
    }
}

fn bind(
    function: &dyn Function,
    signature: &Signature,
    parameters: Vec<SqlType>,
) -> Result<Overload, Reason> {
    let arguments: Vec<_> = parameters.iter().cloned().map(Argument::column).collect();
    let plan = match function.bind(&arguments, &Context::default()) {
        Ok(bound) => bound.plan,
        Err(error) => {
            let cause = error.to_string();
            let cause = cause.lines().next().unwrap_or_default();
            return Err(format!("the loader gives no constants and no settings ({cause})"));
        }
    };
    if !plan.signature.ends_with(&signature.to_string()) {
        return Err(format!("such a call goes to {}", plan.signature));
    }
    if !plan.pure {
        return Err(
            "it is volatile or keeps state, and the loader takes every function as deterministic"
                .into(),
        );
    }
    let is_untold = |key: &String| ["udfkit.query.start", "hive.local.time.zone"].contains(&&**key);
    if plan.settings_read.iter().flatten().any(is_untold) {
        return Err("the loader tells neither the session's time zone nor the query's start".into());
    }
    let is_skipped = |ty: &SqlType| matches!(ty, SqlType::String | SqlType::Array(_));
    if let Some(index) =
        (0..parameters.len()).find(|&at| plan.sees_null[at] && is_skipped(&parameters[at]))
    {
        let name = &signature.parameter(index).name;
        return Err(format!(
            "it sees NULL in `{name}`, and the loader skips the call for a NULL {}",
            parameters[index]
        ));
    }
    Ok(Overload { parameters, result: result_type(plan.result_type, &signature.result)? })
}

fn result_type(ty: SqlType, shape: &Shape) -> Result<SqlType, Reason> {
    let has_null_elements = !matches!(&shape.form, Form::Array(element) if !element.nullable);
    match &ty {
        SqlType::Varchar(_) => Ok(SqlType::String),
        SqlType::Binary => Ok(ty),
        SqlType::Array(element)
            if !matches!(**element, SqlType::Int | SqlType::BigInt | SqlType::Double) =>
        {
            Err(format!("the loader cuts or drops the elements of a returned {ty}"))
        }
        SqlType::Array(_) if has_null_elements => {
            Err("the loader drops the NULL elements of a returned array".into())
        }
        SqlType::Array(_) => Ok(ty),
        _ if is_simple(&ty) => Ok(ty),
        _ => Err(format!("the loader cannot return {ty} unchanged")),
    }
}

/// Whether the loader both passes and returns every value of the type.
fn is_simple(ty: &SqlType) -> bool {
    use SqlType::{BigInt, Boolean, Double, Float, Int, SmallInt, String, TinyInt};
    matches!(ty, Boolean | TinyInt | SmallInt | Int | BigInt | Float | Double | String)
}
