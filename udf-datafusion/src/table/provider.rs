//! A table function over its input, as a table that DataFusion can scan.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::{DataType, FieldRef, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{Column, internal_err, plan_err};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{
    Expr, LogicalPlan, LogicalPlanBuilder, TableProviderFilterPushDown, TableType,
};
use datafusion::optimizer::AnalyzerRule;
use datafusion::optimizer::analyzer::type_coercion::TypeCoercion;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::prelude::ident;
use udfkit_core::Context;

use super::TableUse;
use super::exec::ExpandExec;
use super::partition::{Expand, Source};
use crate::placed::PlacedCall;
use crate::planner::place_all;
use crate::settings::{self, Query};

#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    placed: Arc<PlacedCall>,
    arguments: Vec<Expr>,
    /// The settings of the query that is about to scan this table.
    query: Option<Arc<Context>>,
    /// The outer columns, named as in `schema`, and then the arguments.
    input: LogicalPlan,
    outer_count: usize,
    is_outer: bool,
    /// Whether the function must see every row, even those that a filter will drop.
    pub needs_all_rows: bool,
    /// The outer columns and then the function's, as the query knows them.
    pub columns: Vec<Column>,
    /// The same columns, each with its qualifier as a part of its name.
    schema: SchemaRef,
}

impl Expansion {
    pub(super) fn new(
        function: &PlacedCall,
        input: LogicalPlan,
        view: TableUse,
        options: &ConfigOptions,
    ) -> Result<Self> {
        let query = Query::starting_now(options);
        let placed = function.called_with(&view.arguments, Some(&query));
        let mut columns = input.schema().columns();
        let outer_count = columns.len();
        let outer = columns.iter().map(|c| Expr::Column(c.clone()).alias(c.flat_name()));
        let is_volatile = |argument: &Expr| {
            place_all(argument.clone(), &query).is_ok_and(|placed| placed.data.is_volatile())
        };
        let has_volatile_argument = view.arguments.iter().any(is_volatile);
        let arguments =
            (1..).zip(view.arguments.clone()).map(|(n, e)| e.alias(format!("argument#{n}")));
        let input = LogicalPlanBuilder::from(input).project(outer.chain(arguments))?.build()?;
        // Coercion settles the types, of a UNION for one, and a table's schema cannot change later.
        let input = TypeCoercion::new().analyze(input, options)?;

        let (outer, arguments) = input.schema().fields().split_at(outer_count);
        let binding = placed.bind(arguments)?;
        let DataType::Struct(given) = binding.result.data_type() else {
            return internal_err!("a table function's result is no struct");
        };
        let mut names = view.columns;
        if names.is_empty() {
            names = given.iter().map(|field| field.name().clone()).collect();
        } else if names.len() != given.len() {
            let (name, count, named) = (&placed.named.name, given.len(), names.len());
            return plan_err!("{name} gives {count} columns, but {named} are named");
        }
        columns.extend(names.into_iter().map(|name| Column::new(view.alias.clone(), name)));
        let field = |(field, column): (&FieldRef, &Column)| {
            field.as_ref().clone().with_name(column.flat_name()).with_nullable(true)
        };
        let fields: Vec<_> = outer.iter().chain(given).zip(&columns).map(field).collect();
        let plan = binding.site.plan();
        Ok(Self {
            needs_all_rows: plan.stateful || !plan.pure || has_volatile_argument,
            schema: Arc::new(Schema::new(fields)),
            is_outer: view.is_outer,
            placed: Arc::new(placed),
            arguments: view.arguments,
            query: None,
            input,
            outer_count,
            columns,
        })
    }

    /// The table for one run of a query. Its input is planned apart, but must see the same start.
    pub fn in_query(&self, query: &Query) -> Self {
        Self { query: Some(query.context.clone()), ..self.clone() }
    }

    fn reads_only_outer(&self, filter: &Expr) -> bool {
        let is_outer = |column: &Column| {
            self.schema.index_of(&column.name).is_ok_and(|index| index < self.outer_count)
        };
        filter.column_refs().into_iter().all(is_outer)
    }
}

fn unqualify(expr: Expr) -> Result<Expr> {
    expr.transform(|expr| match expr {
        Expr::Column(column) => Ok(Transformed::yes(ident(column.name))),
        other => Ok(Transformed::no(other)),
    })
    .data()
}

#[async_trait]
impl TableProvider for Expansion {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::View
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&Expr| {
            if !self.needs_all_rows && !filter.is_volatile() && self.reads_only_outer(filter) {
                TableProviderFilterPushDown::Exact
            } else {
                TableProviderFilterPushDown::Unsupported
            }
        };
        Ok(filters.iter().map(support).collect())
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&[usize]>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let mut state = session.as_any().downcast_ref::<SessionState>().cloned();
        if let (Some(state), Some(query)) = (&mut state, &self.query) {
            settings::edit(state.config_mut().options_mut(), |context| context.clone_from(query));
        }
        let session = state.as_ref().map_or(session, |state| state);
        let query = Query::starting_now(session.config_options());
        let arguments =
            self.arguments.iter().map(|argument| place_all(argument.clone(), &query).data());
        let placed = self.placed.called_with(&arguments.collect::<Result<Vec<_>>>()?, Some(&query));
        let fields = self.input.schema().fields();
        let binding = placed.bind(&fields[self.outer_count..])?;

        // The operator reads the arguments that vary, and then the outer columns in use.
        let mut read: Vec<_> = binding.varying.iter().map(|at| self.outer_count + at).collect();
        let all: Vec<_> = (0..self.columns.len()).collect();
        let projection = projection.unwrap_or(&all);
        let source = |&index: &usize| match index.checked_sub(self.outer_count) {
            Some(index) => Source::Function(index),
            None => {
                read.push(index);
                Source::Carried(read.len() - 1 - binding.varying.len())
            }
        };
        let sources = projection.iter().map(source).collect();

        let mut input = LogicalPlanBuilder::from(self.input.clone());
        if let Some(filter) = conjunction(filters.iter().cloned()) {
            input = input.filter(unqualify(filter)?)?;
        }
        let input = input.project(read.iter().map(|&at| ident(fields[at].name())))?.build()?;
        let schema = Arc::new(self.schema.project(projection)?);
        let expand = Expand { binding, sources, schema, is_outer: self.is_outer };
        Ok(Arc::new(ExpandExec::new(Arc::new(expand), session.create_physical_plan(&input).await?)))
    }
}
