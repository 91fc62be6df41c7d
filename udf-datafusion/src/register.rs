//! Puts a registry's functions into a session.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::common::plan_err;
use datafusion::error::Result;
use datafusion::execution::{FunctionRegistry, SessionState, SessionStateBuilder};
use datafusion::optimizer::AnalyzerRule;
use datafusion::prelude::SessionContext;
use udfkit_core::{Function, Kind, Registry};

use crate::aggregate::Aggregate;
use crate::placed::PlacedCall;
use crate::planner::{HiveSyntax, QueryCalls, SqlCalls, aggregate_call, scalar_call};
use crate::scalar::Scalar;
use crate::settings;
use crate::table::{SqlTables, TableFunction, table_function};

type Named<'a> = (&'a str, &'a Arc<dyn Function>);

/// Makes a registry's functions, but for Hive's built-ins, callable in a session.
///
/// # Errors
/// If one has the name of a function that did not come from udfkit. Nothing is registered then.
pub fn register(ctx: &SessionContext, registry: &Registry) -> Result<()> {
    let functions: Vec<_> = registry.iter().filter(|(_, f)| !f.info().builtin).collect();
    let state = ctx.state_ref();
    let mut state = state.write();
    let names = functions.iter().map(|(name, _)| *name);
    let taken: Vec<_> = names.filter(|name| is_taken(&state, name)).collect();
    if !taken.is_empty() {
        return plan_err!(
            "DataFusion already has a function named {}: give yours another name, \
             or first remove DataFusion's with deregister_udf, deregister_udaf or their like",
            taken.join(", ")
        );
    }
    add(&mut state, &functions)
}

/// Makes a registry's Hive built-ins callable in a session, in place of DataFusion's own functions
/// of the same names. The operators stay DataFusion's.
///
/// It rebuilds the session's state, which forgets prepared statements: call it first.
pub fn register_hive(ctx: &SessionContext, registry: &Registry) -> Result<()> {
    let is_word = |name: &str| name.starts_with(char::is_alphabetic);
    let mut functions: Vec<_> =
        registry.iter().filter(|(name, f)| f.info().builtin && is_word(name)).collect();
    // DataFusion reads `trim(…)` as a call of `btrim`.
    functions.extend(functions.iter().find(|(name, _)| *name == "trim").map(|f| ("btrim", f.1)));
    let state = ctx.state_ref();
    let mut state = state.write();
    add(&mut state, &functions)?;

    let ours = |name| state.udf(name).ok().filter(|function| scalar_call(function).is_some());
    let syntax = HiveSyntax { substr: ours("substr"), map: ours("map"), structure: ours("struct") };
    let mut rebuilt = SessionStateBuilder::from(state.clone());
    rebuilt.expr_planners().get_or_insert_default().insert(0, Arc::new(syntax));
    *state = rebuilt.with_session_id(state.session_id().to_owned()).build();
    Ok(())
}

fn is_taken(state: &SessionState, name: &str) -> bool {
    state.scalar_functions().get(name).is_some_and(|f| scalar_call(f).is_none())
        || state.aggregate_functions().get(name).is_some_and(|f| aggregate_call(f).is_none())
        || state.table_functions().contains_key(name) && table_function(state, name).is_none()
        || state.window_functions().contains_key(name)
        || state.higher_order_functions().contains_key(name)
}

fn add(state: &mut SessionState, functions: &[Named]) -> Result<()> {
    if !state.analyzer().rules.iter().any(|rule| rule.name() == QueryCalls.name()) {
        settings::edit(state.config_mut().options_mut(), |_| ());
        state.add_analyzer_rule(Arc::new(QueryCalls));
        state.register_expr_planner(Arc::new(SqlCalls))?;
    }
    let context = Arc::new(settings::context(state.config_options()));
    let mut tables = HashMap::new();
    for &(name, function) in functions {
        let placed = PlacedCall::registered(name, function, &context);
        match function.info().kind {
            Kind::Scalar => drop(state.register_udf(Arc::new(Scalar { placed }.into()))?),
            Kind::Aggregate => {
                // A scalar function of the same name would hide it.
                if state.udf(name).is_ok_and(|hiding| scalar_call(&hiding).is_some()) {
                    state.deregister_udf(name)?;
                }
                state.register_udaf(Arc::new(Aggregate { placed }.into()))?;
            }
            Kind::Table => {
                let function = TableFunction(Arc::new(placed));
                state.register_udtf(name, Arc::new(function.clone()));
                tables.insert(name.to_owned(), function);
            }
        }
    }
    state.register_relation_planner(Arc::new(SqlTables(tables)))
}
