//! Gives each call in a query its own [`PlacedCall`].

use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::config::ConfigOptions;
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::error::Result;
use datafusion::execution::FunctionRegistry;
use datafusion::logical_expr::planner::{
    ExprPlanner, PlannerResult, RawAggregateExpr, RawScalarExpr, RawWindowExpr,
};
use datafusion::logical_expr::{
    AggregateUDF, Expr, LogicalPlan, ScalarUDF, WindowFunctionDefinition, lit,
};
use datafusion::optimizer::AnalyzerRule;
use datafusion::optimizer::analyzer::type_coercion::TypeCoercion;
use datafusion::prelude::SessionContext;

use crate::aggregate::Aggregate;
use crate::placed::PlacedCall;
use crate::scalar::Scalar;
use crate::settings::Query;
use crate::table::Expansion;

/// A call of a registered scalar function or aggregate, for the DataFrame API.
///
/// `ctx.udf(name)?.call(arguments)` works too, but there DataFusion asks for the result's type
/// before it shows an aggregate's constants, or those of a scalar function that are not literals.
pub fn call(ctx: &SessionContext, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
    let mut call = match ctx.udaf(name) {
        Ok(aggregate) => aggregate.call(arguments),
        Err(_) => ctx.udf(name)?.call(arguments),
    };
    place(&mut call, Some(&Query::starting_now(ctx.state().config_options())));
    Ok(call)
}

pub(crate) fn scalar_call(function: &ScalarUDF) -> Option<&PlacedCall> {
    Some(&function.inner().downcast_ref::<Scalar>()?.placed)
}

pub(crate) fn aggregate_call(function: &AggregateUDF) -> Option<&PlacedCall> {
    Some(&function.inner().downcast_ref::<Aggregate>()?.placed)
}

/// Gives `expr` a `PlacedCall` of its own if it calls one of our functions, and says whether it does.
fn place(expr: &mut Expr, query: Option<&Query>) -> bool {
    match expr {
        Expr::ScalarFunction(call) => place_scalar(&mut call.func, &call.args, query),
        Expr::AggregateFunction(call) => {
            place_aggregate(&mut call.func, &mut call.params.args, query)
        }
        Expr::WindowFunction(call) => match &mut call.fun {
            WindowFunctionDefinition::AggregateUDF(function) => {
                place_aggregate(function, &mut call.params.args, query)
            }
            WindowFunctionDefinition::WindowUDF(_) => false,
        },
        _ => false,
    }
}

/// Places each of our calls within `expr` in `query`.
pub(crate) fn place_all(expr: Expr, query: &Query) -> Result<Transformed<Expr>> {
    expr.transform_up(|mut expr| {
        let is_ours = place(&mut expr, Some(query));
        Ok(Transformed::new_transformed(expr, is_ours))
    })
}

fn place_scalar(function: &mut Arc<ScalarUDF>, arguments: &[Expr], query: Option<&Query>) -> bool {
    let Some(placed) = scalar_call(function) else { return false };
    let placed = placed.called_with(arguments, query);
    *function = Arc::new(Scalar { placed }.into());
    true
}

fn place_aggregate(
    function: &mut Arc<AggregateUDF>,
    arguments: &mut Vec<Expr>,
    query: Option<&Query>,
) -> bool {
    let Some(placed) = aggregate_call(function) else { return false };
    let is_nullary = arguments.is_empty() || placed.written.as_ref().is_some_and(Vec::is_empty);
    let mut placed = placed.called_with(if is_nullary { &[] } else { arguments }, query);
    if is_nullary {
        // DataFusion counts rows by the first argument, which the function then does not see.
        *arguments = vec![lit(true)];
    } else if let Some([only]) = placed.written.as_deref_mut() {
        // The optimizer may turn `sum(1)` into a sum of sums, with the same function.
        only.constant = None;
    }
    *function = Arc::new(Aggregate { placed }.into());
    true
}

/// Gives whole literals Hive's type: `int` where they fit.
pub(crate) fn narrow_literals(arguments: &mut [Expr]) {
    for argument in arguments {
        if let Expr::Literal(value, _) = argument
            && let ScalarValue::Int64(Some(whole)) = *value
            && let Ok(whole) = i32::try_from(whole)
        {
            *value = whole.into();
        }
    }
}

/// Places calls as SQL is read, so that their types are known from the start.
#[derive(Debug)]
pub(crate) struct SqlCalls;

impl ExprPlanner for SqlCalls {
    fn plan_scalar(
        &self,
        mut call: RawScalarExpr,
        _: &DFSchema,
    ) -> Result<PlannerResult<RawScalarExpr>> {
        if scalar_call(&call.func).is_some() {
            narrow_literals(&mut call.args);
            place_scalar(&mut call.func, &call.args, None);
        }
        Ok(PlannerResult::Original(call))
    }

    fn plan_aggregate(
        &self,
        mut call: RawAggregateExpr,
    ) -> Result<PlannerResult<RawAggregateExpr>> {
        place_sql_aggregate(&mut call.func, &mut call.args);
        Ok(PlannerResult::Original(call))
    }

    fn plan_window(&self, mut call: RawWindowExpr) -> Result<PlannerResult<RawWindowExpr>> {
        if let WindowFunctionDefinition::AggregateUDF(function) = &mut call.func_def {
            place_sql_aggregate(function, &mut call.args);
        }
        Ok(PlannerResult::Original(call))
    }
}

fn place_sql_aggregate(function: &mut Arc<AggregateUDF>, arguments: &mut Vec<Expr>) {
    if aggregate_call(function).is_some() {
        narrow_literals(arguments);
        place_aggregate(function, arguments, None);
    }
}

/// Sends the calls that DataFusion reads as syntax of its own to Hive's functions.
#[derive(Debug)]
pub(crate) struct HiveSyntax {
    pub substr: Option<Arc<ScalarUDF>>,
    pub map: Option<Arc<ScalarUDF>>,
    pub structure: Option<Arc<ScalarUDF>>,
}

fn plan_as(
    function: Option<&Arc<ScalarUDF>>,
    mut arguments: Vec<Expr>,
) -> Result<PlannerResult<Vec<Expr>>> {
    let Some(function) = function else { return Ok(PlannerResult::Original(arguments)) };
    narrow_literals(&mut arguments);
    let mut call = function.call(arguments);
    place(&mut call, None);
    Ok(PlannerResult::Planned(call))
}

impl ExprPlanner for HiveSyntax {
    fn plan_substring(&self, arguments: Vec<Expr>) -> Result<PlannerResult<Vec<Expr>>> {
        plan_as(self.substr.as_ref(), arguments)
    }

    fn plan_make_map(&self, arguments: Vec<Expr>) -> Result<PlannerResult<Vec<Expr>>> {
        plan_as(self.map.as_ref(), arguments)
    }

    fn plan_struct_literal(
        &self,
        arguments: Vec<Expr>,
        is_named: bool,
    ) -> Result<PlannerResult<Vec<Expr>>> {
        plan_as(self.structure.as_ref().filter(|_| !is_named), arguments)
    }
}

/// Places every call anew for each run of a query: with fresh kernels, and the settings of the moment.
#[derive(Debug)]
pub(crate) struct QueryCalls;

impl AnalyzerRule for QueryCalls {
    fn name(&self) -> &str {
        "udfkit_calls"
    }

    fn analyze(&self, plan: LogicalPlan, options: &ConfigOptions) -> Result<LogicalPlan> {
        let query = Query::starting_now(options);
        let placed = plan.transform_up_with_subqueries(|mut plan| {
            if let LogicalPlan::TableScan(scan) = &mut plan
                && let Ok(table) = source_as_provider(&scan.source)
                && let Some(expansion) = table.downcast_ref::<Expansion>()
            {
                scan.source = provider_as_source(Arc::new(expansion.in_query(&query)));
            }
            plan.map_expressions(|expr| place_all(expr, &query))
        });
        // A constant that has only now been seen may change a result's type.
        match placed {
            Ok(placed) if placed.transformed => TypeCoercion::new().analyze(placed.data, options),
            placed => placed.data(),
        }
    }
}
