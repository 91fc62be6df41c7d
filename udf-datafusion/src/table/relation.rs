//! Plans table functions in SQL: in FROM, and after the `APPLY` that stands for a `LATERAL VIEW`.

use std::collections::HashMap;

use datafusion::common::{TableReference, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use datafusion::logical_expr::planner::{
    PlannedRelation, RelationPlanner, RelationPlannerContext, RelationPlanning,
};
use datafusion::sql::sqlparser::ast::{
    FunctionArg, FunctionArgExpr, Ident, JoinOperator, TableAlias, TableFactor, TableWithJoins,
};

use super::rewrite::{FILTER, lower_case, nest};
use super::{TableFunction, TableUse, one_row};
use crate::planner::narrow_literals;

/// Plans the calls of some table functions, by name.
#[derive(Debug)]
pub(crate) struct SqlTables(pub HashMap<String, TableFunction>);

struct TableCall<'a> {
    function: &'a TableFunction,
    arguments: &'a [FunctionArg],
    alias: Option<&'a TableAlias>,
}

impl SqlTables {
    fn call<'a>(&'a self, relation: &'a TableFactor) -> Option<TableCall<'a>> {
        let (name, arguments, alias) = match relation {
            TableFactor::Table {
                name, args: Some(args), alias, with_ordinality: false, ..
            } => (name, &args.args, alias),
            TableFactor::Function { name, args, alias, with_ordinality: false, .. } => {
                (name, args, alias)
            }
            _ => return None,
        };
        Some(TableCall {
            function: self.0.get(&lower_case(name))?,
            arguments,
            alias: alias.as_ref(),
        })
    }
}

impl TableCall<'_> {
    fn plan(
        &self,
        input: LogicalPlan,
        is_outer: bool,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<LogicalPlan> {
        let (arguments, filter) = match self.arguments {
            [own @ .., FunctionArg::Named { name, arg: FunctionArgExpr::Expr(filter), .. }]
                if name.value == FILTER =>
            {
                (own, Some(context.sql_to_expr(filter.clone(), input.schema())?))
            }
            all => (all, None),
        };
        let argument = |argument: &FunctionArg| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => {
                context.sql_to_expr(expr.clone(), input.schema())
            }
            other => plan_err!("a table function's arguments are expressions, unlike {other}"),
        };
        let mut arguments = arguments.iter().map(argument).collect::<Result<Vec<_>>>()?;
        narrow_literals(&mut arguments);
        let name = |ident: &Ident| context.normalize_ident(ident.clone());
        let columns = self.alias.into_iter().flat_map(|alias| &alias.columns);
        let view = TableUse {
            arguments,
            filter,
            is_outer,
            alias: self.alias.map(|alias| TableReference::bare(name(&alias.name))),
            columns: columns.map(|column| name(&column.name)).collect(),
        };
        self.function.expand(input, view, context.context_provider().options())
    }
}

impl RelationPlanner for SqlTables {
    fn plan_relation(
        &self,
        relation: TableFactor,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<RelationPlanning> {
        let planned =
            |plan, alias| RelationPlanning::Planned(Box::new(PlannedRelation::new(plan, alias)));
        if let Some(call) = self.call(&relation) {
            return Ok(planned(call.plan(one_row()?, false, context)?, None));
        }
        if let TableFactor::NestedJoin { table_with_joins: tables, alias } = &relation
            && let Some((last, joins)) = tables.joins.split_last()
            && let JoinOperator::CrossApply | JoinOperator::OuterApply = last.join_operator
            && let Some(call) = self.call(&last.relation)
        {
            let input = TableWithJoins { relation: tables.relation.clone(), joins: joins.to_vec() };
            let input = context.plan(nest(input))?;
            let is_outer = last.join_operator == JoinOperator::OuterApply;
            return Ok(planned(call.plan(input, is_outer, context)?, alias.clone()));
        }
        Ok(RelationPlanning::Original(Box::new(relation)))
    }
}
