//! Binds a call to the types that DataFusion passes.

use std::sync::{Arc, Mutex};

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use udfkit_core::{Context, Error, Function, Result};
use udfkit_host::{ArrowArgument, ArrowScalar, CallSite, Datum};

use crate::written::Written;

/// A call to bind.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub name: &'a str,
    pub function: &'a dyn Function,
    pub context: &'a Context,
    pub given: &'a [DataType],
    pub written: &'a [Written],
}

pub(crate) struct Binding {
    /// The types that DataFusion passes.
    pub given: Vec<DataType>,
    pub site: CallSite,
    pub result: FieldRef,
    /// A scalar function's kernels, while no thread is using them.
    pub idle: Mutex<Vec<ArrowScalar>>,
    /// The place of each argument that is no constant, and the type to narrow it to, if any.
    pub varying: Vec<(usize, Option<DataType>)>,
}

impl Binding {
    /// A `bigint` that a literal may have widened is taken as an `int` where nothing else binds.
    pub fn new(request: Request) -> Result<Self> {
        Self::attempt(request, false)
            .or_else(|error| Self::attempt(request, true).map_err(|_| error))
    }

    fn attempt(request: Request, narrows: bool) -> Result<Self> {
        let Request { name, function, context, given, written } = request;
        let (mut arguments, mut varying) = (Vec::new(), Vec::new());
        for (at, (ty, written)) in given.iter().zip(written).enumerate() {
            let narrowed = (narrows && written.has_whole_literal).then(|| with_ints(ty));
            arguments.push(if let Some(constant) = &written.constant {
                // Before DataFusion has coerced an expression, its type may not yet be its value's.
                let value = constant.cast_to(ty)?.to_array()?;
                ArrowArgument::Constant(narrow(value, narrowed.as_ref(), name)?)
            } else {
                varying.push((at, narrowed.clone()));
                ArrowArgument::Column(narrowed.unwrap_or_else(|| ty.clone()))
            });
        }
        let site = CallSite::bind_arrow(function, &arguments, context)?;
        let result = Arc::new(Field::new(name, site.result_layout(), true));
        Ok(Self { given: given.to_vec(), site, result, idle: Mutex::default(), varying })
    }

    /// The arguments that are no constants. `fetch` is asked for them in order.
    pub fn data(&self, mut fetch: impl FnMut(usize) -> Result<Datum>) -> Result<Vec<Datum>> {
        let datum = |(at, narrowed): &(usize, Option<DataType>)| {
            let narrow = |array| narrow(array, narrowed.as_ref(), self.result.name());
            Ok(match fetch(*at)? {
                Datum::Array(array) => Datum::Array(narrow(array)?),
                Datum::Constant(value) => Datum::Constant(narrow(value)?),
            })
        };
        self.varying.iter().map(datum).collect()
    }
}

fn with_ints(ty: &DataType) -> DataType {
    let inner = |field: &FieldRef| {
        Arc::new(field.as_ref().clone().with_data_type(with_ints(field.data_type())))
    };
    match ty {
        DataType::Int64 => DataType::Int32,
        DataType::List(item) => DataType::List(inner(item)),
        DataType::Map(entries, sorted) => DataType::Map(inner(entries), *sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        other => other.clone(),
    }
}

fn narrow(array: ArrayRef, to: Option<&DataType>, function: &str) -> Result<ArrayRef> {
    let Some(ty) = to else { return Ok(array) };
    // Arrow's own message holds the row's value.
    cast_with_options(&array, ty, &CastOptions { safe: false, ..CastOptions::default() }).map_err(
        |_| {
            Error::new("a bigint argument does not fit the int that the function takes")
                .context(function)
        },
    )
}
