//! Plans GROUP BY and the aggregates.

use udfkit_core::{Kind, Result};

use super::{Pipeline, Planner, Step};
use crate::expr::BoundCall;
use crate::sql::ast::{Expr, ExprKind};

impl Planner<'_> {
    pub(super) fn is_aggregate(&self, expr: &Expr) -> bool {
        self.kind_of(expr) == Some(Kind::Aggregate)
    }

    /// Adds the aggregation, and makes `outputs` read the keys and aggregates that it gives.
    pub(super) fn group<'e>(
        &self,
        pipeline: &mut Pipeline,
        keys: &[Expr],
        outputs: impl Iterator<Item = &'e mut Expr>,
    ) -> Result<()> {
        let mut aggregates: Vec<Expr> = Vec::new();
        for output in outputs {
            output.rewrite(&mut |part| {
                // Constants stay as they are, for the functions that need to know them.
                let varies =
                    |e: &Expr| matches!(e.kind, ExprKind::Column(_)) || self.is_volatile(e);
                if let Some(key) = keys.iter().position(|key| key == part && key.contains(&varies))
                {
                    return Ok(Some(ExprKind::Column(key)));
                }
                if self.is_aggregate(part) {
                    let known = aggregates.iter().position(|aggregate| aggregate == part);
                    let known = known.filter(|_| !part.contains(&|e| self.is_volatile(e)));
                    let index = known.unwrap_or_else(|| {
                        aggregates.push(part.clone());
                        aggregates.len() - 1
                    });
                    return Ok(Some(ExprKind::Column(keys.len() + index)));
                }
                let ExprKind::Column(column) = part.kind else { return Ok(None) };
                let name = &pipeline.columns[column].0;
                self.fail(part.at, format!("`{name}` must be in GROUP BY or inside an aggregate"))
            })?;
        }

        let keys = self.bind_all(keys, &pipeline.columns)?;
        let calls = aggregates.iter().map(|aggregate| self.aggregate(aggregate, pipeline));
        let calls: Vec<BoundCall> = calls.collect::<Result<_>>()?;
        let key_columns = keys.iter().map(|key| (key.text.clone(), key.ty.clone()));
        let results = calls.iter().map(|call| (call.text.clone(), call.result_type().clone()));
        let columns = key_columns.chain(results).collect();
        let keys: Vec<usize> = keys.into_iter().map(|key| pipeline.compute(key)).collect();
        let keys = keys.into_iter().map(|column| pipeline.key(column)).collect();
        pipeline.columns = columns;
        pipeline.push(Step::Aggregate { keys, calls });
        Ok(())
    }

    fn aggregate(&self, expr: &Expr, pipeline: &Pipeline) -> Result<BoundCall> {
        let ExprKind::Call { name, distinct } = &expr.kind else {
            unreachable!("an aggregate is a call")
        };
        let args = self.bind_all(&expr.args, &pipeline.columns)?;
        let mut call = self.call(name, Kind::Aggregate, args, expr.at)?;
        if *distinct {
            call.site = call.site.distinct().map_err(|error| self.source.blame(expr.at, error))?;
            call.text = call.text.replacen('(', "(DISTINCT ", 1);
        }
        Ok(call)
    }

    pub(super) fn is_volatile(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Call { name, .. }
            if self.registry.find(name).is_some_and(|function| function.info().volatile))
    }
}
