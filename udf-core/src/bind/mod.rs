//! Binds a call site: picks the overload, plans the conversions, and finds the result's type.

mod linked;
mod origins;
mod resolve;
mod result_type;
mod untyped;

use std::sync::{Arc, Mutex};

use self::linked::{Candidate, Linked, link_all, origin};
use self::resolve::{Failure, Match, Variables, resolve};
use crate::cpu::Cpu;
use crate::declare::Aggregate;
use crate::driver::{
    AggregateDriver, BoundOverload, BoundStates, ResultRules, ScalarDriver, TableDriver,
};
use crate::error::bail;
use crate::panic::{Guarded, contain};
use crate::params::BoundArgument;
use crate::state::StoredForm;
use crate::types::join;
use crate::{Argument, Bound, Call, Column, Context, Conversion, Error, ErrorKind, Function};
use crate::{FunctionInfo, Kernels, Kind, Parameter, Plan, Result, SqlType};

/// Set to `false`, this setting makes every kernel ignore `evaluate_batch`.
const BATCH_KEY: &str = "udfkit.evaluate_batch";

/// Every function that is linked into the program.
pub(crate) fn linked_functions() -> Result<Vec<Arc<dyn Function>>> {
    Ok(link_all()?.into_iter().map(|function| Arc::new(function) as _).collect())
}

impl Function for Linked {
    fn info(&self) -> &FunctionInfo {
        &self.info
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let is_mismatch = |error: &Error| error.kind() == ErrorKind::WrongArguments;
        self.bind_as_typed(arguments, context).or_else(|error| {
            let Some(untyped) =
                is_mismatch(&error).then(|| untyped::arguments(arguments)).flatten()
            else {
                return Err(error);
            };
            let second = self.bind_as_typed(&untyped, context);
            second.map_err(|second| if is_mismatch(&second) { error } else { second })
        })
    }
}

impl Linked {
    fn bind_as_typed(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let mut call = Call::new(&self.info.name, arguments, context);
        let mut hooks =
            self.candidates.iter().map(|candidate| candidate.declaration.argument_types);
        if let Some(hook) = hooks.find_map(|hook| hook) {
            call.types = contain(|| hook(&call)).map_err(|error| refusal(&call, error))?;
            if call.types.len() != arguments.len() {
                return Err(no_overload(self, call.given_types(), &Failure::NoMatch));
            }
        }
        let chosen = resolve(self.info.signatures.iter(), &call.types)
            .map_err(|failure| no_overload(self, call.given_types(), &failure))?;
        let candidate = &self.candidates[chosen.index];
        let (bound, plan, states) =
            contain(|| bind_overload(candidate, chosen, arguments, call.clone()))
                .map_err(|error| refusal(&call, error))?;
        let kernels = kernels(candidate, Arc::new(bound), states);
        Ok(Bound { plan, kernels })
    }
}

/// The error for a call that one of the author's type hooks has refused.
fn refusal(call: &Call, error: Error) -> Error {
    call.hook_failure(error, ErrorKind::WrongArguments).context(call.name())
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
    .with_kind(ErrorKind::WrongArguments)
}

fn bind_overload(
    candidate: &Candidate,
    chosen: Match<'_>,
    given: &[Argument],
    mut call: Call,
) -> Result<(BoundOverload, Plan, Option<BoundStates>)> {
    let Candidate { declaration, overload, description, signature } = candidate;
    let bind_argument = |(index, argument)| {
        let path = [&call.types[index], &chosen.types[index]];
        bind_argument(argument, signature.parameter(index), path, call.context())
            .map_err(|error| error.context(format_args!("argument {}", index + 1)))
    };
    let (arguments, constants): (Vec<_>, _) =
        given.iter().enumerate().map(bind_argument).collect::<Result<_>>()?;
    (call.types, call.constants) = (chosen.types, constants);
    result_type::find(candidate, &chosen.variables, &mut call)?;

    // `initialize` runs now, so that its complaints come early. If it asks for a shared file, it
    // runs again when a row needs it.
    call.take_wish_for_file();
    let planned = match (declaration.instance, declaration.aggregate) {
        (Some(make), _) if !arguments.iter().any(BoundArgument::stops_every_call) => {
            call.initialize(make).map(Some)
        }
        (_, Some((states, _))) => states().grow(1, &call).map(|()| None),
        _ => Ok(None),
    };
    let waits_for_file = call.take_wish_for_file();
    let planned = Guarded(if waits_for_file { None } else { planned? });
    call.is_planning = false;

    let result = result_rules(candidate, &chosen.variables, &call)?;
    let states = declaration.aggregate.map(|parts| bind_states(parts, &chosen.variables, &call));
    let texts: Vec<&str> = given.iter().map(|argument| argument.text.as_str()).collect();
    let plan = Plan {
        signature: format!("{}{signature}", call.name()),
        declared_by: origin(declaration),
        parameter_types: call.types.clone(),
        result_type: call.result_type.clone(),
        origins: origins::origins(signature, call.given_types(), &call.result_type),
        state_type: states.as_ref().map(|states| states.ty.clone()),
        lazy: arguments.iter().map(|argument| argument.is_lazy).collect(),
        sees_null: arguments
            .iter()
            .map(|argument| argument.is_lazy || argument.shape.nullable)
            .collect(),
        pure: candidate.is_pure(),
        stateful: candidate.is_stateful(),
        string_views: result.is_views && declaration.kind == Kind::Scalar,
        display: declaration.display.map(|display| display(&texts)),
        settings_read: (!waits_for_file).then(|| call.settings_read()),
    };
    // `evaluate_batch` has no Rust types that would say which timestamps are instants.
    let has_instants = signature.result.has_instants()
        || arguments.iter().any(|argument| argument.shape.has_instants());
    let bound = BoundOverload {
        declaration,
        overload: *overload,
        vectorises: description.vectorises && plan.pure && Cpu::best().is_wide(),
        uses_batch: declaration.evaluate_batch.is_some()
            && !(plan.stateful || has_instants)
            && call.context().is_on(BATCH_KEY),
        may_keep_results: plan.pure
            && !plan.lazy.contains(&true)
            && call.context().reuses_results(),
        planned: Mutex::new(planned),
        arguments: arguments.into(),
        result,
        call,
    };
    Ok((bound, plan, states))
}

/// `path` is the type that `argument_types` asked for, then the parameter's. A constant is also
/// returned as hooks see it: converted, but still in the session's zone.
fn bind_argument(
    given: &Argument,
    parameter: &Parameter,
    path: [&SqlType; 2],
    context: &Context,
) -> Result<(BoundArgument, Option<Column>)> {
    let steps =
        [(&given.ty, path[0]), (path[0], path[1])].into_iter().filter(|(from, to)| from != to);
    let conversions = steps.map(|(from, to)| match Conversion::new(from, to, context) {
        Some(conversion) => Ok((conversion, to.clone())),
        None => bail!("{from} cannot be converted to {to}"),
    });
    let mut argument = BoundArgument {
        shape: parameter.shape.clone(),
        is_lazy: parameter.is_lazy,
        given: given.ty.clone(),
        conversions: conversions.collect::<Result<_>>()?,
        constant: None,
    };
    if given
        .constant
        .as_ref()
        .is_some_and(|value| value.len() != 1 || *value.sql_type() != given.ty)
    {
        bail!(HostMisuse: "the host must give a constant as one row of {}", given.ty);
    }
    let converted = |argument: &BoundArgument| {
        let convert = |constant| {
            let mut stages: Vec<Column> = argument.stages().collect();
            // A copy of its own, which keeps no batch alive and has room after it.
            let mut value =
                Column::from_values(path[1], [argument.convert(constant, &mut stages)?.get(0)])?;
            value.freeze();
            Ok(value)
        };
        given.constant.as_ref().map(convert).transpose()
    };
    let for_hooks: Result<_> = converted(&argument);
    let for_hooks = for_hooks?;
    argument.constant.clone_from(&for_hooks);
    if parameter.shape.has_instants()
        && let Some(zone) = context.zone_unless_utc()?
    {
        argument
            .conversions
            .push((Conversion::instants(parameter.shape.clone(), zone), path[1].clone()));
        argument.constant = converted(&argument)?;
    }
    Ok((argument, for_hooks))
}

fn result_rules(candidate: &Candidate, variables: &Variables, call: &Call) -> Result<ResultRules> {
    let (description, leaves) = (&candidate.description, call.result_type.leaves());
    let zone =
        if description.result.has_instants() { call.context().zone_unless_utc()? } else { None };
    Ok(ResultRules {
        has_lanes: description.returns_lanes,
        has_bytes: leaves.iter().any(|ty| ty.is_string() || **ty == SqlType::Binary),
        has_length: leaves.iter().any(|ty| matches!(ty, SqlType::Char(_) | SqlType::Varchar(_))),
        is_views: call.context().string_views
            && description.returns_slices
            && call.result_type == SqlType::String,
        refuses_rounding: result_type::is_guessed(candidate, variables),
        instants: zone.map(|zone| (description.result.clone(), zone)),
    })
}

fn bind_states((make, terminate): Aggregate, variables: &Variables, call: &Call) -> BoundStates {
    let layouts = make().layouts();
    let (shape, ty) = (layouts[0].shape(), layouts[0].column_type());
    let stored = StoredForm::new(layouts, variables.first().unwrap_or(&call.result_type).clone());
    BoundStates { make, terminate, shape, ty, stored }
}

fn kernels(
    candidate: &Candidate,
    bound: Arc<BoundOverload>,
    states: Option<BoundStates>,
) -> Kernels {
    if let Some(states) = states.map(Arc::new) {
        return Kernels::Aggregate(Arc::new(move || {
            Ok(Box::new(AggregateDriver::new(bound.clone(), states.clone())))
        }));
    }
    if candidate.declaration.kind == Kind::Scalar {
        return Kernels::Scalar(Arc::new(move || Ok(Box::new(ScalarDriver::new(bound.clone())))));
    }
    let row_is_struct =
        result_type::row_is_struct(&candidate.description.result, bound.call.result_type());
    Kernels::Table(Arc::new(move || Ok(Box::new(TableDriver::new(bound.clone(), row_is_struct)))))
}
