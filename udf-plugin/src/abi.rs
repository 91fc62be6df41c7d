//! The C interface between a host and a plugin, from which `include/udfkit.h` is generated.
//!
//! The top of that header gives the rules that all calls share. A change to a struct here, to the
//! JSON, or to a type's exact form in Arrow needs a new [`UDFKIT_INTERFACE_VERSION`]. A new JSON
//! field that has a default does not.

use std::ffi::{c_char, c_void};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};

/// The version of this interface. It ends the exported function's name, so that a host can refuse a
/// library without running any of its code.
pub const UDFKIT_INTERFACE_VERSION: u32 = 2;

/// The type of `udfkit_plugin_v2`, the one function that a plugin exports.
pub type UdfkitEntry = unsafe extern "C" fn() -> *const UdfkitPlugin;

/// A function bound to its arguments' types and constants. Threads may share it.
pub struct UdfkitCallSite {
    _opaque: (),
}

/// A call site's working state, which one thread uses at a time. It may outlive its call site.
pub struct UdfkitKernel {
    _opaque: (),
}

/// Why a call or a row failed.
#[repr(C)]
pub struct UdfkitError {
    /// The kind of error, such as "wrong_arguments", "failed", "panicked" or "host_misuse".
    pub kind: *const c_char,
    /// The cause, which holds none of a row's values.
    pub message: *const c_char,
    /// The failing row's place in its batch, or -1.
    pub row: i64,
    /// That row's arguments, shortened, or NULL. They are users' data, so keep them out of logs.
    pub row_values: *const c_char,
    /// Frees the error. It is never NULL in a plugin's error, and may be in a host's.
    pub release: Option<unsafe extern "C" fn(error: *mut UdfkitError)>,
}

/// A column that the host gives.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct UdfkitColumn {
    /// The values, or NULL where the plugin needs none. The plugin moves out an array that it reads.
    pub array: *mut FFI_ArrowArray,
    /// The array's layout, which is only borrowed, or NULL for the layout that is already agreed.
    pub schema: *const FFI_ArrowSchema,
    /// Whether the host vouches for the offsets and the UTF-8. If not, the plugin checks them.
    pub is_checked: bool,
}

/// The arguments of a call, for some rows.
#[repr(C)]
pub struct UdfkitBatch {
    /// The number of rows.
    pub rows: usize,
    /// The number of arguments.
    pub argument_count: usize,
    /// Each argument, with a value for each row or one for all. One that was bound as a constant
    /// needs no array, nor does a lazy one for which the host gives `compute_lazy`.
    pub arguments: *const UdfkitColumn,
}

/// What a host may do for a scalar function while it runs.
#[repr(C)]
pub struct UdfkitScalarCallbacks {
    /// The host's own pointer, which is passed to both functions.
    pub context: *mut c_void,
    /// Computes a lazy argument for one row, as an array of one value that it moves into
    /// `value->array`. It may set the other fields of `value` too. If this is NULL, the batch holds
    /// the lazy arguments.
    pub compute_lazy: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            argument: usize,
            row: usize,
            value: *mut UdfkitColumn,
        ) -> *mut UdfkitError,
    >,
    /// Takes each failing row in order, whose result is then NULL. The error is only borrowed. If
    /// this is NULL, the first failing row fails the call.
    pub row_failed:
        Option<unsafe extern "C" fn(context: *mut c_void, row: usize, error: *const UdfkitError)>,
}

/// The group of each row that goes into an aggregate.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct UdfkitGroups {
    /// A group for each row, or NULL if all rows have the group `one`.
    pub each: *const usize,
    /// The group of all rows, if `each` is NULL.
    pub one: usize,
    /// The number of groups. Fresh states are added until there are that many.
    pub count: usize,
}

/// A bounded batch of a table function's rows.
#[repr(C)]
pub struct UdfkitTableRows {
    /// The number of rows.
    pub rows: usize,
    /// The input row that each came from, in order, or NULL for the rows from `close`.
    pub parents: *const u32,
    /// The number of columns.
    pub column_count: usize,
    /// The columns. The host may move them out, and the plugin releases those that it leaves.
    pub columns: *mut FFI_ArrowArray,
    /// Each column's layout, or NULL if they are the agreed ones.
    pub schemas: *const FFI_ArrowSchema,
}

/// Where a table function's rows go.
#[repr(C)]
pub struct UdfkitSink {
    /// The host's own pointer, for `push` to read.
    pub context: *mut c_void,
    /// Takes some rows.
    pub push: unsafe extern "C" fn(
        sink: *mut UdfkitSink,
        rows: *const UdfkitTableRows,
    ) -> *mut UdfkitError,
    /// Set by `push` to stop the function, as for a LIMIT.
    pub is_full: bool,
}

/// What one thread has done so far in a plugin, for a host that profiles it.
#[repr(C)]
pub struct UdfkitActivity {
    /// Blocks of memory asked for. It stays 0 in a plugin without udfkit's allocator.
    pub allocations: u64,
    /// Rows that an author's `evaluate_batch` computed.
    pub batched_rows: u64,
    /// Rows that a vectorised loop computed.
    pub vectorised_rows: u64,
    /// Rows that took the result of an earlier row with the same arguments.
    pub reused_rows: u64,
}

/// A plugin's entry points.
#[repr(C)]
pub struct UdfkitPlugin {
    /// The first call. It points `manifest` at JSON that lists the functions and lives for ever.
    /// `log` may be NULL. If not, any thread may call it from now on, with a level from 1 (error) to
    /// 5 (trace).
    pub open: unsafe extern "C" fn(
        log: Option<unsafe extern "C" fn(level: u32, target: *const c_char, message: *const c_char)>,
        manifest: *mut *const c_char,
    ) -> *mut UdfkitError,

    /// Binds a call. `request` is JSON, at least `{"function": "name"}`. Each argument has a schema,
    /// which becomes its agreed layout, and a constant also has an array of one value.
    pub bind: unsafe extern "C" fn(
        request: *const c_char,
        argument_count: usize,
        arguments: *const UdfkitColumn,
        site: *mut *mut UdfkitCallSite,
    ) -> *mut UdfkitError,
    /// What binding decided, as JSON that lives as long as the call site.
    pub plan: unsafe extern "C" fn(site: *const UdfkitCallSite) -> *const c_char,
    /// Writes the usual layout of the results, which for a table function is a struct of its
    /// columns. Its timestamps are Arrow's own.
    pub result_schema: unsafe extern "C" fn(
        site: *const UdfkitCallSite,
        schema: *mut FFI_ArrowSchema,
    ) -> *mut UdfkitError,
    /// Writes the agreed layout of an aggregate's partial states.
    pub state_schema: unsafe extern "C" fn(
        site: *const UdfkitCallSite,
        schema: *mut FFI_ArrowSchema,
    ) -> *mut UdfkitError,
    /// Frees a call site.
    pub release_site: unsafe extern "C" fn(site: *mut UdfkitCallSite),

    /// Makes a kernel. With a `result_layout`, which is only borrowed, all results have that layout,
    /// and a value that it cannot hold is an error. With NULL, each result comes with its schema: the
    /// usual layout if that holds the timestamps, else one of another unit, else the extension type.
    pub new_kernel: unsafe extern "C" fn(
        site: *const UdfkitCallSite,
        result_layout: *const FFI_ArrowSchema,
        kernel: *mut *mut UdfkitKernel,
    ) -> *mut UdfkitError,
    /// Frees a kernel.
    pub release_kernel: unsafe extern "C" fn(kernel: *mut UdfkitKernel),

    /// Writes a scalar function's value for each row. `callbacks` may be NULL, and so may `schema`
    /// if the kernel has a `result_layout`.
    pub evaluate: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        batch: *const UdfkitBatch,
        callbacks: *const UdfkitScalarCallbacks,
        result: *mut FFI_ArrowArray,
        schema: *mut FFI_ArrowSchema,
    ) -> *mut UdfkitError,

    /// Adds fresh states to an aggregate until it has `group_count`.
    pub grow:
        unsafe extern "C" fn(kernel: *mut UdfkitKernel, group_count: usize) -> *mut UdfkitError,
    /// Adds rows to their groups. With a `filter`, a boolean column, only those where it is true.
    pub update: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        batch: *const UdfkitBatch,
        groups: UdfkitGroups,
        filter: *const UdfkitColumn,
    ) -> *mut UdfkitError,
    /// Writes the partial states of the groups from `start` up to `end`.
    pub states: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        start: usize,
        end: usize,
        states: *mut FFI_ArrowArray,
    ) -> *mut UdfkitError,
    /// Merges partial states, which `states` wrote, into their groups. NULLs are skipped.
    pub merge: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        states: *const UdfkitColumn,
        groups: UdfkitGroups,
    ) -> *mut UdfkitError,
    /// As `states`, but as a binary column whose values say what they are, for a host to keep.
    pub store: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        start: usize,
        end: usize,
        stored: *mut FFI_ArrowArray,
    ) -> *mut UdfkitError,
    /// As `merge`, for what `store` wrote in this build of the plugin or an earlier one.
    pub restore: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        stored: *const UdfkitColumn,
        groups: UdfkitGroups,
    ) -> *mut UdfkitError,
    /// Writes the results of the groups from `start` up to `end`, which can still be updated.
    /// `schema` is as for `evaluate`.
    pub results: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        start: usize,
        end: usize,
        results: *mut FFI_ArrowArray,
        schema: *mut FFI_ArrowSchema,
    ) -> *mut UdfkitError,
    /// Gives a group a fresh state.
    pub reset: unsafe extern "C" fn(kernel: *mut UdfkitKernel, group: usize) -> *mut UdfkitError,
    /// Drops the first `groups` states, and renumbers the rest from 0.
    pub drop_first:
        unsafe extern "C" fn(kernel: *mut UdfkitKernel, groups: usize) -> *mut UdfkitError,
    /// Writes how many bytes the states take, heap included.
    pub size:
        unsafe extern "C" fn(kernel: *mut UdfkitKernel, bytes: *mut usize) -> *mut UdfkitError,

    /// Pushes the rows that a table function gives for a batch. With `outer`, an input row that
    /// gives none gives one row of NULLs.
    pub process: unsafe extern "C" fn(
        kernel: *mut UdfkitKernel,
        batch: *const UdfkitBatch,
        outer: bool,
        sink: *mut UdfkitSink,
    ) -> *mut UdfkitError,
    /// Pushes the rows that a table function gives at the end of its input.
    pub close:
        unsafe extern "C" fn(kernel: *mut UdfkitKernel, sink: *mut UdfkitSink) -> *mut UdfkitError,

    /// The calling thread's counts.
    pub activity: extern "C" fn() -> UdfkitActivity,
}
