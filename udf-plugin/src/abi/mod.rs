//! The C interface between a host and a plugin.
//!
//! A plugin exports one function, `udfkit_plugin_v1`, which returns its [`Interface`]. Columns cross
//! by the [Arrow C data interface](https://arrow.apache.org/docs/format/CDataInterface.html), all else
//! as `repr(C)` structs or JSON. Each side frees what it allocated, and no panic crosses.
//!
//! Libraries outlive the hosts that they were built for. So a change to a struct or a signature
//! here, to the JSON, or to a type's [exact form](udfkit_core::SqlType::to_arrow) needs a new
//! [`VERSION`]. A new JSON field that has a default does not.

mod column;
mod memory;
mod status;

use serde::{Deserialize, Serialize};
use udfkit_core::{Context, SqlType};

pub use self::column::RawColumn;
pub use self::memory::{Callback, Handle, Owned, Slice};
pub use self::status::{Json, Status};

/// The version of this interface. It ends the exported function's name, so a host can refuse a
/// library without running any of its code.
pub const VERSION: u32 = 1;

/// The exported function's name, less its [`VERSION`].
pub const SYMBOL_PREFIX: &str = "udfkit_plugin_v";

/// The first call: takes the host's logger, and writes the [`Manifest`](crate::Manifest).
pub type Open = extern "C" fn(log: Log, manifest: &mut Json) -> Status;

/// Takes a `log` record, whose level is from 1 (error) to 5 (trace). Any thread may call it.
pub type Log = extern "C" fn(level: usize, target: Slice<'_, u8>, message: Slice<'_, u8>);

/// Writes a range of an aggregate's groups.
pub type Emit =
    extern "C" fn(kernel: &mut Handle, start: usize, end: usize, out: &mut RawColumn) -> Status;

/// A plugin's entry points. From `evaluate` on, each is the method of that name on one of core's
/// three kernels.
#[repr(C)]
pub struct Interface {
    /// See [`Open`].
    pub open: Open,
    /// Binds a [`BindRequest`], and writes the [`Plan`](udfkit_core::Plan). `constants` has a column
    /// for each argument, absent where it varies.
    pub bind: extern "C" fn(
        request: Json,
        constants: Owned<RawColumn>,
        plan: &mut Json,
        bound: &mut Handle,
    ) -> Status,
    /// Makes a kernel for one thread. Threads may share `bound`.
    pub kernel: extern "C" fn(bound: &Handle, kernel: &mut Handle) -> Status,
    /// Evaluates a scalar function. With `failed`, failing rows are NULL and are listed there.
    pub evaluate: extern "C" fn(
        kernel: &mut Handle,
        batch: RawBatch<'_>,
        out: &mut RawColumn,
        failed: Option<&mut Owned<usize>>,
    ) -> Status,
    /// Adds fresh states to an aggregate.
    pub resize: extern "C" fn(kernel: &mut Handle, groups: usize) -> Status,
    /// Adds rows to their groups. `filter` is a boolean column without NULLs, or absent.
    pub update: extern "C" fn(
        kernel: &mut Handle,
        batch: RawBatch<'_>,
        groups: RawGroups<'_>,
        filter: &mut RawColumn,
    ) -> Status,
    /// Merges partial states into their groups.
    pub merge:
        extern "C" fn(kernel: &mut Handle, states: &mut RawColumn, groups: RawGroups<'_>) -> Status,
    /// Writes partial states.
    pub state: Emit,
    /// Writes an aggregate's results.
    pub finish: Emit,
    /// Gives a group a fresh state.
    pub reset: extern "C" fn(kernel: &mut Handle, group: usize) -> Status,
    /// Drops the first states.
    pub drop_first: extern "C" fn(kernel: &mut Handle, groups: usize) -> Status,
    /// Writes how many bytes the states take.
    pub size: extern "C" fn(kernel: &mut Handle, bytes: &mut usize) -> Status,
    /// Pushes a table function's rows to `sink`, and writes whether that wants more.
    pub process: extern "C" fn(
        kernel: &mut Handle,
        batch: RawBatch<'_>,
        sink: Callback<'_, RawRows>,
        wants_more: &mut bool,
    ) -> Status,
    /// As `process`, at the end of the input.
    pub close: extern "C" fn(
        kernel: &mut Handle,
        sink: Callback<'_, RawRows>,
        wants_more: &mut bool,
    ) -> Status,
}

/// A call site to bind.
#[derive(Debug, Serialize, Deserialize)]
pub struct BindRequest {
    /// The function's place in the manifest.
    pub function: usize,
    /// Each argument's type and SQL text.
    pub arguments: Vec<(SqlType, String)>,
    /// The host's settings and files.
    pub context: Context,
    /// The most detailed level that the host logs, or 0 for none.
    pub log_level: usize,
}

/// The arguments of a call.
#[repr(C)]
pub struct RawBatch<'a> {
    /// The number of rows.
    pub rows: usize,
    /// One for each argument: absent if it was bound as a constant, or is deferred.
    pub columns: Owned<RawColumn>,
    /// Computes a lazy argument for one row.
    pub deferred: Option<&'a Callback<'a, LazyValue>>,
}

/// A plugin's request for a lazy argument.
#[repr(C)]
pub struct LazyValue {
    /// Which argument.
    pub argument: usize,
    /// Which row of the batch.
    pub row: usize,
    /// Where the host puts a column of one row.
    pub value: RawColumn,
}

/// The group of each row.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawGroups<'a> {
    /// The group of each row, or empty if all have one group.
    pub each: Slice<'a, usize>,
    /// That one group.
    pub one: Option<&'a usize>,
}

/// A bounded batch of a table function's rows.
#[repr(C)]
pub struct RawRows {
    /// The input row that each came from. Empty for the rows from `close`.
    pub parents: Owned<u32>,
    /// The function's columns.
    pub columns: Owned<RawColumn>,
    /// Where the host says whether to go on.
    pub wants_more: bool,
}
