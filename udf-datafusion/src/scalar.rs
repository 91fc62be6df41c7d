//! Scalar functions.

use std::sync::{Arc, PoisonError};

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl,
};
use udfkit_host::{ArrowScalar, Datum};

use crate::binding::Binding;
use crate::error::external;
use crate::placed::{PlacedCall, describe_function};
use crate::settings::{self, Query};
use crate::written::Written;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub placed: PlacedCall,
}

impl Scalar {
    /// A call that no planner has visited learns its constants from `values`.
    fn bind<'a>(
        &self,
        fields: &[FieldRef],
        values: impl Iterator<Item = Option<&'a ScalarValue>>,
    ) -> Result<Arc<Binding>> {
        if self.placed.written.is_some() {
            return self.placed.bind(fields);
        }
        self.placed
            .with(Some(values.map(Written::value).collect()), &self.placed.context)
            .bind(fields)
    }
}

impl ScalarUDFImpl for Scalar {
    describe_function!();

    fn with_updated_config(&self, options: &ConfigOptions) -> Option<ScalarUDF> {
        let placed =
            self.placed.with(self.placed.written.clone(), &settings::context(options).into());
        Some(Self { placed }.into())
    }

    /// Where DataFusion knows a query's start but runs no analyzer, as for `range`'s arguments.
    fn simplify(&self, arguments: Vec<Expr>, info: &SimplifyContext) -> Result<ExprSimplifyResult> {
        if !self.placed.is_unsettled() || info.query_execution_start_time().is_none() {
            return Ok(ExprSimplifyResult::Original(arguments));
        }
        let placed =
            self.placed.called_with(&arguments, Some(&Query::starting_now(info.config_options())));
        Ok(ExprSimplifyResult::Simplified(ScalarUDF::from(Self { placed }).call(arguments)))
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs) -> Result<FieldRef> {
        Ok(self.bind(call.arg_fields, call.scalar_arguments.iter().copied())?.result.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let scalars = || {
            call.args.iter().map(|argument| match argument {
                ColumnarValue::Scalar(value) => Some(value),
                ColumnarValue::Array(_) => None,
            })
        };
        let binding = self.bind(&call.arg_fields, scalars())?;
        let is_constant = binding.site.plan().pure
            && call.number_rows > 0
            && scalars().all(|value| value.is_some());
        let rows = if is_constant { 1 } else { call.number_rows };
        let result = evaluate(&binding, &call, rows).map_err(external)?;
        Ok(if is_constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&result, 0)?)
        } else {
            ColumnarValue::Array(result)
        })
    }
}

fn evaluate(
    binding: &Binding,
    call: &ScalarFunctionArgs,
    rows: usize,
) -> udfkit_core::Result<ArrayRef> {
    let data = binding.data(|index| {
        Ok(match &call.args[index] {
            ColumnarValue::Array(array) => Datum::Array(array.clone()),
            ColumnarValue::Scalar(value) => Datum::Constant(value.to_array()?),
        })
    })?;
    with_kernel(binding, |kernel| kernel.evaluate_as(&data, rows, call.return_type()))
}

/// A call does not know its partition, so partitions take turns at one stateful kernel.
fn with_kernel<T>(
    binding: &Binding,
    run: impl FnOnce(&mut ArrowScalar) -> udfkit_core::Result<T>,
) -> udfkit_core::Result<T> {
    let lock = || binding.idle.lock().unwrap_or_else(PoisonError::into_inner);
    let mut idle = lock();
    let kernel = idle.pop();
    let turn = binding.site.plan().stateful.then_some(idle);
    let mut kernel = match kernel {
        Some(kernel) => kernel,
        None => binding.site.scalar()?,
    };
    let result = run(&mut kernel);
    turn.unwrap_or_else(lock).push(kernel);
    result
}
