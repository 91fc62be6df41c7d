//! Plans where a query's rows come from.

use std::sync::Arc;

use udfkit_core::{Kind, Result, SqlType};

use super::scope::{NO_ALIASES, Scope};
use super::{Input, Pipeline, Planner, Step, find_table};
use crate::sql::Location;
use crate::sql::ast::{self, Expr, ExprKind, Query};
use crate::table::Table;

impl Planner<'_> {
    /// Plans FROM, the lateral views and WHERE.
    pub(super) fn rows(&self, query: &Query, sees_order: bool) -> Result<(Pipeline, Scope)> {
        let mut scope = Scope::default();
        let mut pipeline = Pipeline::new(Input::Nothing, Vec::new());
        if let Some(ast::Relation { input, alias, at }) = &query.from {
            pipeline = match input {
                ast::FromItem::Table(name) => {
                    self.scan(name, find_table(self.tables, name).cloned(), *at)?
                }
                ast::FromItem::Files(path) => {
                    self.scan(path, Table::infer(path, self.context).map(Arc::new), *at)?
                }
                ast::FromItem::Query(query) => self.query(query, sees_order)?,
                // A program sees the order of its rows, as a user does.
                ast::FromItem::Transform(query, transform) => {
                    self.program(self.query(query, true)?, transform)?
                }
                ast::FromItem::UnionAll(parts) => {
                    let parts = parts.iter().map(|part| self.query(part, sees_order));
                    self.union(parts.collect::<Result<_>>()?, *at)?
                }
            };
            scope.add(alias.as_ref(), pipeline.columns.iter().map(|(name, _)| name));
        }
        for view in &query.lateral_views {
            let first = pipeline.columns.len();
            let call = self.resolve(&view.call, &scope, NO_ALIASES)?;
            self.lateral(&call, view.outer, &view.columns, &mut pipeline)?;
            scope.add(view.alias.as_ref(), pipeline.columns[first..].iter().map(|(name, _)| name));
        }
        if let Some(filter) = &query.filter {
            let predicate =
                self.bind(&self.resolve(filter, &scope, NO_ALIASES)?, &pipeline.columns)?;
            pipeline.push(Step::Filter(self.condition("WHERE", predicate, filter.at)?));
        }
        Ok((pipeline, scope))
    }

    fn scan(&self, name: &str, table: Result<Arc<Table>>, at: Location) -> Result<Pipeline> {
        let table = table.map_err(|error| self.source.blame(at, error))?;
        let (name, columns) = (name.to_owned(), table.columns().to_vec());
        Ok(Pipeline::new(Input::Table { name, table, projection: Vec::new() }, columns))
    }

    fn union(&self, mut parts: Vec<Pipeline>, at: Location) -> Result<Pipeline> {
        let mut columns = parts[0].columns.clone();
        for part in &parts {
            if part.columns.len() != columns.len() {
                let (first, other) = (columns.len(), part.columns.len());
                return self.fail(at, format!("UNION joins {first} columns to {other}"));
            }
            for ((name, ty), (_, other)) in columns.iter_mut().zip(&part.columns) {
                // Unlike CASE, UNION turns nothing into a string, and converts no struct's fields.
                let alike = match (&*ty, other) {
                    (SqlType::Void, _) | (_, SqlType::Void) => true,
                    (SqlType::Struct(_), _) => ty == other,
                    _ => ty.is_string() == other.is_string(),
                };
                match ty.common(other).filter(|_| alike) {
                    Some(common) => *ty = common,
                    None => {
                        return self
                            .fail(at, format!("UNION cannot mix {ty} and {other} in `{name}`"));
                    }
                }
            }
        }
        for part in &mut parts {
            let mut converted = Vec::new();
            for (column, (_, ty)) in columns.iter().enumerate() {
                let value = self.bind(&Expr::leaf(ExprKind::Column(column), at), &part.columns)?;
                converted.push(part.compute(self.convert(value, ty, at)?));
            }
            part.select(converted, columns.iter().map(|(name, _)| name.clone()));
        }
        Ok(Pipeline::new(Input::UnionAll(parts), columns))
    }

    pub(super) fn is_table_function(&self, expr: &Expr) -> bool {
        self.kind_of(expr) == Some(Kind::Table)
    }

    /// Appends the columns of a table function, under `aliases` if there are any.
    pub(super) fn lateral(
        &self,
        call: &Expr,
        outer: bool,
        aliases: &[String],
        pipeline: &mut Pipeline,
    ) -> Result<()> {
        let at = call.at;
        let ExprKind::Call { name, distinct: false } = &call.kind else {
            return self.fail(at, "expected a plain call of a table function");
        };
        let args = self.bind_all(&call.args, &pipeline.columns)?;
        let call = self.call(name, Kind::Table, args, at)?;
        let SqlType::Struct(mut columns) = call.result_type().clone() else {
            return self.fail(at, format!("the table function {name} has no columns"));
        };
        if !aliases.is_empty() && aliases.len() != columns.len() {
            let names: Vec<_> = columns.iter().map(|(name, _)| &**name).collect();
            let (names, given) = (names.join(", "), aliases.len());
            return self
                .fail(at, format!("{name} gives the columns ({names}), but AS names {given}"));
        }
        columns.iter_mut().zip(aliases).for_each(|((name, _), alias)| name.clone_from(alias));
        let beside = pipeline.columns.iter().map(|(_, ty)| ty.to_arrow()).collect();
        pipeline.columns.extend(columns);
        pipeline.push(Step::Lateral { call: Box::new(call), outer, beside });
        Ok(())
    }
}
