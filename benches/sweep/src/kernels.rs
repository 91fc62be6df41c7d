//! Times a bound call's kernels, whether they are linked or loaded.

use std::time::{Duration, Instant};

use udfkit::{Batch, Bound, Column, Groups, Kind, Result};

use crate::calls::SweepCall;
use crate::cases::Case;

#[derive(Clone, Copy)]
pub struct Cost {
    pub nanos: f64,
    pub rows: usize,
    /// Of the arguments that are no constants, and of the results: at least one a row.
    pub bytes: usize,
}

impl Cost {
    pub fn a_row(self) -> f64 {
        self.nanos / self.rows as f64
    }

    pub fn a_byte(self) -> f64 {
        self.nanos / self.bytes as f64
    }
}

/// The fewest nanoseconds that `run` reports. The slower it is, the less often it is repeated.
pub fn best_time(mut run: impl FnMut() -> Result<Duration>) -> Result<f64> {
    let (mut best, mut spent) = (Duration::MAX, Duration::ZERO);
    for budget in [100, 100, 15, 15, 15].map(Duration::from_millis) {
        if spent < budget {
            let time = run()?;
            (best, spent) = (best.min(time), spent + time);
        }
    }
    Ok(best.as_nanos() as f64)
}

pub fn time(call: &SweepCall, bound: &Bound, case: Case) -> Result<Cost> {
    let (table, mut written, mut has_values) = (case.table, 0, false);
    let mut out = Column::new(&bound.plan.result_type);
    let groups: Vec<_> = match call.kind {
        Kind::Aggregate => (0..table.rows).map(|row| case.group_of(row)).collect(),
        _ => Vec::new(),
    };
    let mut scalar = bound.scalar().ok();
    let nanos = best_time(|| {
        let inputs = call.inputs(table);
        let mut batches =
            table.batches().zip(&inputs).map(|((first, rows), all)| (first, Batch::new(rows, all)));
        written = 0;
        let mut take = |result: &Column| {
            written += result.byte_size();
            has_values = has_values || (0..result.len()).any(|row| !result.is_null(row));
        };
        let start = Instant::now();
        if let Some(kernel) = &mut scalar {
            batches.try_for_each(|(_, batch)| {
                kernel.evaluate(&batch, &mut out, None).map(|()| take(&out))
            })?;
        } else if let Ok(mut kernel) = bound.table() {
            for (_, batch) in batches {
                kernel.process(&batch, &mut |output| {
                    output.columns.iter().for_each(&mut take);
                    Ok(true)
                })?;
            }
        } else {
            let mut kernel = bound.aggregate()?;
            kernel.resize(case.groups())?;
            for (first, batch) in batches {
                kernel.update(&batch, Groups::Each(&groups[first..][..batch.rows]), None)?;
            }
            for first in (0..case.groups()).step_by(8192) {
                kernel.finish(first..case.groups().min(first + 8192), &mut out)?;
                take(&out);
            }
        }
        Ok(start.elapsed())
    })?;
    if !has_values && case.name() == "plain" && call.function != "assert_true" {
        return Err("it gives only NULLs: add a call that does real work to calls.txt".into());
    }
    let read = call.columns().flat_map(|column| table.column(column)).map(Column::byte_size);
    Ok(Cost { nanos, rows: table.rows, bytes: table.rows.max(read.sum::<usize>() + written) })
}
