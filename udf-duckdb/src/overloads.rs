//! Decides what each function is registered as.
//!
//! DuckDB needs each overload's result type beforehand. Where that is the same for all the signatures
//! of one length, the parameters are ANY, and udfkit chooses and converts by Hive's rules. Otherwise
//! they have the types that tell the signatures apart, and DuckDB chooses.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, TimeUnit};
use udfkit_core::{Error, Form, Function, Kind, Registry, Result, Shape, Signature};
use udfkit_host::{ArrowArgument, CallSite};

use crate::environment::Environment;
use crate::requests::Request;
use crate::types::{canonical, contains, instant, list_of, map_of};

/// How many arguments a variadic parameter takes where DuckDB has none: in an aggregate and a macro.
const MAX_VARIADIC: usize = 32;

/// One name in DuckDB.
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub overloads: Vec<Arc<Overload>>,
}

impl Entry {
    /// A table function is a scalar that gives a list of rows, under macros of its own name.
    pub fn registered_name(&self) -> String {
        if self.kind == Kind::Table { format!("{}_rows", self.name) } else { self.name.clone() }
    }
}

pub struct Overload {
    /// The name that the library has for the function.
    pub name: String,
    pub function: Arc<dyn Function>,
    pub environment: Arc<Environment>,
    /// `None` stands for ANY.
    pub parameters: Vec<Option<DataType>>,
    /// Whether the last parameter may repeat.
    pub is_variadic: bool,
    /// `None` if it depends on the call, which is then refused.
    pub result: Option<DataType>,
    /// A call that fits: the one that the user named, or else one of stand-in types.
    pub example: Vec<ArrowArgument>,
    pub is_requested: bool,
    pub is_volatile: bool,
}

impl Overload {
    /// The error for a call that works only once the user has named it.
    pub fn needs_request(&self, cause: &str) -> Error {
        let call = format!("{}(TYPE, …, constant)", self.name);
        let remedy = self.environment.how_to_request(&call);
        Error::new(format_args!(
            "{}: {cause}, which DuckDB must know beforehand. Name the call's types and constants: {remedy}",
            self.name
        ))
    }
}

pub fn entries(
    functions: &[Arc<dyn Function>],
    requests: Vec<Request>,
    environment: &Arc<Environment>,
) -> Result<Vec<Entry>> {
    let mut library = Registry::default();
    functions.iter().for_each(|function| library.insert(function.clone()));
    let is_renamed =
        |name: &str| requests.iter().any(|it| it.function == name && it.arguments.is_none());
    // By its name in DuckDB: the library's name, whether it has all its overloads, and the named calls.
    let mut plans: BTreeMap<&str, (&str, bool, Vec<&[ArrowArgument]>)> = library
        .names()
        .filter(|name| !is_renamed(name))
        .map(|name| (name, (name, true, Vec::new())))
        .collect();
    for Request { function, name, arguments } in &requests {
        library.get(function)?;
        let (owner, has_all, calls) = plans.entry(name).or_insert((function, false, Vec::new()));
        if owner != function {
            return Err(format!("`{name}` cannot be both `{owner}` and `{function}`").into());
        }
        *has_all |= arguments.is_none();
        calls.extend(arguments.as_deref());
    }
    let entry = |(name, (own_name, has_all, calls)): (&str, (&str, bool, Vec<_>))| {
        let planner = Planner { name: own_name, function: library.get(own_name)?, environment };
        let mut overloads = if has_all { planner.automatic() } else { Vec::new() };
        planner.add_requested(&mut overloads, &calls)?;
        let overloads = overloads.into_iter().map(Arc::new).collect();
        Ok(Entry { name: name.to_owned(), kind: planner.function.info().kind, overloads })
    };
    plans.into_iter().map(entry).collect()
}

struct Planner<'a> {
    name: &'a str,
    function: &'a Arc<dyn Function>,
    environment: &'a Arc<Environment>,
}

impl Planner<'_> {
    fn automatic(&self) -> Vec<Overload> {
        let info = self.function.info();
        let longest = info.signatures.iter().map(|it| it.parameters.len()).max().unwrap_or(0);
        let most = longest + if info.kind == Kind::Scalar { 1 } else { MAX_VARIADIC };
        let mut overloads: Vec<_> = (0..=most).flat_map(|count| self.of_length(count)).collect();
        for overload in &mut overloads {
            overload.is_variadic = info.kind == Kind::Scalar && overload.parameters.len() == most;
        }
        overloads
    }

    fn of_length(&self, count: usize) -> Vec<Overload> {
        let info = self.function.info();
        let signatures = info.signatures.iter().filter(|signature| signature.takes(count));
        let all: Vec<_> = signatures.map(|signature| self.of_signature(signature, count)).collect();
        // An aggregate of no rows shows no types, so only its overload can tell whose result that is.
        let is_aggregate = info.kind == Kind::Aggregate;
        let must_choose = is_aggregate || all.iter().any(|other| other.result != all[0].result);
        let is_typed = |at: usize| {
            // Only DuckDB's own casts know the session's zone there.
            let has_time = |ty: &DataType| contains(ty, |ty| matches!(ty, DataType::Timestamp(..)));
            (must_choose && all.iter().any(|other| other.parameters[at] != all[0].parameters[at]))
                || (is_aggregate && all[0].parameters[at].as_ref().is_some_and(has_time))
        };
        let are_typed: Vec<_> = (0..if all.is_empty() { 0 } else { count }).map(is_typed).collect();
        let mut kept: Vec<Overload> = Vec::new();
        for mut overload in all {
            let parameters = overload.parameters.iter_mut().zip(&are_typed);
            parameters.for_each(|(parameter, &is_typed)| drop(parameter.take_if(|_| !is_typed)));
            match kept.iter_mut().find(|twin| twin.parameters == overload.parameters) {
                Some(twin) => {
                    twin.result.take_if(|result| overload.result.as_ref() != Some(result));
                    twin.is_volatile |= overload.is_volatile;
                }
                None => kept.push(overload),
            }
        }
        kept
    }

    /// Binds calls of two sets of stand-in types, to see whether the result's type depends on them.
    fn of_signature(&self, signature: &Signature, count: usize) -> Overload {
        let shapes = || (0..count).map(|at| &signature.parameter(at).shape);
        let [example, other] = [(DataType::Int64, 0), (DataType::Utf8, 2)].map(|(any, scale)| {
            let stand_in = |form: &Form| {
                Some(if *form == Form::Decimal {
                    DataType::Decimal128(12, scale)
                } else {
                    any.clone()
                })
            };
            shapes()
                .filter_map(|shape| layout(shape, &stand_in))
                .map(ArrowArgument::Column)
                .collect::<Vec<_>>()
        });
        let is_this_one = |site: &CallSite| site.plan().signature.ends_with(&signature.to_string());
        let sites =
            [&example, &other].map(|arguments| self.bind(arguments).ok().filter(is_this_one));
        let results = sites.each_ref().map(|site| canonical(&site.as_ref()?.result_layout()).ok());
        let result = match results {
            [Some(one), Some(another)] => (one == another).then_some(one),
            _ => layout(&signature.result, &|_| None),
        };
        let parameters = shapes().map(|shape| layout(shape, &|_| None)).collect();
        let example = if sites[0].is_none() && sites[1].is_some() { other } else { example };
        self.overload(parameters, result, example, sites.iter().flatten().next())
    }

    fn add_requested(
        &self,
        overloads: &mut Vec<Overload>,
        calls: &[&[ArrowArgument]],
    ) -> Result<()> {
        for &arguments in calls {
            let (site, count) = (self.bind(arguments)?, arguments.len());
            let has_rival = calls.iter().filter(|other| other.len() == count).count() > 1
                || overloads.iter().any(|other| {
                    other.parameters.len() == count && other.parameters.iter().any(Option::is_some)
                });
            // DuckDB would round another decimal to the parameter's scale, and cast a constant that differs.
            let has_decimal = |ty| contains(ty, |ty| matches!(ty, DataType::Decimal128(..)));
            let parameters = arguments.iter().map(|argument| match argument {
                ArrowArgument::Column(ty) if has_rival && !has_decimal(ty) => Some(ty.clone()),
                _ => None,
            });
            let parameters: Vec<_> = parameters.collect();
            if overloads.iter().any(|other| other.is_requested && other.parameters == parameters) {
                let name = self.name;
                return Err(format!("DuckDB cannot tell two of the calls of `{name}` apart: add `AS other_name` to one").into());
            }
            overloads.retain(|other| other.is_variadic || other.parameters != parameters);
            let result = Some(canonical(&site.result_layout())?);
            let overload = self.overload(parameters, result, arguments.to_vec(), Some(&site));
            overloads.push(Overload { is_requested: true, ..overload });
        }
        Ok(())
    }

    fn bind(&self, arguments: &[ArrowArgument]) -> Result<CallSite> {
        let given: Vec<_> = arguments.iter().map(|argument| argument.data_type().clone()).collect();
        CallSite::bind_narrowing(&**self.function, arguments, &self.environment.context(), |_| {
            true
        })?
        .with_microsecond_layout(&given)
    }

    fn overload(
        &self,
        parameters: Vec<Option<DataType>>,
        result: Option<DataType>,
        example: Vec<ArrowArgument>,
        site: Option<&CallSite>,
    ) -> Overload {
        Overload {
            name: self.name.to_owned(),
            function: self.function.clone(),
            environment: self.environment.clone(),
            parameters,
            is_variadic: false,
            result,
            example,
            is_requested: false,
            // DuckDB folds any other call of constants into a plan, which a prepared statement keeps.
            is_volatile: !self.function.info().pure
                || site.is_none_or(|site| site.plan().depends_on_query_start()),
        }
    }
}

/// The one layout of a shape's values. `open` gives one to each part that may have several types.
fn layout(shape: &Shape, open: &dyn Fn(&Form) -> Option<DataType>) -> Option<DataType> {
    let fields = |parts: &mut dyn Iterator<Item = (String, &Shape)>| -> Option<Vec<Field>> {
        parts.map(|(name, part)| Some(Field::new(name, layout(part, open)?, true))).collect()
    };
    Some(match &shape.form {
        Form::Exact(ty) => ty.to_arrow_with(&DataType::Timestamp(TimeUnit::Microsecond, None)),
        Form::Text => DataType::Utf8,
        Form::Instant => instant(TimeUnit::Microsecond),
        Form::Array(element) => list_of(layout(element, open)?),
        Form::Map(entry) => map_of(layout(&entry[0], open)?, layout(&entry[1], open)?),
        Form::Struct(parts) => DataType::Struct(
            fields(&mut parts.iter().map(|(name, part)| (name.clone(), part)))?.into(),
        ),
        form => open(form)?,
    })
}
