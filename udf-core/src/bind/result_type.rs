//! Finds the type of a call's result.

use super::linked::{Candidate, row_columns};
use super::resolve::Variables;
use crate::error::bail;
use crate::{Call, Form, Kind, Result, Shape, SqlType};

/// Sets the call's result type: the one that a hook gives, or else the one that the Rust type implies.
pub(super) fn find(candidate: &Candidate, variables: &Variables, call: &mut Call) -> Result<()> {
    let (declaration, shape) = (candidate.declaration, &candidate.description.result);
    let is_table = declaration.kind == Kind::Table;
    let whole: Shape = if is_table {
        Form::Struct(row_columns(shape, declaration.column_names)).into()
    } else {
        shape.clone()
    };
    let implied = implied_type(&whole, variables);
    call.result_type = implied.clone().unwrap_or(SqlType::Void);
    let hook = if is_table { "columns" } else { "return_type" };
    let ty = match (declaration.columns, declaration.return_type, implied) {
        (Some(columns), ..) => SqlType::Struct(
            columns(call)?.into_iter().map(|(name, ty)| (name.to_lowercase(), ty)).collect(),
        ),
        (_, Some(return_type), _) => return_type(call)?,
        (.., Some(implied)) => implied,
        _ => bail!(
            "the arguments do not tell the type of its result, {shape}: add `fn {hook}(call: &Call)`"
        ),
    };
    let written = if is_table && !row_is_struct(shape, &ty) { ty.children()[0] } else { &ty };
    // A bare NULL that the function cannot see makes every result NULL, which void can hold.
    let is_unseen_null = |(index, given): (usize, &SqlType)| {
        let parameter = candidate.signature.parameter(index);
        *given == SqlType::Void && !parameter.shape.nullable && !parameter.is_lazy
    };
    let is_void = ty == SqlType::Void && call.given_types().iter().enumerate().any(is_unseen_null);
    if !(shape.accepts(written) || is_void) || (is_table && ty.children().is_empty()) {
        bail!("`{hook}` says {ty}, but the Rust code returns {shape}");
    }
    // Hooks can spell types that Hive does not have, such as decimal(50,0).
    if has_hook(candidate) {
        ty.to_string().parse::<SqlType>()?;
    }
    call.result_type = ty;
    Ok(())
}

/// Whether a table function's row is written as a struct of all the columns, or as the only one.
pub(super) fn row_is_struct(row: &Shape, columns: &SqlType) -> bool {
    matches!(row.form, Form::Struct(_) | Form::AnyStruct) || columns.children().len() != 1
}

fn has_hook(candidate: &Candidate) -> bool {
    candidate.declaration.columns.is_some() || candidate.declaration.return_type.is_some()
}

/// Whether the result's `Value`s were given types that may be another argument's than their own.
pub(super) fn is_guessed(candidate: &Candidate, variables: &Variables) -> bool {
    let types = variables.in_order();
    !has_hook(candidate)
        && count_values(&candidate.description.result) > 0
        && types.iter().any(|ty| *ty != types[0])
}

fn count_values(shape: &Shape) -> usize {
    shape.count(&|form| *form == Form::Free)
}

fn implied_type(shape: &Shape, variables: &Variables) -> Option<SqlType> {
    // As many `Value`s as there are open types take those in order, as in a map of keys to values.
    let open = variables.in_order();
    let is_in_order = open.len() > 1 && count_values(shape) == open.len();
    let mut in_order = open.into_iter();
    shape.to_type(&mut |form| match form {
        Form::Decimal => Some(SqlType::Decimal(38, 18)),
        Form::Text => Some(SqlType::String),
        // An empty `Variadic<Any>` binds nothing.
        Form::Variable(variable) => {
            Some(variables.bound.get(variable).cloned().unwrap_or(SqlType::Void))
        }
        Form::Free if is_in_order => in_order.next().cloned(),
        Form::Free => variables.first().cloned(),
        _ => None,
    })
}
