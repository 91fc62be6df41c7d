//! One read of a table, in pieces that threads take.

use arrow_array::ArrayRef;
use udfkit_core::{Context, Result, SqlType};

use crate::settings::{LENIENT, VERBATIM, setting_flag};

pub(super) const BATCH_ROWS: usize = 8192;

pub(super) type Columns = Vec<(String, SqlType)>;

/// Arrays of the types that `SqlType::to_arrow` gives, and their row count.
pub(super) type Batch = (Vec<ArrayRef>, usize);

/// Takes the projected columns of one batch and its row count; `false` stops the read.
pub(crate) type ArraySink<'a> = dyn FnMut(Vec<ArrayRef>, usize) -> Result<bool> + 'a;

/// What a query wants from a reader.
#[derive(Clone)]
pub(super) struct Request {
    pub columns: Columns,
    pub projection: Vec<usize>,
    pub lenient: bool,
    pub verbatim: bool,
    pub cx: Context,
}

impl Request {
    pub fn new(columns: Columns, projection: Vec<usize>, cx: &Context) -> Result<Self> {
        let lenient = setting_flag(cx, LENIENT, false)?;
        let verbatim = setting_flag(cx, VERBATIM, false)? || lenient;
        Ok(Self { columns, projection, lenient, verbatim, cx: cx.clone() })
    }
}

type ReadSplit = dyn Fn(&mut ArraySink) -> Result<bool> + Send + Sync;

/// A piece of a table that one thread reads by itself.
pub(crate) struct Split {
    /// The size of the piece, for progress.
    pub bytes: u64,
    /// Hands the piece's batches to the sink. Returns `false` if the sink stopped it.
    pub read: Box<ReadSplit>,
}

/// A table's rows, as pieces in file order.
pub(crate) type Splits = Vec<Split>;

/// Hands the batches to `sink`. Returns `false` if it stopped them.
pub(super) fn drain(batches: Vec<Batch>, sink: &mut ArraySink) -> Result<bool> {
    batches.into_iter().try_fold(true, |wanted, (arrays, rows)| Ok(wanted && sink(arrays, rows)?))
}
