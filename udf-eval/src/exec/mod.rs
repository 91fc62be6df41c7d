//! The executor: pushes chunks of rows through a pipeline's steps.
//!
//! A table comes in pieces, called splits. Each runs through the first steps on any thread, and
//! its output through the remaining steps on one, in the order of the splits. So a result depends
//! on neither the number of threads nor their timing, and neither does the first error.

mod aggregate;
mod chain;
mod groups;
mod job;
mod keys;
mod lateral;
mod operator;
mod parallel;
pub(crate) mod print;
mod program;
mod sort;

use std::sync::atomic::AtomicBool;

use udfkit_core::Result;

use self::chain::Chain;
pub(crate) use self::job::Job;
use self::operator::Phase;
use crate::chunk::{Chunk, ChunkSink};
use crate::plan::{Input, Pipeline, Stage, Step};
use crate::table::Splits;

/// Gives the pipeline's rows to `sink`, until it returns false.
pub(crate) fn run(pipeline: &Pipeline, job: &Job, sink: &mut ChunkSink) -> Result<()> {
    let stages = &pipeline.stages[..];
    let whole =
        || Chain::new(stages.iter().map(|stage| (stage, Phase::Whole)), job, &job.abandoned);
    match &pipeline.input {
        Input::Nothing => {
            let mut chain = whole()?;
            chain.push(Chunk::ONE_ROW, sink)?;
            chain.finish(sink)
        }
        Input::UnionAll(parts) => {
            let mut chain = whole()?;
            let mut wanted = true;
            for part in parts {
                run(part, job, &mut |chunk| {
                    wanted = wanted && chain.push(chunk, sink)?;
                    Ok(wanted)
                })?;
                if !wanted {
                    break;
                }
            }
            chain.finish(sink)
        }
        Input::Program(program) => {
            let mut chain = whole()?;
            let rows = |sink: &mut ChunkSink| run(&program.rows, job, sink);
            program::run(program, rows, job, &mut |chunk| chain.push(chunk, sink))?;
            chain.finish(sink)
        }
        Input::Table { table, projection, .. } => {
            let splits = table.scan(projection, &job.context)?;
            job.monitor.expect(splits.iter().map(|split| split.bytes).sum());
            let reader =
                SplitReader { splits, projection, width: pipeline.input_columns.len(), job };
            if reader.splits.len() > 1 {
                return run_splits(&reader, stages, sink);
            }
            let mut chain = whole()?;
            for split in 0..reader.splits.len() {
                reader.read(split, &mut |chunk| chain.push(chunk, sink))?;
            }
            chain.finish(sink)
        }
    }
}

fn run_splits(reader: &SplitReader, stages: &[Stage], sink: &mut ChunkSink) -> Result<()> {
    let job = reader.job;
    let needs_all_rows = |step: &Step| {
        matches!(step, Step::Aggregate { .. } | Step::Distinct(_) | Step::Sort { .. })
    };
    let meeting =
        stages.iter().position(|stage| stage.step.is_serial() || needs_all_rows(&stage.step));
    let (before, after) = stages.split_at(meeting.unwrap_or(stages.len()));
    // The stage where the splits meet may do part of its work on each of them.
    let shared = after.first().filter(|stage| {
        !stage.step.is_serial() && !matches!(stage.step, Step::Sort { wanted: None, .. })
    });

    let rest = after[shared.iter().len()..].iter().map(|stage| (stage, Phase::Whole));
    let mut last =
        Chain::new(shared.map(|s| (s, Phase::Merge)).into_iter().chain(rest), job, &job.abandoned)?;
    let done = AtomicBool::new(false);
    parallel::in_order(
        reader.splits.len(),
        job.settings.threads,
        &done,
        || {
            let first = before.iter().map(|stage| (stage, Phase::Whole));
            Chain::new(first.chain(shared.map(|stage| (stage, Phase::Split))), job, &done)
        },
        |chain, split, sink| {
            reader.read(split, &mut |chunk| chain.push(chunk, sink))?;
            chain.finish(sink)
        },
        &mut |chunk| last.push(chunk, sink),
    )?;
    last.finish(sink)
}

struct SplitReader<'a> {
    splits: Splits,
    projection: &'a [usize],
    width: usize,
    job: &'a Job,
}

impl SplitReader<'_> {
    fn read(&self, split: usize, sink: &mut ChunkSink) -> Result<()> {
        (self.splits[split].read)(&mut |arrays, rows| {
            let mut columns = vec![None; self.width];
            self.projection.iter().zip(arrays).for_each(|(&c, array)| columns[c] = Some(array));
            Chunk { rows, columns }.in_pieces(self.job.settings.batch_rows, sink)
        })?;
        self.job.monitor.advance(self.splits[split].bytes);
        Ok(())
    }
}
