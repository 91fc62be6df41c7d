//! Lets a host ask for a table function's rows, although the function pushes them.

use udfkit_core::{Batch, Column, Error, Result, TableKernel, TableOutput};

use super::rows::{Exporter, TableRows};
use super::worker::{Input, Reply, Worker, take_output};
use crate::{ArrowInputs, CallSite, Datum};

/// An input may give so many batches, or bytes, without a second thread.
const KEPT_OUTPUTS: usize = 32;
const KEPT_BYTES: usize = 32 << 20;

/// A table function whose rows are asked for, a bounded batch at a time. Its output may be endless.
///
/// A pure function runs on the calling thread, and its rows are kept. If they are too many, it runs
/// again on a thread that waits for each batch to be taken. Any other function runs there at once.
pub struct TableStream {
    site: CallSite,
    inputs: ArrowInputs,
    /// `None` while the worker has it.
    kernel: Option<Box<dyn TableKernel>>,
    worker: Option<Worker>,
    /// Outputs, of which the range `unread` is still to be given. The rest are spare buffers.
    kept: Vec<TableOutput>,
    unread: std::ops::Range<usize>,
    /// The error that follows the kept outputs.
    failure: Option<Error>,
    /// How much the last input gave, which decides where the next one runs.
    given: Amount,
    exporter: Exporter,
}

#[derive(Clone, Copy, Default)]
struct Amount {
    outputs: usize,
    bytes: usize,
}

impl Amount {
    fn add(&mut self, output: &TableOutput) {
        self.outputs += 1;
        self.bytes += output.columns.iter().map(Column::byte_size).sum::<usize>();
    }

    fn can_be_kept(self) -> bool {
        self.outputs <= KEPT_OUTPUTS && self.bytes <= KEPT_BYTES
    }
}

impl TableStream {
    pub(crate) fn of(site: &CallSite) -> Result<Self> {
        Ok(Self {
            site: site.clone(),
            inputs: site.inputs(),
            kernel: Some(site.bound().table()?),
            worker: None,
            kept: vec![TableOutput::default()],
            unread: 0..0,
            failure: None,
            given: Amount::default(),
            exporter: Exporter::default(),
        })
    }

    /// Starts on a batch, and gives up the one before. The arguments are as for
    /// [`ArrowTable::process`](crate::ArrowTable::process).
    pub fn start(&mut self, data: &[Datum], rows: usize, is_outer: bool) -> Result<()> {
        let columns = self.inputs.load(data).map(<[Column]>::to_vec);
        self.inputs.release();
        self.start_columns(&Batch::new(rows, &columns?))?;
        self.exporter = Exporter::new(is_outer, rows)?;
        Ok(())
    }

    /// As [`start`](Self::start), on columns and without OUTER.
    pub fn start_columns(&mut self, batch: &Batch<'_>) -> Result<()> {
        self.stop();
        let may_run_twice = self.site.plan().pure && !self.site.plan().stateful;
        if may_run_twice && self.given.can_be_kept() && self.run_here(batch) {
            return Ok(());
        }
        self.run_on_worker(Some((batch.rows, batch.columns.to_vec())))
    }

    /// Starts on the rows that the function gives at the end of its input.
    pub fn start_close(&mut self) -> Result<()> {
        self.stop();
        if self.site.plan().stateful { self.run_on_worker(None) } else { Ok(()) }
    }

    /// The next rows as Arrow arrays, or `None` when the input has given them all.
    pub fn next_rows(&mut self) -> Result<Option<TableRows>> {
        if let Some(at) = self.advance()? {
            return self.exporter.export(&self.site, &mut self.kept[at]).map(Some);
        }
        match self.exporter.last_childless(&self.site, self.failure.as_ref()) {
            None => self.failure.take().map_or(Ok(None), Err),
            childless => Ok(childless),
        }
    }

    /// As [`next_rows`](Self::next_rows), as columns and without OUTER.
    #[inline]
    pub fn next_output(&mut self) -> Result<Option<&mut TableOutput>> {
        match self.advance()? {
            Some(at) => Ok(Some(&mut self.kept[at])),
            None => self.failure.take().map_or(Ok(None), Err),
        }
    }

    /// Gives up the rest of the rows. After it, as after a drop, the function no longer reads its input.
    pub fn stop(&mut self) {
        if let (None, Some(worker)) = (&self.kernel, &self.worker) {
            worker.want_no_more();
            while let Ok(Some(_)) = self.advance() {}
        }
        (self.unread, self.failure, self.exporter) = (0..0, None, Exporter::default());
    }

    /// The place in `kept` of the next output.
    #[inline]
    fn advance(&mut self) -> Result<Option<usize>> {
        let (None, Some(worker)) = (&self.kernel, &self.worker) else {
            return Ok(self.unread.next());
        };
        Ok(match worker.reply()? {
            Reply::Output(output) => {
                self.given.add(&output);
                self.kept[0] = output;
                Some(0)
            }
            Reply::Done(kernel, outcome) => {
                (self.kernel, self.failure) = (Some(kernel), outcome.err());
                None
            }
        })
    }

    /// Returns whether all the rows were kept.
    fn run_here(&mut self, batch: &Batch<'_>) -> bool {
        let Some(kernel) = &mut self.kernel else { return false };
        let (kept, mut given) = (&mut self.kept, Amount::default());
        let outcome = kernel.process(batch, &mut |output| {
            if given.outputs == kept.len() {
                kept.push(TableOutput::default());
            }
            let place = &mut kept[given.outputs];
            given.add(output);
            take_output(output, place);
            Ok(given.can_be_kept())
        });
        let is_whole = given.can_be_kept();
        if is_whole {
            (self.unread, self.failure) = (0..given.outputs, outcome.err());
        }
        self.kept.truncate(if is_whole { given.outputs.max(1) } else { 1 });
        is_whole
    }

    fn run_on_worker(&mut self, input: Input) -> Result<()> {
        let worker = match &mut self.worker {
            Some(worker) => worker,
            none => none.insert(Worker::spawn()?),
        };
        self.given = Amount::default();
        worker.start(self.kernel.take().ok_or("a table function lost its thread")?, input)
    }
}

impl Drop for TableStream {
    fn drop(&mut self) {
        self.stop();
    }
}
