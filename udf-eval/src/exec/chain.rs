//! Makes an operator of each step, and pushes chunks through them.

use std::sync::atomic::{AtomicBool, Ordering};

use udfkit_core::Result;

use super::aggregate::Grouping;
use super::groups::FirstOfEachKey;
use super::job::Job;
use super::lateral::Expansion;
use super::operator::{Operator, Phase};
use super::print;
use super::sort::Sort;
use crate::chunk::{Chunk, ChunkSink, expand};
use crate::expr::ChunkView;
use crate::plan::{Stage, Step};
use crate::sql::ast::Limit;

fn operator<'a>(stage: &'a Stage, phase: Phase, job: &'a Job) -> Result<Box<dyn Operator + 'a>> {
    let needed = &stage.needed[..];
    let evaluator = job.evaluator();
    Ok(match &stage.step {
        Step::Compute(exprs) => Box::new(move |mut chunk: Chunk, next: &mut ChunkSink| {
            for expr in exprs {
                let compute =
                    || expand(evaluator.evaluate(expr, &ChunkView::of(&chunk))?, chunk.rows);
                let column = needed[chunk.columns.len()].then(compute).transpose()?;
                chunk.columns.push(column);
            }
            next(chunk)
        }),
        Step::Filter(predicate) => Box::new(move |chunk: Chunk, next: &mut ChunkSink| {
            let mask = evaluator.test(predicate, &ChunkView::of(&chunk))?;
            next(chunk.keeping(needed).filter(mask)?)
        }),
        Step::Select(columns) => Box::new(move |chunk: Chunk, next: &mut ChunkSink| {
            let columns = columns.iter().map(|&column| chunk.columns[column].clone()).collect();
            next(Chunk { rows: chunk.rows, columns }.keeping(needed))
        }),
        &Step::Limit(Limit { mut offset, mut count }) => {
            Box::new(move |chunk: Chunk, next: &mut ChunkSink| {
                let skipped = offset.min(chunk.rows);
                let rows = count.min(chunk.rows - skipped);
                (offset, count) = (offset - skipped, count - rows);
                Ok(next(chunk.slice(skipped, rows))? && count > 0)
            })
        }
        Step::Print(columns) => Box::new(move |chunk: Chunk, next: &mut ChunkSink| {
            let text = print::lines(&chunk, columns, &job.context)?;
            next(Chunk { rows: chunk.rows, columns: vec![Some(text)] })
        }),
        &Step::Lateral { ref call, outer, ref beside } => {
            Box::new(Expansion { call, outer, beside, needed, job, evaluator, lateral: None })
        }
        Step::Aggregate { keys, calls } => {
            Box::new(Grouping::new(keys, calls, phase, needed, job)?)
        }
        Step::Distinct(keys) => Box::new(FirstOfEachKey::new(keys)?),
        Step::Sort { keys, wanted } => {
            // A split keeps all its columns, as the sort that merges the splits reads the keys again.
            let needed = (phase != Phase::Split).then_some(needed);
            Box::new(Sort::new(keys, *wanted, needed, job)?)
        }
    })
}

pub(super) struct Chain<'a> {
    operators: Vec<Box<dyn Operator + 'a>>,
    job: &'a Job,
    /// Set when the chain's output is no longer wanted. An endless table function behind a filter
    /// may never reach the sink, and so would not learn that from it.
    done: &'a AtomicBool,
}

impl<'a> Chain<'a> {
    pub fn new(
        stages: impl Iterator<Item = (&'a Stage, Phase)>,
        job: &'a Job,
        done: &'a AtomicBool,
    ) -> Result<Self> {
        let operators = stages.map(|(stage, phase)| operator(stage, phase, job));
        Ok(Self { operators: operators.collect::<Result<_>>()?, job, done })
    }

    pub fn push(&mut self, chunk: Chunk, sink: &mut ChunkSink) -> Result<bool> {
        push(&mut self.operators, chunk, self.job, self.done, sink)
    }

    pub fn finish(&mut self, sink: &mut ChunkSink) -> Result<()> {
        let mut operators = &mut self.operators[..];
        while let Some((first, rest)) = operators.split_first_mut() {
            first.finish(&mut |chunk| push(rest, chunk, self.job, self.done, sink))?;
            operators = rest;
        }
        Ok(())
    }
}

fn push(
    operators: &mut [Box<dyn Operator + '_>],
    chunk: Chunk,
    job: &Job,
    done: &AtomicBool,
    sink: &mut ChunkSink,
) -> Result<bool> {
    job.check()?;
    match operators.split_first_mut() {
        _ if done.load(Ordering::Relaxed) => Ok(false),
        _ if chunk.rows == 0 => Ok(true),
        Some((first, rest)) => first.push(chunk, &mut |chunk| push(rest, chunk, job, done, sink)),
        None => sink(chunk),
    }
}
