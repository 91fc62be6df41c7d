//! Decides whether keeping results pays, from what it costs and what it saves. Times are nanoseconds.

/// The share of the function's own time that may be lost in looking for repeats.
const STAKE: f64 = 0.012;
/// What a row is taken to cost in lookup and copying until that is measured, and a new value on top.
const LOOKUP: f64 = 8.0;
const INSERTION: f64 = 15.0;
/// The most past savings that a change in the input can use up before a trial ends.
const MAX_BALANCE: f64 = 2e6;

/// How many rows run plainly before the first trial, and at the least and the most between two full ones.
const FIRST_WAIT: usize = 64;
const MIN_WAIT: usize = 1 << 13;
const MAX_WAIT: usize = 1 << 20;
/// A longer wait has a trial with the least stake after so many rows, to notice that the input has changed.
const MAX_UNWATCHED: usize = 1 << 15;

/// How often the function is timed for one estimate, as its first calls are slower than the rest.
const SAMPLES: u8 = 3;
/// The clock costs as much as a lookup, so it is read only once in this many rows.
pub(super) const TIMED_ROWS: usize = 64;

pub(super) struct Ledger {
    /// The rows that are still to run plainly before the next trial, and before the next full one.
    wait: usize,
    full_wait: usize,
    /// The length of the last full wait, whose time pays for a full trial.
    last_wait: usize,
    trial: Trial,
}

/// A stretch of rows for which results are kept.
struct Trial {
    /// The function's time for a row: the least that was seen.
    body: f64,
    /// A row's time in lookup and copying.
    overhead: f64,
    /// The time saved so far. It may fall below zero by the stake.
    balance: f64,
    rows: usize,
    samples_wanted: u8,
    /// The values of `rows` at which the function, and the overhead, are next timed.
    next_sample: usize,
    next_timing: usize,
}

impl Trial {
    const NEW: Self = Self {
        body: f64::INFINITY,
        overhead: LOOKUP,
        balance: 0.0,
        rows: 0,
        samples_wanted: SAMPLES,
        next_sample: MIN_WAIT,
        next_timing: 0,
    };
}

impl Ledger {
    pub(super) fn new(may_keep_results: bool) -> Self {
        let wait = if may_keep_results { FIRST_WAIT } else { usize::MAX };
        Self { wait, full_wait: 0, last_wait: MIN_WAIT / 2, trial: Trial::NEW }
    }

    /// Counts a call's rows, and returns whether the wait is over.
    #[inline(always)]
    pub(super) fn is_due(&mut self, rows: usize) -> bool {
        self.wait = self.wait.saturating_sub(rows);
        self.full_wait = self.full_wait.saturating_sub(rows);
        self.wait == 0
    }

    pub(super) fn end_trial(&mut self) {
        if self.full_wait == 0 {
            self.last_wait = (self.last_wait * 2).min(MAX_WAIT);
            self.full_wait = self.last_wait;
        }
        (self.wait, self.trial) = (self.full_wait.min(MAX_UNWATCHED), Trial::NEW);
    }

    pub(super) fn wants_sample(&self) -> bool {
        self.trial.samples_wanted > 0
    }

    pub(super) fn note_sample(&mut self, time: f64, rows: usize) {
        self.trial.body = self.trial.body.min(time / rows as f64);
        self.trial.samples_wanted -= 1;
    }

    /// The function's time for a row, as far as it is known.
    pub(super) fn body(&self) -> f64 {
        self.trial.body
    }

    /// Whether the trial can go on after `rows` more rows, of which `new` had no kept result.
    #[inline]
    pub(super) fn can_afford(&self, rows: usize, new: usize) -> bool {
        let Trial { body, overhead, balance, .. } = self.trial;
        let waited = if self.full_wait == 0 { self.last_wait.max(MIN_WAIT) } else { MIN_WAIT };
        let stake = STAKE * body * waited as f64;
        let cost = overhead * rows as f64 + INSERTION * new as f64;
        body > 1.25 * overhead && balance + self.saving(rows, new) - cost + stake > 0.0
    }

    fn saving(&self, rows: usize, new: usize) -> f64 {
        self.trial.body * ((rows - new) as f64 + STAKE * rows as f64)
    }

    pub(super) fn wants_timing(&self, rows: usize) -> bool {
        self.trial.rows + rows > self.trial.next_timing
    }

    /// Books a call. `overhead` is its time apart from the function's, if it was timed.
    pub(super) fn settle(&mut self, rows: usize, new: usize, overhead: Option<f64>) {
        let (saving, trial) = (self.saving(rows, new), &mut self.trial);
        let mut cost = trial.overhead * rows as f64 + INSERTION * new as f64;
        trial.rows += rows;
        if let Some(measured) = overhead {
            // One slow call, as when the thread was put aside, must not end a trial that pays.
            cost = measured.min(2.0 * cost);
            trial.overhead = ((cost - INSERTION * new as f64) / rows as f64).max(LOOKUP / 2.0);
            trial.next_timing = trial.rows + TIMED_ROWS;
        }
        trial.balance = (trial.balance + saving - cost).min(MAX_BALANCE);
        if trial.balance == MAX_BALANCE {
            (self.full_wait, self.last_wait) = (0, MIN_WAIT / 2);
        }
        if trial.rows >= trial.next_sample {
            (trial.samples_wanted, trial.next_sample) = (SAMPLES, trial.rows.saturating_mul(8));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trials_stay_frequent_and_cheap_where_nothing_repeats() {
        const BODY: f64 = 100.0;
        let (mut ledger, mut lost, mut unwatched, mut longest) = (Ledger::new(true), 0.0, 0, 0);
        let (batches, rows) = (4000, 2048);
        for _ in 0..batches {
            unwatched += rows;
            assert!(unwatched <= MAX_UNWATCHED);
            if ledger.is_due(rows) {
                ledger.note_sample(BODY, 1);
                let tried = (1..).take_while(|&new| ledger.can_afford(new, new)).count();
                lost += tried as f64 * (LOOKUP + INSERTION);
                (unwatched, longest) = (0, longest.max(tried));
                ledger.end_trial();
            }
        }
        assert!(lost < 0.02 * BODY * (batches * rows) as f64);
        assert!(longest > 50_000, "a full trial must find repeats among many values");
    }
}
