//! Counts what a thread's calls do, for `udfkit bench`.

use std::cell::Cell;

use crate::allocator::allocations;

/// What one thread has done so far in one copy of udfkit. Each loaded library has its own counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// Blocks of memory asked for. It stays 0 unless [`Allocator`](crate::Allocator) is the global one.
    pub allocations: u64,
    /// Rows that an author's `evaluate_batch` computed.
    pub batched_rows: u64,
    /// Rows that a vectorised loop computed.
    pub vectorised_rows: u64,
    /// Rows that took the result of an earlier row with the same arguments.
    pub reused_rows: u64,
}

/// A way to a scalar function's results that is quicker than calling it row by row.
pub(crate) enum FastPath {
    Batched,
    Vectorised,
    Reused,
}

thread_local! {
    static ROWS_BY_PATH: [Cell<u64>; 3] = const { [const { Cell::new(0) }; 3] };
}

impl FastPath {
    pub(crate) fn count(self, rows: usize) {
        ROWS_BY_PATH.with(|counts| counts[self as usize].update(|count| count + rows as u64));
    }
}

impl Activity {
    /// The counts of the functions that are linked into this program or library.
    pub fn of_this_thread() -> Self {
        let [batched_rows, vectorised_rows, reused_rows] =
            ROWS_BY_PATH.with(|counts| counts.each_ref().map(Cell::get));
        Self { allocations: allocations(), batched_rows, vectorised_rows, reused_rows }
    }
}
