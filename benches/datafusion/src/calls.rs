//! Plans a call as DataFusion would, to run it on batches without the rest of a query.

use std::hint::black_box;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::common::{DFSchema, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{EmitTo, Expr, GroupsAccumulator};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use datafusion::physical_expr::aggregate::AggregateExprBuilder;
use datafusion::physical_expr::{GroupsAccumulatorAdapter, PhysicalExpr};
use datafusion::prelude::SessionContext;

use crate::data::GROUPS;

/// Runs a call over the whole table, and hands over each array of results.
pub type Run<'a> = Box<dyn Fn(&mut dyn FnMut(ArrayRef)) -> Result<()> + 'a>;

pub type Planner = for<'a> fn(&SessionContext, &str, &'a [RecordBatch]) -> Result<Run<'a>>;

fn optimized(ctx: &SessionContext, sql: &str, batch: &RecordBatch) -> Result<(Expr, DFSchema)> {
    let schema = DFSchema::try_from(batch.schema())?;
    let context = SimplifyContext::builder().with_schema(Arc::new(schema.clone())).build();
    let simplifier = ExprSimplifier::new(context);
    let expr = simplifier.coerce(ctx.parse_sql_expr(sql, &schema)?.unalias(), &schema)?;
    Ok((simplifier.simplify(expr)?, schema))
}

fn evaluate(expr: &Arc<dyn PhysicalExpr>, batch: &RecordBatch) -> Result<ArrayRef> {
    expr.evaluate(black_box(batch))?.into_array(batch.num_rows())
}

pub fn scalar<'a>(ctx: &SessionContext, sql: &str, table: &'a [RecordBatch]) -> Result<Run<'a>> {
    let (expr, schema) = optimized(ctx, sql, &table[0])?;
    let expr = ctx.create_physical_expr(expr, &schema)?;
    Ok(Box::new(move |take| {
        table.iter().try_for_each(|batch| evaluate(&expr, batch).map(&mut *take))
    }))
}

/// An aggregate, grouped by `bucket`.
pub fn aggregate<'a>(ctx: &SessionContext, sql: &str, table: &'a [RecordBatch]) -> Result<Run<'a>> {
    let (Expr::AggregateFunction(call), schema) = optimized(ctx, sql, &table[0])? else {
        return plan_err!("{sql} is no aggregate");
    };
    let physical = |argument| ctx.create_physical_expr(argument, &schema);
    let arguments = call.params.args.into_iter().map(physical).collect::<Result<Vec<_>>>()?;
    let builder = AggregateExprBuilder::new(call.func, arguments.clone()).alias(sql);
    let built = builder.schema(table[0].schema()).with_distinct(call.params.distinct).build();
    let call = Arc::new(built?);
    let groups = |batch: &RecordBatch| {
        batch["bucket"].as_primitive::<Int64Type>().values().iter().map(|&g| g as usize).collect()
    };
    let groups: Vec<Vec<usize>> = table.iter().map(groups).collect();
    Ok(Box::new(move |take| {
        let mut states: Box<dyn GroupsAccumulator> = if call.groups_accumulator_supported() {
            call.create_groups_accumulator()?
        } else {
            let call = call.clone();
            Box::new(GroupsAccumulatorAdapter::new(move || call.create_accumulator()))
        };
        for (batch, groups) in table.iter().zip(&groups) {
            let values =
                arguments.iter().map(|e| evaluate(e, batch)).collect::<Result<Vec<_>>>()?;
            states.update_batch(&values, groups, None, GROUPS)?;
            black_box(states.size());
        }
        states.evaluate(EmitTo::All).map(take)
    }))
}

/// The text of each result, after `view`, an expression of the result `r`.
pub fn answers(run: &Run, view: &str, ctx: &SessionContext) -> Result<Vec<String>> {
    let (mut results, mut cells) = (Vec::new(), Vec::new());
    run(&mut |array| results.push(RecordBatch::try_from_iter([("r", array)]).unwrap()))?;
    scalar(ctx, view, &results)?(&mut |array| cells.extend(texts(&array)))?;
    Ok(cells)
}

pub fn texts(array: &ArrayRef) -> Vec<String> {
    let formatter =
        ArrayFormatter::try_new(array, &FormatOptions::new().with_null("NULL")).unwrap();
    (0..array.len()).map(|row| formatter.value(row).to_string()).collect()
}

/// Numbers may differ by rounding.
pub fn check_equal(ours: &[String], theirs: &[String]) -> Result<()> {
    let is_equal =
        |ours: &String, theirs: &String| match (ours.parse::<f64>(), theirs.parse::<f64>()) {
            (Ok(a), Ok(b)) if ours != theirs => (a - b).abs() <= 1e-10 * b.abs().max(1.0),
            _ => ours == theirs,
        };
    if ours.len() != theirs.len() || ours.is_empty() {
        return plan_err!("{} answers against {}", ours.len(), theirs.len());
    }
    match ours.iter().zip(theirs).find(|(ours, theirs)| !is_equal(ours, theirs)) {
        Some((ours, theirs)) => plan_err!("udfkit answers {ours:?} and DataFusion {theirs:?}"),
        None => Ok(()),
    }
}
