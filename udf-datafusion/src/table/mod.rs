//! Table functions: in FROM, and over the rows of another table.
//!
//! Both are scans of a table that holds the plan of its input. Unlike a plan node of our own, that
//! leaves the session's query planner alone.

mod exec;
mod partition;
mod provider;
mod relation;
mod rewrite;

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::{Column, TableReference, plan_datafusion_err};
use datafusion::config::ConfigOptions;
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder};
use datafusion::prelude::DataFrame;

pub(crate) use self::provider::Expansion;
pub(crate) use self::relation::SqlTables;
pub use self::rewrite::sql;
use crate::placed::PlacedCall;

/// `LATERAL VIEW` for the DataFrame API.
///
/// Each row is repeated beside each row that the table function gives for it. The new columns get
/// the names in `columns`, or the function's own if it is empty.
pub trait LateralView: Sized {
    /// Drops the rows for which the function gives none.
    fn lateral_view(self, function: &str, arguments: Vec<Expr>, columns: &[&str]) -> Result<Self>;

    /// Keeps the rows for which the function gives none, with NULL in the new columns.
    fn lateral_view_outer(
        self,
        function: &str,
        arguments: Vec<Expr>,
        columns: &[&str],
    ) -> Result<Self>;
}

impl LateralView for DataFrame {
    fn lateral_view(self, function: &str, arguments: Vec<Expr>, columns: &[&str]) -> Result<Self> {
        expand_frame(self, function, TableUse::unqualified(arguments, columns, false))
    }

    fn lateral_view_outer(
        self,
        function: &str,
        arguments: Vec<Expr>,
        columns: &[&str],
    ) -> Result<Self> {
        expand_frame(self, function, TableUse::unqualified(arguments, columns, true))
    }
}

fn expand_frame(frame: DataFrame, name: &str, view: TableUse) -> Result<DataFrame> {
    let (state, input) = frame.into_parts();
    let function = required_table_function(&state, &name.to_lowercase())?;
    let plan = function.expand(input, view, state.config_options())?;
    Ok(DataFrame::new(state, plan))
}

/// One use of a table function.
#[derive(Clone, Default)]
struct TableUse {
    arguments: Vec<Expr>,
    /// Which rows of the input the function is given.
    filter: Option<Expr>,
    is_outer: bool,
    alias: Option<TableReference>,
    columns: Vec<String>,
}

impl TableUse {
    fn unqualified(arguments: Vec<Expr>, columns: &[&str], is_outer: bool) -> Self {
        let columns = columns.iter().map(ToString::to_string).collect();
        Self { arguments, is_outer, columns, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TableFunction(pub Arc<PlacedCall>);

pub(crate) fn table_function(state: &SessionState, name: &str) -> Option<TableFunction> {
    let function: &dyn Any = state.table_functions().get(name)?.function().as_ref();
    function.downcast_ref().cloned()
}

fn required_table_function(state: &SessionState, name: &str) -> Result<TableFunction> {
    table_function(state, name)
        .ok_or_else(|| plan_datafusion_err!("no udfkit table function is registered as {name}"))
}

fn one_row() -> Result<LogicalPlan> {
    LogicalPlanBuilder::empty(true).build()
}

impl TableFunction {
    /// The plan of `input`'s columns followed by the function's.
    fn expand(
        &self,
        input: LogicalPlan,
        mut view: TableUse,
        options: &ConfigOptions,
    ) -> Result<LogicalPlan> {
        // DataFusion takes two scans of one name for the same table.
        static SCANS: AtomicU64 = AtomicU64::new(1);
        let name = format!("{}#{}", self.0.named.name, SCANS.fetch_add(1, Ordering::Relaxed));
        let table = TableReference::bare(name);

        let mut expansion = Expansion::new(&self.0, input.clone(), view.clone(), options)?;
        // Where it makes no difference the filter stays outside the scan, as it may hold a `$1`.
        if let Some(filter) = view.filter.take_if(|_| expansion.needs_all_rows) {
            let input = LogicalPlanBuilder::from(input).filter(filter)?.build()?;
            expansion = Expansion::new(&self.0, input, view.clone(), options)?;
        }
        let restore = |column: &Column| {
            let scanned = Expr::Column(Column::new(Some(table.clone()), column.flat_name()));
            scanned.alias_qualified(column.relation.clone(), &column.name)
        };
        let columns: Vec<_> = expansion.columns.iter().map(restore).collect();
        let source = provider_as_source(Arc::new(expansion));
        let plan = LogicalPlanBuilder::scan(table, source, None)?.project(columns)?;
        view.filter.into_iter().try_fold(plan, LogicalPlanBuilder::filter)?.build()
    }
}

impl TableFunctionImpl for TableFunction {
    fn call_with_args(&self, call: TableFunctionArgs) -> Result<Arc<dyn TableProvider>> {
        let view = TableUse { arguments: call.exprs().to_vec(), ..TableUse::default() };
        Ok(Arc::new(Expansion::new(&self.0, one_row()?, view, call.session().config_options())?))
    }
}
