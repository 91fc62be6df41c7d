//! LATERAL VIEW, and a table function in the select list.

use std::ops::Range;

use arrow_array::{UInt32Array, new_null_array};
use udfkit_core::{ArrowInputs, Batch, Error, Result, SqlType, TableKernel, TableOutput};

use super::job::Job;
use super::operator::Operator;
use crate::chunk::{CHUNK_BYTES, Chunk, ChunkSink};
use crate::expr::{BoundCall, ChunkView, Evaluator};

pub(super) struct Lateral<'a> {
    call: &'a BoundCall,
    outer: bool,
    needed: &'a [bool],
    job: &'a Job,
    evaluator: Evaluator<'a>,
    inputs: ArrowInputs,
    kernel: Option<Box<dyn TableKernel>>,
    /// Rows from `close` stand beside the last row of the input, as in Hive.
    last_row: Chunk,
}

impl<'a> Lateral<'a> {
    pub fn new(
        call: &'a BoundCall,
        outer: bool,
        beside: &[SqlType],
        needed: &'a [bool],
        job: &'a Job,
    ) -> Self {
        let (evaluator, inputs) =
            (job.evaluator(), ArrowInputs::new(&call.arguments, &job.context));
        let last_row = null_rows(beside.iter(), 1).keeping(needed);
        Self { call, outer, needed, job, evaluator, inputs, kernel: None, last_row }
    }

    fn take_kernel(&mut self) -> Result<Box<dyn TableKernel>> {
        self.kernel
            .take()
            .map_or_else(|| self.call.bound.table(), Ok)
            .map_err(self.evaluator.blame(self.call))
    }

    fn pairing<'p>(&self, parents: &'p Chunk) -> Pairing<'p>
    where
        'a: 'p,
    {
        Pairing {
            call: self.call,
            parents,
            needed: &self.needed[parents.columns.len()..],
            rows_a_chunk: (CHUNK_BYTES / parents.widest_row())
                .clamp(1, self.job.settings.batch_rows),
            unmatched: self.outer.then_some(0),
            failure: None,
        }
    }
}

impl Operator for Lateral<'_> {
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool> {
        let blame = self.evaluator.blame(self.call);
        let arguments = self.evaluator.arguments(self.call, &ChunkView::of(&chunk))?;
        let parents = chunk.keeping(self.needed);
        let (mut kernel, mut pairing) = (self.take_kernel()?, self.pairing(&parents));
        let batch = Batch::new(parents.rows, self.inputs.load(&arguments)?);
        let wanted = kernel.process(&batch, &mut |output| Ok(pairing.offer(output, next)));
        self.kernel = Some(kernel);
        self.last_row = parents.slice(parents.rows - 1, 1);
        pairing.failure.take().map_or(Ok(()), Err)?;
        Ok(wanted.map_err(blame)? && pairing.offer_unmatched(parents.rows as u32, next)?)
    }

    fn finish(&mut self, next: &mut ChunkSink) -> Result<()> {
        if !self.call.bound.plan.stateful {
            return Ok(());
        }
        let mut kernel = self.take_kernel()?;
        let mut pairing = Pairing { unmatched: None, ..self.pairing(&self.last_row) };
        let closed = kernel.close(&mut |output| Ok(pairing.offer(output, next)));
        pairing.failure.map_or(Ok(()), Err)?;
        closed.map(drop).map_err(self.evaluator.blame(self.call))
    }
}

/// Puts each row of a table function's output beside the row that it came from.
struct Pairing<'a> {
    call: &'a BoundCall,
    parents: &'a Chunk,
    /// Which of the function's columns are read.
    needed: &'a [bool],
    rows_a_chunk: usize,
    /// For OUTER: the first parent that has had no row yet.
    unmatched: Option<u32>,
    /// An error of a later step, which must not pass for the function's.
    failure: Option<Error>,
}

impl Pairing<'_> {
    fn offer(&mut self, output: &mut TableOutput, next: &mut ChunkSink) -> bool {
        self.pair(output, next).unwrap_or_else(|error| {
            self.failure = Some(error);
            false
        })
    }

    fn pair(&mut self, output: &mut TableOutput, next: &mut ChunkSink) -> Result<bool> {
        let rows = output.rows();
        let (parents, places) = match &mut self.unmatched {
            Some(unmatched) => output.with_childless(unmatched),
            None if output.parents.is_empty() => (vec![0; rows].into(), None),
            None => (output.parents.clone().into(), None),
        };
        let columns = output.columns.iter_mut().map(|column| Some(column.take_arrow())).collect();
        let mut generated = Chunk { rows, columns }.keeping(self.needed);
        if let Some(places) = places {
            generated = generated.take(&places)?;
        }
        self.emit(parents, generated, next)
    }

    /// For OUTER, gives a row of NULLs to each parent before `end` that has had none.
    fn offer_unmatched(&self, end: u32, next: &mut ChunkSink) -> Result<bool> {
        let unmatched: Range<u32> = self.unmatched.unwrap_or(end)..end;
        let SqlType::Struct(columns) = self.call.result_type() else {
            unreachable!("checked in planning")
        };
        let nulls = null_rows(columns.iter().map(|(_, ty)| ty), unmatched.len());
        self.emit(unmatched.collect(), nulls.keeping(self.needed), next)
    }

    fn emit(&self, parents: UInt32Array, generated: Chunk, next: &mut ChunkSink) -> Result<bool> {
        let mut offset = 0;
        generated.in_pieces(self.rows_a_chunk, &mut |piece| {
            let mut chunk = self.parents.take(&parents.slice(offset, piece.rows))?;
            offset += piece.rows;
            chunk.columns.extend(piece.columns);
            next(chunk)
        })
    }
}

fn null_rows<'t>(types: impl Iterator<Item = &'t SqlType>, rows: usize) -> Chunk {
    Chunk { rows, columns: types.map(|ty| Some(new_null_array(&ty.to_arrow(), rows))).collect() }
}
