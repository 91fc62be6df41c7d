//! Binds a call site: picks the overload, plans the conversions, and finds the result's type.
//! Nothing else coerces, so every host gives the same answer.

mod call;
mod linked;
mod resolve;
mod shared;
mod site;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub use self::call::Call;
pub(crate) use self::linked::linked_functions;
use self::linked::{Candidate, Linked, row_columns};
use self::resolve::{Failure, Match, resolve};
use self::site::BoundArgument;
pub(crate) use self::site::{Instance, Site};
use crate::column::Tag;
use crate::convert::Conversion;
use crate::cpu::Cpu;
use crate::data::{Form, Shape, Variables};
use crate::driver::{AggregateDriver, ScalarDriver, TableDriver};
use crate::error::bail;
use crate::panic::Guarded;
use crate::params::Parameter;
use crate::types::join;
use crate::{
    Argument, Bound, Column, Context, Error, Kernels, Kind, Plan, Result, SqlType, contain,
};

/// Set to `false`, this setting makes every kernel ignore `evaluate_batch`.
const BATCH_KEY: &str = "udfkit.evaluate_batch";

fn bind(function: &Linked, arguments: &[Argument], context: &Context) -> Result<Bound> {
    let name = &function.info.name;
    let given_types: Vec<SqlType> = arguments.iter().map(|argument| argument.ty.clone()).collect();
    let mut call = Call {
        name: name.clone(),
        types: given_types.clone(),
        given_types,
        constants: arguments.iter().map(|argument| argument.constant.clone()).collect(),
        result_type: SqlType::Void,
        context: Arc::new(context.clone()),
        planning: Some(Arc::default()),
    };
    if let Some(hook) =
        function.candidates.iter().find_map(|candidate| candidate.declaration.argument_types)
    {
        call.types = contain(|| hook(&call)).map_err(|error| error.context(name))?;
        if call.types.len() != arguments.len() {
            return Err(no_overload(function, &call.given_types, &Failure::NoMatch));
        }
    }
    let chosen =
        resolve(function.candidates.iter().map(|candidate| &candidate.description), &call.types)
            .map_err(|failure| no_overload(function, &call.given_types, &failure))?;
    contain(|| bind_overload(function, chosen, arguments, call))
        .map_err(|error| error.context(name))
}

fn no_overload(function: &Linked, given: &[SqlType], failure: &Failure) -> Error {
    let name = &function.info.name;
    let (problem, shown) = match failure {
        Failure::NoMatch => ("No matching", (0..function.candidates.len()).collect()),
        Failure::Ambiguous(tied) => ("Ambiguous", tied.clone()),
    };
    let choices =
        shown.into_iter().map(|index| format!("  {name}{}", function.info.signatures[index]));
    Error::new(format_args!(
        "{problem} method for {name} with ({}). Possible choices:\n{}",
        join(given, ", "),
        join(choices, "\n")
    ))
}

fn bind_overload(
    function: &Linked,
    chosen: Match<'_>,
    given: &[Argument],
    mut call: Call,
) -> Result<Bound> {
    let candidate = &function.candidates[chosen.index];
    let Candidate { declaration, overload, description } = candidate;
    let bind_argument = |(index, argument)| {
        let path = [&call.types[index], &chosen.types[index]];
        bind_argument(argument, description.parameter(index), path, &call.context)
            .map_err(|error| error.context(format_args!("argument {}", index + 1)))
    };
    let arguments = given.iter().enumerate().map(bind_argument).collect::<Result<Vec<_>>>()?;
    call.types = chosen.types;
    call.constants = arguments.iter().map(|argument| argument.constant.clone()).collect();
    call.result_type = result_type(candidate, &chosen.variables, &mut call)?;

    let is_rejected = |argument: &BoundArgument| {
        argument.constant.as_ref().is_some_and(|value| !argument.shape.admits(value, 0))
    };
    let is_never_called =
        arguments.iter().any(|argument| !argument.is_lazy && is_rejected(argument));
    let planned = match (declaration.instance, declaration.aggregate) {
        (Some(make), _) if !is_never_called => try_while_planning(&mut call, make)?,
        (_, Some((states, _))) => try_while_planning(&mut call, |call| {
            Guarded(Some(states())).0.as_mut().map_or(Ok(()), |states| states.grow(1, call))
        })?
        .and(None),
        _ => None,
    };
    call.planning = None;

    let texts: Vec<&str> = given.iter().map(|argument| argument.text.as_str()).collect();
    let is_views = call.context.string_views
        && description.returns_slices
        && call.result_type == SqlType::String;
    let plan = Plan {
        signature: format!("{}{}", call.name, function.info.signatures[chosen.index]),
        parameter_types: call.types.clone(),
        result_type: call.result_type.clone(),
        state_type: declaration
            .aggregate
            .map(|(states, _)| state_type(&states().shape(), &chosen.variables, &call))
            .transpose()?,
        lazy: arguments.iter().map(|argument| argument.is_lazy).collect(),
        sees_null: arguments
            .iter()
            .map(|argument| argument.is_lazy || argument.shape.nullable)
            .collect(),
        pure: candidate.is_pure(),
        stateful: candidate.is_stateful(),
        string_views: is_views && declaration.kind == Kind::Scalar,
        display: declaration.display.map(|display| display(&texts)),
    };
    let site = Arc::new(Site {
        declaration,
        overload: *overload,
        is_never_called,
        vectorises: description.vectorises && plan.pure && Cpu::best().is_wide(),
        returns_lanes: description.returns_lanes,
        uses_batch: declaration.evaluate_batch.is_some()
            && !plan.stateful
            && call.config(BATCH_KEY) != Some("false"),
        result_has_bytes: holds(&plan.result_type, &|ty| ty.is_string() || *ty == SqlType::Binary),
        result_has_length: holds(&plan.result_type, &|ty| {
            matches!(ty, SqlType::Char(_) | SqlType::Varchar(_))
        }),
        result_is_views: plan.string_views,
        planned: Mutex::new(Guarded(planned)),
        arguments,
        call,
    });
    let kernels = match (declaration.aggregate, plan.state_type.clone()) {
        (Some((states, terminate)), Some(state_type)) => Kernels::Aggregate(Arc::new(move || {
            Ok(Box::new(AggregateDriver::new(
                site.clone(),
                states(),
                terminate,
                state_type.clone(),
            )))
        })),
        _ if declaration.kind == Kind::Table => {
            let row_is_struct = row_is_struct(&description.result, &plan.result_type);
            Kernels::Table(Arc::new(move || {
                Ok(Box::new(TableDriver::new(site.clone(), row_is_struct)))
            }))
        }
        _ => Kernels::Scalar(Arc::new(move || Ok(Box::new(ScalarDriver::new(site.clone()))))),
    };
    Ok(Bound { plan, kernels })
}

/// `path` is the type that `argument_types` asked for, then the parameter's.
fn bind_argument(
    given: &Argument,
    parameter: &Parameter,
    path: [&SqlType; 2],
    context: &Context,
) -> Result<BoundArgument> {
    let steps =
        [(&given.ty, path[0]), (path[0], path[1])].into_iter().filter(|(from, to)| from != to);
    let conversions = steps.map(|(from, to)| match Conversion::new(from, to, context) {
        Some(conversion) => Ok((conversion, to.clone())),
        None => bail!("{from} cannot be converted to {to}"),
    });
    let mut argument = BoundArgument {
        shape: parameter.shape.clone(),
        is_lazy: parameter.is_lazy,
        tag: Tag::of(&given.ty),
        conversions: conversions.collect::<Result<_>>()?,
        constant: None,
    };
    if let Some(constant) = &given.constant {
        if constant.len() != 1 || *constant.sql_type() != given.ty {
            bail!("the host must give a constant as one row of {}", given.ty);
        }
        let mut stages: Vec<Column> =
            argument.conversions.iter().map(|(_, ty)| Column::new(ty)).collect();
        // A copy of its own, which keeps no batch alive and has room after it.
        let mut value =
            Column::from_values(path[1], [argument.convert(constant, &mut stages)?.get(0)])?;
        value.freeze();
        argument.constant = Some(value);
    }
    Ok(argument)
}

/// Runs `initialize` to hear its complaints early. If it asks for a shared file, it runs when a row needs it.
fn try_while_planning<T>(
    call: &mut Call,
    initialize: impl FnOnce(&Call) -> Result<T>,
) -> Result<Option<T>> {
    let wants_file = call.planning.insert(Arc::new(AtomicBool::new(false))).clone();
    let made = contain(|| initialize(call));
    if wants_file.load(Ordering::Relaxed) { Ok(None) } else { made.map(Some) }
}

fn result_type(candidate: &Candidate, variables: &Variables, call: &mut Call) -> Result<SqlType> {
    let (declaration, shape) = (candidate.declaration, &candidate.description.result);
    let is_table = declaration.kind == Kind::Table;
    let whole: Shape = if is_table {
        Form::Struct(row_columns(shape, declaration.column_names)).into()
    } else {
        shape.clone()
    };
    let implied = whole.to_type(&|form| open_type(form, variables, &SqlType::Decimal(38, 18)));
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
        let parameter = candidate.description.parameter(index);
        *given == SqlType::Void && !parameter.shape.nullable && !parameter.is_lazy
    };
    let is_void = ty == SqlType::Void && call.given_types.iter().enumerate().any(is_unseen_null);
    if !(shape.accepts(written) || is_void) || (is_table && ty.children().is_empty()) {
        bail!("`{hook}` says {ty}, but the Rust code returns {shape}");
    }
    // Hooks can spell types that Hive does not have, such as decimal(50,0).
    if declaration.columns.is_some() || declaration.return_type.is_some() {
        ty.to_string().parse::<SqlType>()?;
    }
    Ok(ty)
}

/// Whether a table function's row is written as a struct of all the columns, or as the only one.
fn row_is_struct(row: &Shape, columns: &SqlType) -> bool {
    matches!(row.form, Form::Struct(_) | Form::AnyStruct) || columns.children().len() != 1
}

fn state_type(shape: &Shape, variables: &Variables, call: &Call) -> Result<SqlType> {
    // A decimal travels as text: no one decimal type holds them all.
    let leaf = |form: &Form| {
        open_type(form, variables, &SqlType::String).or_else(|| Some(call.result_type.clone()))
    };
    shape
        .to_type(&leaf)
        .ok_or_else(|| Error::new(format_args!("the type of its state, {shape}, is not known")))
}

/// The type that a call gives to a place which a shape leaves open.
fn open_type(form: &Form, variables: &Variables, decimal: &SqlType) -> Option<SqlType> {
    match form {
        Form::Decimal => Some(decimal.clone()),
        Form::Text => Some(SqlType::String),
        // An empty `Variadic<Any>` binds nothing.
        Form::Variable(variable) => {
            Some(variables.bound.get(variable).cloned().unwrap_or(SqlType::Void))
        }
        Form::Free => variables.free.clone(),
        _ => None,
    }
}

fn holds(ty: &SqlType, test: &impl Fn(&SqlType) -> bool) -> bool {
    test(ty) || ty.children().into_iter().any(|child| holds(child, test))
}
