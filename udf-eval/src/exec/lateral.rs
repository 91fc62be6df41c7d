//! LATERAL VIEW, and a table function in the select list.

use udfkit_core::{Error, Result, SqlType};
use udfkit_host::{CallSite, LateralRows};

use super::job::Job;
use super::operator::Operator;
use crate::chunk::{CHUNK_BYTES, Chunk, ChunkSink};
use crate::expr::{BoundCall, ChunkView, Evaluator};

pub(super) struct Lateral<'a> {
    call: &'a BoundCall,
    outer: bool,
    /// The types of the input's columns.
    beside: Vec<SqlType>,
    needed: &'a [bool],
    job: &'a Job,
    evaluator: Evaluator<'a>,
    running: Option<udfkit_host::Lateral>,
}

impl<'a> Lateral<'a> {
    pub fn new(
        call: &'a BoundCall,
        outer: bool,
        beside: &[SqlType],
        needed: &'a [bool],
        job: &'a Job,
    ) -> Self {
        let (beside, evaluator) = (beside.to_vec(), job.evaluator());
        Self { call, outer, beside, needed, job, evaluator, running: None }
    }

    fn run(
        &mut self,
        next: &mut ChunkSink,
        step: impl FnOnce(
            &mut udfkit_host::Lateral,
            &mut dyn FnMut(LateralRows) -> Result<bool>,
        ) -> Result<bool>,
    ) -> Result<bool> {
        let blame = self.evaluator.blame(self.call);
        let mut running = self.running.take().map_or_else(|| self.start(), Ok).map_err(&blame)?;
        // An error of a later step must not pass for the function's.
        let mut failure: Option<Error> = None;
        let wanted = step(&mut running, &mut |rows| {
            Ok(self.send(rows, next).unwrap_or_else(|error| {
                failure = Some(error);
                false
            }))
        });
        self.running = Some(running);
        failure.map_or(wanted.map_err(blame), Err)
    }

    fn start(&self) -> Result<udfkit_host::Lateral> {
        let site =
            CallSite::of(self.call.bound.clone(), &self.call.arguments, self.job.context.clone());
        let carried = self.beside.iter().zip(self.needed).filter(|(_, is_needed)| **is_needed);
        let carried: Vec<_> = carried.map(|(ty, _)| ty.to_arrow()).collect();
        udfkit_host::Lateral::new(&site, self.outer, &carried)
    }

    fn send(&self, output: LateralRows, next: &mut ChunkSink) -> Result<bool> {
        let mut carried = output.carried.into_iter();
        let is_carried = self.needed[..self.beside.len()].iter();
        let beside = is_carried.map(|is_needed| is_needed.then(|| carried.next()).flatten());
        let columns = beside.chain(output.columns.into_iter().map(Some)).collect();
        let chunk = Chunk { rows: output.rows, columns }.keeping(self.needed);
        let rows_a_chunk =
            (CHUNK_BYTES / chunk.widest_row()).clamp(1, self.job.settings.batch_rows);
        chunk.in_pieces(rows_a_chunk, next)
    }
}

impl Operator for Lateral<'_> {
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool> {
        let arguments = self.evaluator.arguments(self.call, &ChunkView::of(&chunk))?;
        let parents = chunk.keeping(self.needed);
        let carried: Vec<_> = parents.columns.into_iter().flatten().collect();
        self.run(next, |lateral, sink| lateral.process(&arguments, parents.rows, &carried, sink))
    }

    fn finish(&mut self, next: &mut ChunkSink) -> Result<()> {
        if !self.call.bound.plan.stateful {
            return Ok(());
        }
        self.run(next, |lateral, sink| lateral.close(sink)).map(drop)
    }
}
