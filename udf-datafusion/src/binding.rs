//! Binds a call to the types that DataFusion passes.

use std::sync::{Arc, Mutex};

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use udfkit_core::{Context, Function, Result};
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
    /// The place of each argument that is no constant.
    pub varying: Vec<usize>,
}

impl Binding {
    /// A `bigint` that a literal may have widened is narrowed where nothing else binds.
    pub fn new(request: Request) -> Result<Self> {
        let Request { name, function, context, given, written } = request;
        let argument = |(ty, written): (&DataType, &Written)| {
            Ok(match &written.constant {
                // Before DataFusion has coerced an expression, its type may not yet be its value's.
                Some(constant) => ArrowArgument::Constant(constant.cast_to(ty)?.to_array()?),
                None => ArrowArgument::Column(ty.clone()),
            })
        };
        let arguments = given.iter().zip(written).map(argument).collect::<Result<Vec<_>>>()?;
        let may_narrow = |at: usize| written[at].has_whole_literal;
        let site = CallSite::bind_narrowing(function, &arguments, context, may_narrow)?;
        let varying = (0..arguments.len()).filter(|&at| written[at].constant.is_none()).collect();
        let result = Arc::new(Field::new(name, site.result_layout(), true));
        Ok(Self { given: given.to_vec(), site, result, idle: Mutex::default(), varying })
    }

    /// The arguments that are no constants. `fetch` is asked for them in order.
    pub fn data(&self, fetch: impl FnMut(usize) -> Result<Datum>) -> Result<Vec<Datum>> {
        self.varying.iter().copied().map(fetch).collect()
    }
}
