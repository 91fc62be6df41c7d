//! Runs a pure function of fixed-width values without a branch on any row.

use std::any::Any;

use crate::column::RowSet;
use crate::loops::{DenseOutcome, Op, Run, Task};
use crate::params::{Args, LaneColumns};
use crate::{Column, contain};

/// Arguments are prepared this much at a time, so that they are still in the first cache when read.
const CHUNK_BYTES: usize = 24 << 10;

#[derive(Default)]
pub(super) struct Dense {
    /// For each argument, a constant's copies or a chunk with its NULLs patched.
    chunks: Vec<Column>,
    flags: Vec<u8>,
}

impl Dense {
    /// Fills `out`, or returns false if the rows must be run one by one: because most are NULL, or
    /// to find the one that failed.
    pub(super) fn run(
        &mut self,
        run: Run,
        this: &mut dyn Any,
        args: &Args<'_>,
        live: &RowSet,
        out: &mut Column,
    ) -> bool {
        let (rows, called) = (live.batch_len(), live.count());
        if called * 4 < rows {
            return false;
        }
        // A row that is not called takes a real row's arguments, so the function sees no others.
        let stand_in = (called < rows).then(|| live.iter().next()).flatten();
        let is_plain = stand_in.is_none() && args.columns().all(|(_, mask)| mask != 0);
        let row_bytes =
            || args.columns().map(|(column, _)| column.storage.lanes().width()).sum::<usize>();
        let step = if is_plain {
            rows
        } else {
            (CHUNK_BYTES / row_bytes() + 1).next_multiple_of(64).min(rows)
        };
        if !is_plain {
            self.prefill(args, step);
        }
        self.flags.resize(self.flags.len().max(step), 0);
        out.reserve(rows);
        for start in (0..rows).step_by(step) {
            let count = step.min(rows - start);
            if let Some(stand_in) = stand_in {
                let varying =
                    self.chunks.iter_mut().zip(args.columns()).filter(|(_, (_, mask))| *mask != 0);
                varying.for_each(|(chunk, (column, _))| {
                    chunk.storage.lanes_mut().patch_from(
                        column.storage.lanes(),
                        start,
                        count,
                        live,
                        stand_in,
                    )
                });
            }
            let source = |(index, (column, mask))| {
                if mask == 0 || stand_in.is_some() {
                    (&self.chunks[index], 0)
                } else {
                    (column, start)
                }
            };
            let columns: LaneColumns<'_> = args.columns().enumerate().map(source).collect();
            let mut met = DenseOutcome::default();
            let task = Task::Dense {
                this,
                columns: &columns,
                flags: &mut self.flags[..count],
                out,
                met: &mut met,
            };
            if contain(|| run(Op(task))).is_err() || met.failure {
                return false;
            }
            if met.null {
                out.validity.keep_flagged(start, &self.flags[..count]);
            }
        }
        if stand_in.is_some() {
            out.validity.keep_only(live);
        }
        true
    }

    fn prefill(&mut self, args: &Args<'_>, count: usize) {
        if self.chunks.is_empty() {
            self.chunks =
                args.columns().map(|(column, _)| Column::new(column.sql_type())).collect();
        }
        let constants =
            self.chunks.iter_mut().zip(args.columns()).filter(|(_, (_, mask))| *mask == 0);
        constants.for_each(|(chunk, (column, _))| {
            chunk.storage.lanes_mut().fill_from(column.storage.lanes(), count)
        });
    }
}
