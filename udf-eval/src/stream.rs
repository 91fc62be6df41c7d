//! A statement's result while it is being computed.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, JoinHandle};

use arrow_array::RecordBatch;
use udfkit_core::{Result, SqlType, contain};

use crate::exec::{self, Chunk, Job};
use crate::plan::Pipeline;
use crate::rows::Rows;
use crate::sql::STACK_BYTES;

/// The result of one statement, a batch of [`Rows`] at a time. Dropping it stops the query.
///
/// ```
/// let mut text = String::new();
/// udfkit_eval::Session::new()?.run_script("SELECT explode(array(1, 2)) AS n", |stream| {
///     assert_eq!(stream.columns()[0].0, "n");
///     for rows in stream {
///         text += &rows?.to_hive_text();
///     }
///     Ok(())
/// })?;
/// assert_eq!(text, "1\n2\n");
/// # Ok::<(), udfkit_core::Error>(())
/// ```
pub struct RowStream {
    /// The rows that are known from the start, which for a query are none.
    ready: Rows,
    running: Option<Running>,
}

/// Table functions push their rows, so a query runs on its own thread.
struct Running {
    job: Arc<Job>,
    chunks: Receiver<Result<Chunk>>,
    thread: JoinHandle<()>,
}

impl RowStream {
    pub(crate) fn ready(rows: Rows) -> Self {
        Self { ready: rows, running: None }
    }

    pub(crate) fn start(pipeline: Pipeline, job: Job) -> Result<Self> {
        let ready = Rows::new(pipeline.columns.clone(), job.context.clone());
        let job = Arc::new(job);
        let (sender, chunks) = sync_channel(4);
        let shared = Arc::clone(&job);
        let run = move || {
            let mut send = |chunk| Ok(sender.send(Ok(chunk)).is_ok());
            if let Err(error) = contain(|| exec::run(&pipeline, &shared, &mut send)) {
                // The stream may have been dropped.
                sender.send(Err(error)).ok();
            }
        };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(run)?;
        Ok(Self { ready, running: Some(Running { job, chunks, thread }) })
    }

    /// The name and type of each column. A statement with no result has none.
    pub fn columns(&self) -> &[(String, SqlType)] {
        self.ready.columns()
    }

    /// The value that a setting had when the query started.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.running.as_ref()?.job.context.config.get(key).map(String::as_str)
    }

    /// Waits for at least `count` more rows. There are fewer only at the end.
    pub fn next_rows(&mut self, count: usize) -> Result<Rows> {
        let mut all = self.ready.take();
        let mut length = all.len();
        while length < count
            && let Some(rows) = self.next().transpose()?
        {
            length += rows.len();
            all.append(rows);
        }
        Ok(all)
    }

    /// Waits for all the remaining rows.
    pub fn into_rows(mut self) -> Result<Rows> {
        self.next_rows(usize::MAX)
    }

    /// The rows as Arrow batches of one schema, with timestamps in nanoseconds.
    pub(crate) fn into_batches(self) -> impl Iterator<Item = Result<RecordBatch>> + Send + use<> {
        self.map(|rows| rows?.into_only_batch())
    }
}

impl Iterator for RowStream {
    type Item = Result<Rows>;

    fn next(&mut self) -> Option<Result<Rows>> {
        let mut rows = self.ready.take();
        if !rows.is_empty() {
            return Some(Ok(rows));
        }
        let chunk = self.running.as_ref()?.chunks.recv().ok()?;
        Some(
            chunk
                .and_then(|chunk| rows.push_arrays(chunk.columns.into_iter().flatten()))
                .map(|()| rows),
        )
    }
}

impl Drop for RowStream {
    fn drop(&mut self) {
        if let Some(Running { job, chunks, thread }) = self.running.take() {
            job.abandoned.store(true, Ordering::Relaxed);
            drop(chunks);
            // A panic has been reported through the channel.
            thread.join().ok();
        }
    }
}
