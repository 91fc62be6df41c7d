//! One read of a table, in pieces that threads take.

use arrow_array::ArrayRef;
use udfkit_core::{Context, Result, SqlType};

use crate::settings::{LENIENT, setting_flag};

pub(super) const BATCH_ROWS: usize = 8192;

/// Takes the projected columns of one batch and its row count; `false` stops the read.
pub(super) type ArraySink<'a> = dyn FnMut(Vec<ArrayRef>, usize) -> Result<bool> + 'a;

/// What a query wants from a reader.
#[derive(Clone)]
pub(super) struct Request {
    pub columns: Vec<(String, SqlType)>,
    pub projection: Vec<usize>,
    pub lenient: bool,
}

/// A piece of a table that one thread reads by itself.
pub(super) trait Split: Send + Sync {
    fn bytes(&self) -> u64;
    fn read(&self, sink: &mut ArraySink) -> Result<bool>;
}

/// A table's rows, as pieces in file order.
pub(crate) struct Scan {
    pub(super) splits: Vec<Box<dyn Split>>,
}

impl Scan {
    pub fn splits(&self) -> usize {
        self.splits.len()
    }

    /// The size of a piece, for progress.
    pub fn bytes(&self, split: usize) -> u64 {
        self.splits[split].bytes()
    }

    /// Hands a piece's batches to `sink`. Returns `false` if the sink stopped it.
    pub fn read(&self, split: usize, sink: &mut ArraySink) -> Result<bool> {
        self.splits[split].read(sink)
    }
}

pub(super) fn is_lenient(cx: &Context) -> Result<bool> {
    setting_flag(&cx.config, LENIENT, false)
}
