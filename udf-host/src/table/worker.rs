//! A thread on which a table function can wait, in the middle of a row, until its rows are wanted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::{mem, thread};

use udfkit_core::{Batch, Column, Result, TableKernel, TableOutput, contain};

/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The rows and columns to process, or `None` to close.
pub(super) type Input = Option<(usize, Vec<Column>)>;

pub(super) enum Reply {
    Output(TableOutput),
    /// The input is finished, and the kernel is given back.
    Done(Box<dyn TableKernel>, Result<bool>),
}

pub(super) struct Worker {
    jobs: Sender<(Box<dyn TableKernel>, Input)>,
    replies: Receiver<Reply>,
    is_wanted: Arc<AtomicBool>,
}

impl Worker {
    /// The thread ends when the worker is dropped.
    pub fn spawn() -> Result<Self> {
        let ((jobs, waiting), (replier, replies)) = (channel(), sync_channel(1));
        let is_wanted = Arc::new(AtomicBool::new(true));
        let flag = is_wanted.clone();
        let builder = thread::Builder::new().name("udfkit-table".into()).stack_size(STACK_BYTES);
        builder.spawn(move || {
            waiting.iter().for_each(|(kernel, input)| run(kernel, input, &replier, &flag));
        })?;
        Ok(Self { jobs, replies, is_wanted })
    }

    pub fn start(&self, kernel: Box<dyn TableKernel>, input: Input) -> Result<()> {
        self.is_wanted.store(true, Ordering::Relaxed);
        self.jobs.send((kernel, input)).map_err(|_| ENDED.into())
    }

    pub fn reply(&self) -> Result<Reply> {
        self.replies.recv().map_err(|_| ENDED.into())
    }

    /// Makes the function stop at the end of its current batch of output.
    pub fn want_no_more(&self) {
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}

const ENDED: &str = "the thread of a table function has ended";

fn run(
    mut kernel: Box<dyn TableKernel>,
    input: Input,
    replier: &SyncSender<Reply>,
    is_wanted: &AtomicBool,
) {
    let mut sink = |output: &mut TableOutput| {
        let mut taken = TableOutput::default();
        take_output(output, &mut taken);
        Ok(replier.send(Reply::Output(taken)).is_ok() && is_wanted.load(Ordering::Relaxed))
    };
    // The input is dropped before the reply, after which the host may reuse its memory.
    let outcome = contain(|| match input {
        Some((rows, columns)) => kernel.process(&Batch::new(rows, &columns), &mut sink),
        None => kernel.close(&mut sink),
    });
    // Nobody listens once the worker is dropped.
    let _ = replier.send(Reply::Done(kernel, outcome));
}

/// Moves a kernel's `output` to `taken`, whose old buffers the kernel gets to fill next.
pub(super) fn take_output(output: &mut TableOutput, taken: &mut TableOutput) {
    if taken.columns.len() != output.columns.len() {
        taken.columns =
            output.columns.iter().map(|column| Column::new(column.sql_type())).collect();
    }
    mem::swap(output, taken);
}
