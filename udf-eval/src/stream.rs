//! A statement's result while it is being computed.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, JoinHandle};

use arrow_array::cast::AsArray;
use udfkit_core::{Result, SqlType, contain};

use crate::chunk::Chunk;
use crate::exec::{self, Job};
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
    query: Option<QueryRun>,
}

/// A query that starts when its rows are first wanted. The executor pushes rows and an iterator
/// pulls them, so the query runs on a thread of its own.
struct QueryRun {
    job: Arc<Job>,
    waiting: Option<Pipeline>,
    running: Option<(Receiver<Result<Chunk>>, JoinHandle<()>)>,
}

impl QueryRun {
    fn next(&mut self) -> Result<Option<Chunk>> {
        if let Some(pipeline) = self.waiting.take() {
            let (job, (sender, chunks)) = (Arc::clone(&self.job), sync_channel(4));
            let run = move || {
                let mut send = |chunk| Ok(sender.send(Ok(chunk)).is_ok());
                if let Err(error) = contain(|| exec::run(&pipeline, &job, &mut send)) {
                    // The stream may have been dropped.
                    sender.send(Err(error)).ok();
                }
            };
            let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(run)?;
            self.running = Some((chunks, thread));
        }
        self.running.as_ref().and_then(|(chunks, _)| chunks.recv().ok()).transpose()
    }
}

impl Drop for QueryRun {
    fn drop(&mut self) {
        if let Some((chunks, thread)) = self.running.take() {
            self.job.abandoned.store(true, Ordering::Relaxed);
            drop(chunks);
            // A panic has been reported through the channel.
            thread.join().ok();
        } else {
            stacker::grow(STACK_BYTES, || self.waiting = None);
        }
    }
}

impl RowStream {
    pub(crate) fn ready(rows: Rows) -> Self {
        Self { ready: rows, query: None }
    }

    pub(crate) fn of_query(pipeline: Pipeline, job: Job) -> Self {
        let ready = Rows::new(pipeline.columns.clone(), pipeline.instants(), job.context.clone());
        let query = QueryRun { job: Arc::new(job), waiting: Some(pipeline), running: None };
        Self { ready, query: Some(query) }
    }

    /// The name and type of each column. A statement with no result has none.
    pub fn columns(&self) -> &[(String, SqlType)] {
        self.ready.columns()
    }

    /// The value that a setting had when the query started.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.query.as_ref()?.job.context.config.get(key).map(String::as_str)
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

    /// Hands `write` the remaining rows as [Hive's text](Rows::to_hive_text), a batch at a time, and
    /// returns their number. If none has been read yet, the text is made on every core.
    ///
    /// ```
    /// udfkit_eval::Session::new()?.run_script("SELECT 1, NULL", |stream| {
    ///     stream.write_hive_text(|text| Ok(assert_eq!(text, "1\tNULL\n"))).map(drop)
    /// })?;
    /// # Ok::<(), udfkit_core::Error>(())
    /// ```
    pub fn write_hive_text(mut self, mut write: impl FnMut(&str) -> Result<()>) -> Result<usize> {
        let Some(query) = self.query.as_mut().filter(|query| query.waiting.is_some()) else {
            let mut write_rows = |rows: Rows| write(&rows.to_hive_text()).map(|()| rows.len());
            return self.map(|rows| rows.and_then(&mut write_rows)).sum();
        };
        query.waiting.iter_mut().for_each(Pipeline::print);
        let mut rows = 0;
        while let Some(chunk) = query.next()? {
            write(chunk.column(0).as_string::<i64>().value(0))?;
            rows += chunk.rows;
        }
        Ok(rows)
    }
}

impl Iterator for RowStream {
    type Item = Result<Rows>;

    fn next(&mut self) -> Option<Result<Rows>> {
        let mut rows = self.ready.take();
        if !rows.is_empty() {
            return Some(Ok(rows));
        }
        let chunk = self.query.as_mut()?.next().transpose()?;
        let pushed = chunk.and_then(|chunk| rows.push_arrays(chunk.columns.into_iter().flatten()));
        Some(pushed.map(|()| rows))
    }
}
