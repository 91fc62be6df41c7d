//! Plans one SELECT, clause by clause.

use udfkit_core::{Error, Result};

use super::clauses::Clauses;
use super::scope::Scope;
use super::{Pipeline, Planner, Step};
use crate::sql::ast::{Direction, Expr, ExprKind, Query};

/// The most SELECTs in a statement. With WITH, a short one could expand to exponentially many.
const MAX_QUERIES: usize = 1000;

/// Aggregates that do not depend on the order of rows, so a sub-query's groups need no sorting.
const ORDERLESS: [&str; 5] = ["count", "sum", "avg", "min", "max"];

/// The select list. Each item is computed once, when it is first read, as it may be volatile.
struct SelectList {
    exprs: Vec<Expr>,
    columns: Vec<Option<usize>>,
}

impl SelectList {
    /// A select list whose items are the pipeline's columns, already computed.
    fn of(pipeline: &Pipeline) -> Self {
        Self { exprs: Vec::new(), columns: (0..pipeline.columns.len()).map(Some).collect() }
    }
}

impl Planner<'_> {
    /// `sees_order` is whether the order of the rows matters to whatever reads them.
    pub(super) fn query(&self, query: &Query, sees_order: bool) -> Result<Pipeline> {
        self.queries.update(|count| count + 1 + query.lateral_views.len());
        if self.queries.get() > MAX_QUERIES {
            let message = format!("a statement has over {MAX_QUERIES} SELECTs and lateral views");
            return self.fail(query.items[0].expr.at, message);
        }
        let (mut pipeline, clauses) = self.groups(query, sees_order || query.limit.is_some())?;
        let Clauses { items, mut names, expands, keys, having, mut order } = clauses;
        let mut items = SelectList { columns: vec![None; items.len()], exprs: items };
        if let Some(having) = having {
            let at = having.at;
            let having = self.bind_output(having, &mut items, &mut pipeline)?;
            pipeline.push(Step::Filter(self.condition("HAVING", having, at)?));
        }

        // Where it can, LIMIT comes before the select list, and spares it the rows that it drops.
        let volatile = items.exprs.iter().any(|item| item.contains(&|part| self.is_volatile(part)));
        let mut limit = query.limit;
        let early_limit =
            limit.take_if(|_| !(expands || query.distinct || volatile) && order.is_empty());
        if (sees_order || query.limit.is_some()) && query.order_by.is_empty() {
            // Hive's groups come in the order of their keys.
            let keys = (0..keys.len()).map(|column| (column, Direction::default()));
            pipeline.sort(keys.collect(), early_limit);
        }
        pipeline.limit(early_limit);

        if expands {
            let first = pipeline.columns.len();
            self.lateral(&items.exprs[0], false, &query.items[0].aliases, &mut pipeline)?;
            names = pipeline.columns[first..].iter().map(|(name, _)| name.clone()).collect();
            pipeline.select((first..pipeline.columns.len()).collect(), names.clone());
            let mut scope = Scope::default();
            scope.add(None, names.iter());
            (items, order) = (SelectList::of(&pipeline), self.order(query, &names, &scope)?);
        }
        let columns =
            (0..names.len()).map(|item| self.item_column(item, &mut items, &mut pipeline));
        let mut columns: Vec<usize> = columns.collect::<Result<_>>()?;
        if query.distinct {
            order.iter_mut().try_for_each(|(key, _)| self.over_items(key, &items.exprs))?;
            pipeline.select(columns, names.clone());
            (items, columns) = (SelectList::of(&pipeline), (0..names.len()).collect());
            pipeline.push(Step::Distinct(columns.iter().map(|&c| pipeline.key(c)).collect()));
        }

        let mut keys = Vec::new();
        for (key, direction) in order {
            let key = self.bind_output(key, &mut items, &mut pipeline)?;
            keys.push((pipeline.compute(key), direction));
        }
        pipeline.sort(keys, limit);
        pipeline.limit(limit);
        pipeline.select(columns, names);
        Ok(pipeline)
    }

    /// Everything up to GROUP BY, and the clauses that read its result.
    fn groups(&self, query: &Query, sees_order: bool) -> Result<(Pipeline, Clauses)> {
        let has_aggregate = |unless: &[&str]| {
            let outputs = query.items.iter().map(|item| &item.expr).chain(&query.having);
            let counts = |part: &Expr| {
                matches!(&part.kind, ExprKind::Call { name, .. } if !unless.contains(&&**name))
                    && self.is_aggregate(part)
            };
            outputs.chain(query.order_by.iter().map(|(key, _)| key)).any(|e| e.contains(&counts))
        };
        let grouped = !query.group_by.is_empty() || has_aggregate(&[]);
        let sees_order = if grouped {
            has_aggregate(&ORDERLESS)
        } else {
            sees_order && query.order_by.is_empty()
        };
        let (mut pipeline, scope) = self.rows(query, sees_order)?;
        let mut clauses = self.clauses(query, &scope)?;
        if grouped {
            self.group(&mut pipeline, &clauses.keys.clone(), clauses.outputs())?;
        } else if let Some(having) = &clauses.having {
            return self.fail(having.at, "HAVING needs GROUP BY or an aggregate: use WHERE");
        }
        Ok((pipeline, clauses))
    }

    /// Rewrites an ORDER BY key of a SELECT DISTINCT to read only the select list.
    fn over_items(&self, key: &mut Expr, items: &[Expr]) -> Result<()> {
        key.rewrite(&mut |part| match (&part.kind, items.iter().position(|item| item == part)) {
            (ExprKind::Literal(..), _) => Ok(None),
            (_, Some(item)) => Ok(Some(ExprKind::Item(item))),
            (ExprKind::Column(_), None) => {
                self.fail(part.at, "with SELECT DISTINCT, ORDER BY may use only the select list")
            }
            _ => Ok(None),
        })
    }

    /// Binds an expression that may read items of the select list.
    fn bind_output(
        &self,
        mut expr: Expr,
        items: &mut SelectList,
        pipeline: &mut Pipeline,
    ) -> Result<crate::expr::BoundExpr> {
        expr.rewrite(&mut |part| {
            let ExprKind::Item(item) = part.kind else { return Ok::<_, Error>(None) };
            Ok(Some(ExprKind::Column(self.item_column(item, items, pipeline)?)))
        })?;
        self.bind(&expr, &pipeline.columns)
    }

    fn item_column(
        &self,
        item: usize,
        items: &mut SelectList,
        pipeline: &mut Pipeline,
    ) -> Result<usize> {
        if let Some(column) = items.columns[item] {
            return Ok(column);
        }
        let expr = self.bind(&items.exprs[item], &pipeline.columns)?;
        Ok(*items.columns[item].insert(pipeline.compute(expr)))
    }
}
