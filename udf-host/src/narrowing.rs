//! Binds a call for a host whose numbers are wider than Hive's, as where every integer has 64 bits.

use std::cmp::Reverse;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, FieldRef};
use udfkit_core::{Context, Error, ErrorKind, Form, Function, Result, Shape, SqlType};

use crate::{ArrowArgument, CallSite};

impl CallSite {
    /// As [`bind_arrow`](Self::bind_arrow). If no overload takes the arguments as they are, those for
    /// which `may_narrow` is true become the widest integers, or the `float`, that one does take.
    /// The runners then narrow each batch, and an integer that does not fit is an error.
    pub fn bind_narrowing(
        function: &dyn Function,
        arguments: &[ArrowArgument],
        context: &Context,
        may_narrow: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let mut refusal = match Self::bind_arrow(function, arguments, context) {
            Err(refusal) if refusal.kind() != ErrorKind::NeedsConstant => refusal,
            settled => return settled,
        };
        for targets in candidates(function, arguments, &may_narrow) {
            match bind_narrowed(function, arguments, targets, context) {
                Ok(site) => return Ok(site),
                // The types fit, so this says more than that no overload did.
                Err(other) if refusal.kind() == ErrorKind::WrongArguments => {
                    refusal = if other.kind() == refusal.kind() { refusal } else { other };
                }
                Err(_) => {}
            }
        }
        Err(refusal)
    }

    /// As [`bind_narrowing`](Self::bind_narrowing), for a host that has one row of `values` and does not
    /// know which are constants. Those are: the ones for which `is_constant` is true, and as few others
    /// as the function needs. The site's [`arguments`](Self::arguments) say which.
    pub fn bind_values(
        function: &dyn Function,
        values: &[ArrayRef],
        context: &Context,
        is_constant: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let bind = |constants: &[bool]| {
            let arguments =
                values.iter().zip(constants).map(|(value, &is_constant)| match is_constant {
                    true => ArrowArgument::Constant(value.clone()),
                    false => ArrowArgument::Column(value.data_type().clone()),
                });
            Self::bind_narrowing(function, &arguments.collect::<Vec<_>>(), context, |_| true)
        };
        let mut constants: Vec<_> = (0..values.len()).map(&is_constant).collect();
        match bind(&constants) {
            Err(error) if error.kind() == ErrorKind::NeedsConstant => constants.fill(true),
            settled => return settled,
        }
        let mut site = bind(&constants)?;
        // A constant NULL keeps `initialize` from running, and so from asking for the other constants.
        let mut places: Vec<_> = (0..values.len()).filter(|&at| !is_constant(at)).collect();
        places.sort_by_key(|&at| values[at].logical_null_count() == 0);
        for at in places {
            constants[at] = false;
            match bind(&constants) {
                Ok(freer) => site = freer,
                Err(_) => constants[at] = true,
            }
        }
        Ok(site)
    }
}

/// For each argument, the type that it is narrowed to, if any.
pub(crate) type Targets = Arc<[Option<DataType>]>;

/// The ways to narrow the arguments, the mildest first.
fn candidates(
    function: &dyn Function,
    arguments: &[ArrowArgument],
    may_narrow: &dyn Fn(usize) -> bool,
) -> Vec<Targets> {
    let targets = |target: &dyn Fn(usize, &DataType) -> DataType| -> Targets {
        let given = arguments.iter().map(ArrowArgument::data_type).enumerate();
        given.map(|(at, ty)| Some(target(at, ty)).filter(|to| to != ty && may_narrow(at))).collect()
    };
    let signatures = function.info().signatures.iter();
    let mut found: Vec<_> = (signatures.filter(|signature| signature.takes(arguments.len())))
        .map(|signature| targets(&|at, ty| narrowed(ty, Some(&signature.parameter(at).shape))))
        .collect();
    found.sort_by_key(|targets| {
        let types = targets.iter().zip(arguments);
        Reverse(
            types.map(|(to, from)| width(to.as_ref().unwrap_or(from.data_type()))).sum::<usize>(),
        )
    });
    // A hook may want an `int` where the signature takes any type, and mostly does for a late argument.
    found.extend(
        (0..arguments.len()).rev().map(|first| {
            targets(&|at, ty| if at >= first { narrowed(ty, None) } else { ty.clone() })
        }),
    );
    found.retain(|targets| targets.iter().any(Option::is_some));
    found.dedup();
    found
}

fn width(layout: &DataType) -> usize {
    let ty = SqlType::from_arrow(layout).unwrap_or(SqlType::Void);
    ty.leaves().iter().filter_map(|leaf| leaf.to_arrow().primitive_width()).sum()
}

/// `given`, with each number no wider than `shape` takes it. Without a shape, `bigint` becomes `int`.
fn narrowed(given: &DataType, shape: Option<&Shape>) -> DataType {
    use DataType::*;
    let inner = |field: &FieldRef, shape: Option<&Shape>| {
        Arc::new(field.as_ref().clone().with_data_type(narrowed(field.data_type(), shape)))
    };
    let digits = |ty: &SqlType| ty.as_decimal().map(|(precision, _)| precision);
    match (given, shape.map(|shape| &shape.form)) {
        (Int64, None) => Int32,
        (Float64, Some(Form::Exact(SqlType::Float))) => Float32,
        (_, Some(Form::Exact(wanted)))
            if wanted.is_integer()
                && (given.is_integer() || *given == Decimal128(38, 0))
                && SqlType::from_arrow(given).is_ok_and(|ty| digits(&ty) > digits(wanted)) =>
        {
            wanted.to_arrow()
        }
        (Dictionary(keys, values), _) => Dictionary(keys.clone(), narrowed(values, shape).into()),
        (List(item), None) => List(inner(item, None)),
        (List(item), Some(Form::Array(element))) => List(inner(item, Some(element))),
        (LargeList(item), Some(Form::Array(element))) => LargeList(inner(item, Some(element))),
        (FixedSizeList(item, size), Some(Form::Array(element))) => {
            FixedSizeList(inner(item, Some(element)), *size)
        }
        (Map(entries, sorted), None | Some(Form::Map(_))) => Map(inner(entries, shape), *sorted),
        (Struct(fields), None) => Struct(fields.iter().map(|field| inner(field, None)).collect()),
        (Struct(pair), Some(Form::Map(entry))) if pair.len() == 2 => Struct(
            pair.iter().zip(&**entry).map(|(field, part)| inner(field, Some(part))).collect(),
        ),
        (Struct(fields), Some(Form::Struct(wanted))) if wanted.len() == fields.len() => {
            let field = |(at, field): (usize, &FieldRef)| {
                let named = wanted.iter().find(|(name, _)| name.eq_ignore_ascii_case(field.name()));
                inner(field, Some(&named.unwrap_or(&wanted[at]).1))
            };
            Struct(fields.iter().enumerate().map(field).collect())
        }
        _ => given.clone(),
    }
}

fn bind_narrowed(
    function: &dyn Function,
    arguments: &[ArrowArgument],
    targets: Targets,
    context: &Context,
) -> Result<CallSite> {
    let argument = |(at, (given, target)): (usize, (&ArrowArgument, &Option<DataType>))| {
        Ok(match (given, target) {
            (_, None) => given.clone(),
            (ArrowArgument::Column(_), Some(ty)) => ArrowArgument::Column(ty.clone()),
            (ArrowArgument::Constant(value), Some(ty)) => {
                ArrowArgument::Constant(narrow(value, ty, &function.info().name, at)?)
            }
        })
    };
    let arguments = arguments.iter().zip(&*targets).enumerate().map(argument);
    let site = CallSite::bind_arrow(function, &arguments.collect::<Result<Vec<_>>>()?, context)?;
    Ok(CallSite { narrowed: Some(targets), ..site })
}

pub(crate) fn narrow(
    array: &ArrayRef,
    to: &DataType,
    function: &str,
    at: usize,
) -> Result<ArrayRef> {
    // Arrow's own message holds the row's value.
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() }).or_else(
        |_| {
            let (place, ty) = (at + 1, SqlType::from_arrow(to)?);
            let message = format!("argument {place} does not fit the {ty} that the function takes");
            Err(Error::new(message).with_kind(ErrorKind::Failed).context(function))
        },
    )
}
