//! Runs a pure function once for each distinct set of arguments, for as long as that pays.
//!
//! Nothing here reports a failure. A call in which a row fails is run again in the usual way.

mod keys;
mod ledger;

use std::time::Instant;

use smallvec::SmallVec;

use self::keys::Keys;
use self::ledger::{Ledger, TIMED_ROWS};
use super::runner::Runner;
use crate::activity::FastPath;
use crate::column::{RowSet, ones};
use crate::{Column, Result};

/// A kernel forgets its results when it has this many, or when they and their keys take this much.
const MAX_RESULTS: usize = 1 << 16;
const MAX_BYTES: usize = 8 << 20;

/// A function that takes this many nanoseconds a row is timed well enough on two rows.
const SLOW_BODY: f64 = 1000.0;

pub(super) struct Repeats {
    ledger: Ledger,
    kept: Option<Box<Kept>>,
}

struct Kept {
    keys: Keys,
    /// The result for each key.
    results: Column,
    /// For each row of the batch, the number of its key.
    numbers: Vec<u32>,
    /// The rows of the batch whose keys are new.
    new_rows: RowSet,
}

impl Repeats {
    pub(super) fn new(may_keep_results: bool) -> Self {
        Self { ledger: Ledger::new(may_keep_results), kept: None }
    }

    /// Counts a call's live rows, and returns whether to try [`fill`](Self::fill) on them.
    #[inline(always)]
    pub(super) fn is_due(&mut self, rows: usize) -> bool {
        self.ledger.is_due(rows)
    }

    /// Fills `out`, or leaves it empty and returns false.
    #[inline(never)]
    pub(super) fn fill(
        &mut self,
        runner: &mut Runner,
        live: &RowSet,
        out: &mut Column,
    ) -> Result<bool> {
        let is_filled = self.try_fill(runner, live, out).unwrap_or(false);
        if !is_filled {
            self.ledger.end_trial();
            self.kept = None;
            runner.bound.start_output(out)?;
        }
        Ok(is_filled)
    }

    fn try_fill(&mut self, runner: &mut Runner, live: &RowSet, out: &mut Column) -> Result<bool> {
        let (ledger, rows) = (&mut self.ledger, live.count());
        if ledger.wants_sample() && rows < TIMED_ROWS {
            return sample(ledger, runner, live, out).map(|()| true);
        }
        let mut sample_rows = 2;
        while ledger.wants_sample() {
            sample(ledger, runner, &live.first(sample_rows), out)?;
            runner.bound.start_output(out)?;
            sample_rows *= if ledger.body() < SLOW_BODY { 4 } else { 1 };
        }
        if !ledger.can_afford(0, 0) {
            return Ok(false);
        }

        let started = ledger.wants_timing(rows).then(Instant::now);
        let kept = self.kept.get_or_insert_with(|| Kept::new(runner));
        let Some(new) = kept.number_rows(runner, live, ledger) else { return Ok(false) };
        let mut in_function = 0.0;
        if new > 0 {
            let before = started.map(nanos_since);
            kept.compute(runner, out)?;
            in_function = started.map_or(0.0, nanos_since) - before.unwrap_or(0.0);
        }
        runner.bound.start_output(out)?;
        if runner.bound.result.is_views && rows >= TIMED_ROWS {
            // Rows with one result then share its bytes.
            kept.results.freeze();
            out.expect_slices_of(&kept.results);
        }
        out.gather(&kept.results, &kept.numbers, live)?;
        runner.bound.end_output(out);
        if new > 0 {
            kept.forget_if_full();
        }
        FastPath::Reused.count(rows - new);
        ledger.settle(rows, new, started.map(|started| nanos_since(started) - in_function));
        Ok(true)
    }
}

/// Times the function on `rows`, whose results go to `out`.
fn sample(ledger: &mut Ledger, runner: &mut Runner, rows: &RowSet, out: &mut Column) -> Result<()> {
    let (count, started) = (rows.count(), Instant::now());
    runner.fill_without_recovery(rows, out)?;
    ledger.note_sample(nanos_since(started), count);
    Ok(())
}

fn nanos_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e9
}

impl Kept {
    fn new(runner: &Runner) -> Box<Self> {
        let mut results = Column::new(runner.bound.call.result_type());
        runner.bound.set_rounding(&mut results);
        Box::new(Self {
            keys: Keys::default(),
            results,
            numbers: Vec::new(),
            new_rows: RowSet::default(),
        })
    }

    /// Fills `numbers` and `new_rows`, and counts the latter. It gives up as soon as that does not pay.
    fn number_rows(&mut self, runner: &Runner, live: &RowSet, ledger: &Ledger) -> Option<usize> {
        let varying = (0..runner.args.len()).filter(|&at| !runner.args.is_bound_constant(at));
        let columns: SmallVec<[_; 4]> = varying.map(|at| runner.args.column(at)).collect();
        self.numbers.clear();
        self.numbers.resize(live.batch_len(), 0);
        self.new_rows.clear(live.batch_len());
        let (mut seen, known) = (0, self.keys.len());
        for (first, &word) in (0..).step_by(64).zip(live.words()) {
            let new = self.keys.number(&columns, (first, word), &mut self.numbers[first..])?;
            ones(new).for_each(|bit| self.new_rows.insert(first + bit));
            seen += word.count_ones() as usize;
            if !ledger.can_afford(seen, self.keys.len() - known) {
                return None;
            }
        }
        Some(self.keys.len() - known)
    }

    /// Appends the results of `new_rows`. `scratch` is an empty column of the result type.
    fn compute(&mut self, runner: &mut Runner, scratch: &mut Column) -> Result<()> {
        if runner.bound.result.has_lanes {
            scratch.storage.lanes_mut().push_zeros(self.new_rows.batch_len());
            runner.run_rows(&self.new_rows, scratch, None)?;
            self.new_rows
                .iter()
                .try_for_each(|row| self.results.extend_from(scratch, row..row + 1))?;
        } else {
            runner.run_rows(&self.new_rows, &mut self.results, None)?;
        }
        if self.results.len() == self.keys.len() {
            Ok(())
        } else {
            Err("`out` was replaced".into())
        }
    }

    fn forget_if_full(&mut self) {
        if self.keys.len() > MAX_RESULTS
            || self.keys.byte_size() + self.results.byte_size() > MAX_BYTES
        {
            self.keys.clear();
            self.results.clear();
        }
    }
}
