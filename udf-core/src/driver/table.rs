//! The kernel of a table function.

use std::mem::swap;
use std::sync::Arc;

use super::overload::{BoundOverload, Instance};
use crate::loops::{Emitter, Op, Run, Task};
use crate::params::{Args, Inputs};
use crate::{Batch, Column, Result, Sink, TableKernel, TableOutput, contain};

pub(crate) struct TableDriver {
    bound: Arc<BoundOverload>,
    inputs: Inputs,
    instance: Instance,
    written: Vec<Column>,
    row_is_struct: bool,
    output: TableOutput,
}

impl TableDriver {
    pub(crate) fn new(bound: Arc<BoundOverload>, row_is_struct: bool) -> Self {
        let columns = bound.call.result_type();
        let row_type = if row_is_struct { columns } else { columns.children()[0] };
        Self {
            instance: Instance::new(),
            written: vec![Column::new(row_type)],
            inputs: Inputs::new(bound.arguments.clone()),
            row_is_struct,
            output: TableOutput::default(),
            bound,
        }
    }

    /// Runs `process` on the live rows, or `close` once.
    fn emit(
        &mut self,
        run: Run,
        has_receiver: bool,
        batch: &Batch<'_>,
        sink: &mut Sink<'_>,
        is_close: bool,
    ) -> Result<bool> {
        let Self { bound, written, output, .. } = self;
        let args = Args::new(&self.inputs, batch);
        let this = self.instance.get(bound)?;
        let this = if has_receiver { this } else { &mut () };
        let batches = Batches {
            bound,
            args: (!is_close).then_some(&args),
            row_is_struct: self.row_is_struct,
        };
        batches.start(written, output);

        // The sink's last result, kept apart so that its error is not blamed on the function.
        let mut downstream = Ok(true);
        let mut hand_on = |written: &mut Vec<Column>, output: &mut TableOutput| {
            downstream = batches.flush(written, output, sink);
            batches.start(written, output);
            matches!(downstream, Ok(true))
        };
        let mut emitter = Emitter { written, output, current: 0, hand_on: &mut hand_on };
        let task =
            Task::Table { this, args: &args, rows: &self.inputs.live, emitter: &mut emitter };
        let (outcome, current) = (contain(|| run(Op(task))), emitter.current);

        // The rows before a failure may be all that a LIMIT needs.
        if outcome.is_err() {
            written[0].truncate(output.parents.len());
        }
        if !(downstream? && batches.flush(written, output, sink)?) {
            return Ok(false);
        }
        outcome.map(|()| true).map_err(|error| {
            if is_close { bound.named(error) } else { bound.blame(error, &args, current) }
        })
    }
}

impl TableKernel for TableDriver {
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool> {
        self.bound.prepare(&mut self.inputs, batch)?;
        let overload = self.bound.overload;
        if self.inputs.live.count() == 0 {
            Ok(true)
        } else {
            self.emit(overload.run, overload.has_receiver, batch, sink, false)
        }
    }

    fn close(&mut self, sink: &mut Sink<'_>) -> Result<bool> {
        let Some(close) = self.bound.declaration.close else { return Ok(true) };
        self.inputs.live.fill(1);
        self.emit(close, true, &Batch::new(1, &[]), sink, true)
    }
}

/// Starts and ends the batches of one call of `process` or `close`.
struct Batches<'a> {
    bound: &'a BoundOverload,
    /// `None` in `close`.
    args: Option<&'a Args<'a>>,
    row_is_struct: bool,
}

impl Batches<'_> {
    fn start(&self, written: &mut [Column], output: &mut TableOutput) {
        written[0].clear();
        output.parents.clear();
        self.bound.set_rounding(&mut written[0]);
        if let Some(args) = self.args.filter(|_| self.bound.result.has_bytes) {
            args.offer_buffers(&mut written[0]);
        }
    }

    fn flush(
        &self,
        written: &mut Vec<Column>,
        output: &mut TableOutput,
        sink: &mut Sink<'_>,
    ) -> Result<bool> {
        if output.parents.is_empty() {
            return Ok(true);
        }
        self.bound.end_output(&mut written[0]);
        if self.args.is_none() {
            output.parents.clear();
        }
        let columns = if self.row_is_struct { &mut written[0].children } else { written };
        let width = columns.len();
        swap(columns, &mut output.columns);
        let wants_more = sink(output);
        swap(columns, &mut output.columns);
        // A sink may have taken whole columns, and not just their rows.
        if columns.len() != width {
            *columns =
                self.bound.call.result_type().children().into_iter().map(Column::new).collect();
        }
        wants_more
    }
}
