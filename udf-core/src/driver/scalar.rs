//! The kernel of a scalar function.

use std::any::Any;
use std::sync::Arc;

use super::dense::Dense;
use super::overload::{BoundOverload, Instance};
use crate::column::RowSet;
use crate::error::bail;
use crate::loops::{Op, Task};
use crate::params::{Args, FEW_ROWS, Inputs};
use crate::{Batch, Column, Error, Result, ScalarKernel, contain};

pub(crate) struct ScalarDriver {
    bound: Arc<BoundOverload>,
    inputs: Inputs,
    instance: Instance,
    dense: Dense,
    recovery: Recovery,
}

/// What a kernel needs to go on after a row has failed.
#[derive(Default)]
struct Recovery {
    /// The live rows that are still to run.
    rest: RowSet,
    /// Each failed row and its error, which gets the function's name only if a host asks for it.
    failures: Vec<Failure>,
}

enum Failure {
    OfFunction(usize, Error),
    OfLazyArgument(usize, Error),
}

impl ScalarDriver {
    pub(crate) fn new(bound: Arc<BoundOverload>) -> Self {
        Self {
            instance: Instance::new(),
            inputs: Inputs::new(bound.arguments.clone()),
            dense: Dense::default(),
            recovery: Recovery::default(),
            bound,
        }
    }
}

impl ScalarKernel for ScalarDriver {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        if failed.is_none() && self.inputs.is_ready_for_row(batch) {
            return self.run(batch, 1, 1, out, None);
        }
        self.prepare_and_run(batch, out, failed)
    }

    fn take_failures(&mut self) -> Vec<Error> {
        let failures = self.recovery.failures.drain(..).map(|failure| match failure {
            Failure::OfFunction(row, error) => self.bound.named(error).with_row(row),
            Failure::OfLazyArgument(row, error) => error.with_row(row),
        });
        failures.collect()
    }
}

impl ScalarDriver {
    #[inline(never)]
    fn prepare_and_run(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        self.recovery.failures.clear();
        self.bound.prepare(&mut self.inputs, batch)?;
        self.run(batch, batch.rows, self.inputs.live.count(), out, failed)
    }

    /// The counts are parameters so that the copy for a single row is compiled without their tests.
    #[inline(always)]
    fn run(
        &mut self,
        batch: &Batch<'_>,
        rows: usize,
        called: usize,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let (bound, live) = (&*self.bound, &self.inputs.live);
        bound.start_output(out)?;
        if called == 0 {
            out.spread(live);
            return Ok(());
        }
        let (args, this) = (Args::new(&self.inputs, batch), self.instance.get(bound)?);
        if rows > 1
            && run_at_once(bound, this, &args, live, &mut self.dense, out, failed.is_some())?
        {
            return Ok(());
        }
        let this = if bound.overload.has_receiver { this } else { &mut () };
        if bound.result.has_lanes {
            out.storage.lanes_mut().push_zeros(rows);
        } else if rows > FEW_ROWS {
            out.reserve(rows);
            if bound.result.has_bytes {
                args.offer_buffers(out);
            }
        }
        run_rows(bound, this, &args, live, &mut self.recovery, out, failed)?;
        if bound.result.has_lanes {
            if called < rows {
                out.validity.keep_only(live);
            }
            return Ok(());
        }
        if out.len() != called {
            bail!(Failed: "{}: `out` was replaced instead of written to", bound.call.name());
        }
        if called < rows {
            out.spread(live);
        }
        bound.end_output(out);
        Ok(())
    }
}

/// Tries `evaluate_batch`, then the dense loop, and returns whether one of them filled `out`.
#[inline(never)]
fn run_at_once(
    bound: &BoundOverload,
    this: &mut dyn Any,
    args: &Args<'_>,
    live: &RowSet,
    dense: &mut Dense,
    out: &mut Column,
    lists_failures: bool,
) -> Result<bool> {
    if bound.uses_batch {
        match contain(|| run_batch(bound, this, args, live, out)) {
            Ok(true) => return Ok(true),
            Err(error) if !lists_failures => return Err(bound.named(error)),
            // The row loop runs instead, and finds the rows that fail.
            _ => bound.start_output(out)?,
        }
    }
    if bound.vectorises && live.count() > FEW_ROWS {
        let this = if bound.overload.has_receiver { this } else { &mut () };
        if dense.run(bound.overload.run, this, args, live, out) {
            return Ok(true);
        }
        out.clear();
    }
    Ok(false)
}

/// Runs the live rows one by one. With `failed`, it goes on after each failure.
#[inline(always)]
fn run_rows(
    bound: &BoundOverload,
    this: &mut dyn Any,
    args: &Args<'_>,
    live: &RowSet,
    Recovery { rest, failures }: &mut Recovery,
    out: &mut Column,
    mut failed: Option<&mut Vec<usize>>,
) -> Result<()> {
    let (mut rows, mut row) = (live, 0);
    while let Err(error) = contain(|| {
        (bound.overload.run)(Op(Task::Rows { this, args, rows, out, current: &mut row }))
    }) {
        // A lazy argument's error is the host's own, and goes back to it without our function's name.
        let of_argument = args.take_lazy_failure();
        // A failure before the loop's first row belongs to no row, and would come again.
        let (Some(failed), true) = (&mut failed, rows.contains(row)) else {
            return Err(of_argument
                .map_or_else(|| bound.blame(error, args, row), |error| error.with_row(row)));
        };
        failed.push(row);
        failures.push(match of_argument {
            Some(error) => Failure::OfLazyArgument(row, error),
            None => Failure::OfFunction(row, error),
        });
        if bound.result.has_lanes {
            out.validity.set_null(row);
        } else {
            out.truncate(live.count_before(row));
            out.push_null();
        }
        rest.copy_from(live);
        rest.remove_before(row + 1);
        rows = rest;
    }
    Ok(())
}

/// Runs the author's `evaluate_batch`, unless it declines.
fn run_batch(
    bound: &BoundOverload,
    this: &mut dyn Any,
    args: &Args<'_>,
    live: &RowSet,
    out: &mut Column,
) -> Result<bool> {
    let (rows, columns) = (live.batch_len(), args.column_slice());
    // Given only constants, `evaluate_batch` would return one row for the whole batch.
    let varies = columns.is_empty() || columns.iter().any(|column| column.len() == rows);
    let Some(evaluate_batch) =
        bound.declaration.evaluate_batch.filter(|_| varies && columns.len() == args.len())
    else {
        return Ok(false);
    };
    let Some(result) = evaluate_batch(this, &Batch::new(rows, &columns), &bound.call)? else {
        return Ok(false);
    };
    let (given, wanted) = (result.sql_type(), bound.call.result_type());
    if result.len() != rows || (given != wanted && given.to_arrow() != wanted.to_arrow()) {
        bail!(
            "`evaluate_batch` gave {} rows of {given}, not {rows} rows of {wanted}",
            result.len()
        );
    }
    *out = result;
    out.relabel(wanted);
    if live.count() < rows {
        out.validity.keep_only(live);
    }
    bound.end_output(out);
    Ok(true)
}
