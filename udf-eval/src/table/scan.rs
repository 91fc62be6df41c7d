//! One read of a table, in pieces that threads take.

use arrow_array::ArrayRef;
use udfkit_core::{Context, Result, SqlType};

use crate::settings::{LENIENT, setting_flag};

pub(super) const BATCH_ROWS: usize = 8192;

/// Takes the projected columns of one batch and its row count; `false` stops the read.
pub(crate) type ArraySink<'a> = dyn FnMut(Vec<ArrayRef>, usize) -> Result<bool> + 'a;

/// What a query wants from a reader.
#[derive(Clone, Debug)]
pub(super) struct Request {
    pub columns: Vec<(String, SqlType)>,
    pub projection: Vec<usize>,
    pub lenient: bool,
}

/// A piece of a table that one thread reads by itself.
pub(crate) trait Split: Send + Sync {
    /// The size of the piece, for progress.
    fn bytes(&self) -> u64;
    /// Hands the piece's batches to `sink`. Returns `false` if the sink stopped it.
    fn read(&self, sink: &mut ArraySink) -> Result<bool>;
}

/// A table's rows, as pieces in file order.
pub(crate) type Splits = Vec<Box<dyn Split>>;

pub(super) fn is_lenient(cx: &Context) -> Result<bool> {
    setting_flag(cx, LENIENT, false)
}
