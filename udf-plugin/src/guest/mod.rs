//! The plugin's end of the interface: the host layer as C functions.
//!
//! Each `unsafe` function here needs its caller to keep the rules at the top of the header.

mod aggregate;
mod arguments;
mod kernel;
mod logger;
mod results;
mod scalar;
mod site;
mod table;

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use udfkit_core::{Activity, Registry, Result};

use crate::Exports;
use crate::abi::{UdfkitActivity, UdfkitError, UdfkitPlugin};
use crate::crossing::error::report;
use crate::crossing::{c_text, misuse};

pub use self::logger::Log;

struct Opened {
    registry: Registry,
    manifest: CString,
}

static OPENED: OnceLock<Result<Opened>> = OnceLock::new();

/// The entry points, of which only `open` is the exporting crate's own.
pub const fn entry_points(
    open: unsafe extern "C" fn(Option<Log>, *mut *const c_char) -> *mut UdfkitError,
) -> UdfkitPlugin {
    UdfkitPlugin {
        open,
        bind: site::bind,
        plan: site::plan,
        result_schema: site::result_schema,
        state_schema: site::state_schema,
        release_site: release::<_, site::BoundCall>,
        new_kernel: kernel::new_kernel,
        release_kernel: release::<_, kernel::Kernel>,
        evaluate: scalar::evaluate,
        grow: aggregate::grow,
        update: aggregate::update,
        states: aggregate::states,
        merge: aggregate::merge,
        store: aggregate::store,
        restore: aggregate::restore,
        results: aggregate::results,
        reset: aggregate::reset,
        drop_first: aggregate::drop_first,
        size: aggregate::size,
        process: table::process,
        close: table::close,
        activity,
    }
}

pub(crate) extern "C" fn activity() -> UdfkitActivity {
    let Activity { allocations, batched_rows, vectorised_rows, reused_rows } =
        Activity::of_this_thread();
    UdfkitActivity { allocations, batched_rows, vectorised_rows, reused_rows }
}

/// The body of [`UdfkitPlugin::open`].
///
/// # Safety
/// `manifest` can be written, and any thread may call `log` with valid texts for ever.
pub unsafe fn open(
    exports: &Exports,
    log: Option<Log>,
    manifest: *mut *const c_char,
) -> *mut UdfkitError {
    report(|| {
        if let Some(log) = log {
            // SAFETY: the caller's promise.
            unsafe { logger::forward_to(log) };
        }
        let opened = OPENED.get_or_init(|| {
            let (library, mut registry) = (exports.library()?, Registry::default());
            library.functions().iter().for_each(|function| registry.insert(function.clone()));
            Ok(Opened { registry, manifest: c_text(&serde_json::to_string(library.manifest())?) })
        });
        let text = opened.as_ref().map_err(Clone::clone)?.manifest.as_ptr();
        // SAFETY: the caller's promise.
        unsafe { manifest.write(text) };
        Ok(())
    })
}

fn registry() -> Result<&'static Registry> {
    let opened = OPENED.get().ok_or_else(|| misuse("the host must call `open` first"))?;
    Ok(&opened.as_ref().map_err(Clone::clone)?.registry)
}

/// Drops the `T` whose box the host knows as an `Opaque`.
unsafe extern "C" fn release<Opaque, T>(handle: *mut Opaque) {
    let dropped = udfkit_core::contain(|| {
        // SAFETY: the host gives back, once, what `bind` or `new_kernel` made.
        drop(unsafe { Box::from_raw(handle.cast::<T>()) });
        Ok(())
    });
    if let Err(error) = dropped {
        log::error!("a destructor {error}");
    }
}

/// A list that the host gave, which may be NULL if it has no items.
///
/// # Safety
/// Otherwise `start` points at `count` items that outlive the slice.
unsafe fn list<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}
