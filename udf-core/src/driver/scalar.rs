//! The kernel of a scalar function.

use std::any::Any;
use std::sync::Arc;

use super::dense::Dense;
use super::inputs::Inputs;
use super::{Args, FEW_ROWS, Op, Task};
use crate::bind::{Instance, Site};
use crate::column::RowSet;
use crate::error::bail;
use crate::{Batch, Column, Result, ScalarKernel, contain};

pub(crate) struct ScalarDriver {
    inputs: Inputs,
    instance: Instance,
    dense: Dense,
    /// The live rows that are still to run, after a failure.
    rest: RowSet,
}

impl ScalarDriver {
    pub(crate) fn new(site: Arc<Site>) -> Self {
        Self {
            instance: Instance::new(),
            inputs: Inputs::new(site),
            dense: Dense::default(),
            rest: RowSet::default(),
        }
    }
}

impl ScalarKernel for ScalarDriver {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        mut failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        self.inputs.prepare(batch).map_err(|error| self.inputs.site.named(error))?;
        let (site, live) = (&*self.inputs.site, &self.inputs.live);
        site.start_output(out)?;
        let called = live.count();
        if called > 0 {
            let args = Args::new(&self.inputs, batch);
            let this = self.instance.get(site)?;
            if batch.rows > 1 && site.uses_batch {
                match contain(|| run_batch(site, this, &args, batch.rows, live, out)) {
                    Ok(true) => return Ok(()),
                    Err(error) if failed.is_none() => return Err(site.named(error)),
                    // The rows then tell which of them fail.
                    _ => site.start_output(out)?,
                }
            }
            let this = if site.overload.has_receiver { this } else { &mut () };
            if site.vectorises && called > FEW_ROWS {
                if self.dense.run(site.overload.run, this, &args, live, out) {
                    return Ok(());
                }
                out.clear();
            }
            out.reserve(batch.rows);
            if site.result_has_bytes {
                args.lend_buffers(out);
            }
            let mut rows = live;
            while let Err(error) =
                contain(|| (site.overload.run)(Op(Task::Rows { this, args: &args, rows, out })))
            {
                // Results are packed, so their count says which row was running.
                let done = out.len().min(called - 1);
                let row = live.iter().nth(done).expect("there are `called` live rows");
                let error = args.check_lazy().err().unwrap_or(error);
                let Some(failed) = &mut failed else { return Err(args.blame(error, row)) };
                failed.push(row);
                out.truncate(done);
                out.push_null();
                self.rest.copy_from(live);
                self.rest.remove_before(row + 1);
                rows = &self.rest;
            }
            if out.len() != called {
                bail!("{}: `out` was replaced instead of written to", site.call.name());
            }
        }
        if called < batch.rows {
            out.spread(live);
        }
        site.end_output(out);
        Ok(())
    }
}

/// Runs the author's `evaluate_batch`, unless it declines.
fn run_batch(
    site: &Site,
    this: &mut dyn Any,
    args: &Args<'_>,
    rows: usize,
    live: &RowSet,
    out: &mut Column,
) -> Result<bool> {
    let columns: Vec<Column> = args.columns().map(|(column, _)| column.clone()).collect();
    // A batch of nothing but constants would come back as one row.
    let varies = columns.is_empty() || columns.iter().any(|column| column.len() == rows);
    let Some(evaluate_batch) =
        site.declaration.evaluate_batch.filter(|_| varies && columns.len() == args.len())
    else {
        return Ok(false);
    };
    let Some(result) = evaluate_batch(this, &Batch::new(rows, &columns), &site.call)? else {
        return Ok(false);
    };
    let (given, wanted) = (result.sql_type(), site.call.result_type());
    if result.len() != rows || given.to_arrow() != wanted.to_arrow() {
        bail!(
            "`evaluate_batch` gave {} rows of {given}, not {rows} rows of {wanted}",
            result.len()
        );
    }
    *out = result;
    out.relabel(wanted);
    if live.count() < rows {
        out.validity_mut().keep_only(live);
    }
    site.end_output(out);
    Ok(true)
}
