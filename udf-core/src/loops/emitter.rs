//! Gathers a table function's rows into bounded batches.

use crate::{Column, TableOutput};

/// A batch of output ends at this many rows, or soon after this many bytes.
const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 16 << 20;

pub(crate) struct Emitter<'a> {
    /// One column, which the rows are written to: a struct of the function's columns, or its only
    /// one. It is in a `Vec` so that it can be swapped into `output` without a copy.
    pub(crate) written: &'a mut Vec<Column>,
    pub(crate) output: &'a mut TableOutput,
    /// The input row that is running.
    pub(crate) current: usize,
    /// Takes a full batch and empties it, and returns whether more rows are wanted.
    pub(crate) hand_on: &'a mut dyn FnMut(&mut Vec<Column>, &mut TableOutput) -> bool,
}

impl Emitter<'_> {
    /// How many rows are written before the first checkpoint.
    pub(super) const FIRST_BUDGET: usize = 4;

    /// Hands the rows on if they fill a batch. Returns how many may be written before the next
    /// checkpoint, judging by their size so far, or `None` to stop.
    #[inline(never)]
    pub(super) fn checkpoint(&mut self) -> Option<usize> {
        let (rows, bytes) = (self.output.parents.len(), self.written[0].byte_size());
        if rows >= BATCH_ROWS || bytes >= BATCH_BYTES {
            return (self.hand_on)(self.written, self.output).then_some(Self::FIRST_BUDGET);
        }
        let fitting =
            if bytes < BATCH_BYTES / 4 { rows * 3 } else { (BATCH_BYTES - bytes) * rows / bytes };
        Some((BATCH_ROWS - rows).min(fitting).clamp(1, 1024))
    }
}
