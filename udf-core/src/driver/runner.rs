//! Runs a scalar function's loops over some rows of one batch.

use std::any::Any;

use super::dense::Dense;
use super::overload::BoundOverload;
use crate::activity::FastPath;
use crate::column::RowSet;
use crate::error::bail;
use crate::loops::{Op, Task};
use crate::params::{Args, FEW_ROWS};
use crate::{Batch, Column, Error, Result, contain};

pub(super) struct Runner<'a> {
    pub(super) bound: &'a BoundOverload,
    /// The author's instance.
    pub(super) this: &'a mut dyn Any,
    pub(super) args: Args<'a>,
    pub(super) scratch: &'a mut Scratch,
}

/// What a kernel keeps from batch to batch for its `Runner`.
#[derive(Default)]
pub(super) struct Scratch {
    dense: Dense,
    /// After a row has failed, the live rows that are still to run.
    rest: RowSet,
    /// Each failed row and its error, which gets the function's name only if a host asks for it.
    pub(super) failures: Vec<Failure>,
}

pub(super) enum Failure {
    OfFunction(usize, Error),
    OfLazyArgument(usize, Error),
}

impl Runner<'_> {
    /// Fills `out`, which is empty, for a batch of `rows` of which `called` are `live`. The counts
    /// are parameters so that the copy for a single row is compiled without their tests.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        live: &RowSet,
        (rows, called): (usize, usize),
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let bound = self.bound;
        if called > FEW_ROWS && bound.vectorises && self.run_dense(live, out) {
            return Ok(());
        }
        if bound.result.has_lanes {
            out.storage.lanes_mut().push_zeros(rows);
        } else if rows > FEW_ROWS {
            out.reserve(rows);
            if bound.result.has_bytes {
                self.args.offer_buffers(out);
            }
        }
        self.run_rows(live, out, failed)?;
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

    /// As [`fill`](Self::fill), where the first failing row fails the call.
    #[inline(never)]
    pub(super) fn fill_without_recovery(&mut self, live: &RowSet, out: &mut Column) -> Result<()> {
        self.fill(live, (live.batch_len(), live.count()), out, None)
    }

    #[inline(never)]
    fn run_dense(&mut self, live: &RowSet, out: &mut Column) -> bool {
        let this = if self.bound.overload.has_receiver { &mut *self.this } else { &mut () };
        let is_filled =
            self.scratch.dense.run(self.bound.overload.run, this, &self.args, live, out);
        if is_filled {
            FastPath::Vectorised.count(live.count());
        } else {
            out.clear();
        }
        is_filled
    }

    /// Runs the `live` rows one by one. A fixed-width result goes to its row's lane, and any other is
    /// appended. With `failed`, it goes on after each failure.
    #[inline(always)]
    pub(super) fn run_rows(
        &mut self,
        live: &RowSet,
        out: &mut Column,
        mut failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let (bound, args) = (self.bound, &self.args);
        let Scratch { rest, failures, .. } = &mut *self.scratch;
        let this = if bound.overload.has_receiver { &mut *self.this } else { &mut () };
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

    /// Runs the author's `evaluate_batch`, and returns whether it filled `out`.
    #[inline(never)]
    pub(super) fn try_batch(
        &mut self,
        live: &RowSet,
        out: &mut Column,
        lists_failures: bool,
    ) -> Result<bool> {
        match contain(|| self.run_batch(live, out)) {
            Ok(true) => Ok(true),
            Err(error) if !lists_failures => Err(self.bound.named(error)),
            // The row loop runs instead, and finds the rows that fail.
            _ => self.bound.start_output(out).map(|()| false),
        }
    }

    fn run_batch(&mut self, live: &RowSet, out: &mut Column) -> Result<bool> {
        let (bound, args, this) = (self.bound, &self.args, &mut *self.this);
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
        FastPath::Batched.count(live.count());
        Ok(true)
    }
}
