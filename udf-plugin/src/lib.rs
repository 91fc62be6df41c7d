//! Loadable libraries of udfkit functions.
//!
//! A plugin is a `cdylib` that calls `udfkit::export_plugin!()`. With the feature `host`,
//! `Library::load` gives its functions, which bind and run as linked ones do. Between the two lies
//! a small C interface, the [`abi`], so they may come from different compilers and versions of Arrow.

pub mod abi;
mod crossing;
mod exports;
mod guest;
#[cfg(feature = "host")]
pub mod jar;
mod library;
#[cfg(feature = "host")]
mod loader;

pub use exports::Exports;
pub use library::{Library, Manifest};

/// What [`export!`] expands to.
#[doc(hidden)]
pub mod __private {
    pub use crate::guest::{Log, entry_points, open};
}

/// Exports the C interface for an [`Exports`]. Authors call `udfkit::export_plugin!`, which calls this.
#[macro_export]
macro_rules! export {
    ($exports:expr) => {
        #[cfg(not(panic = "unwind"))]
        ::core::compile_error!(
            "a udfkit plugin cannot be built with `panic = \"abort\"`: a panic in one function would end the whole host \
             process instead of failing its query. Remove that line from the profile in Cargo.toml"
        );

        const _: () = {
            unsafe extern "C" fn open(
                log: ::core::option::Option<$crate::__private::Log>,
                manifest: *mut *const ::core::ffi::c_char,
            ) -> *mut $crate::abi::UdfkitError {
                let exports = &$exports;
                // SAFETY: the host keeps the interface's rules.
                unsafe { $crate::__private::open(exports, log, manifest) }
            }

            // The name ends with `abi::UDFKIT_INTERFACE_VERSION`.
            #[unsafe(no_mangle)]
            extern "C" fn udfkit_plugin_v2() -> *const $crate::abi::UdfkitPlugin {
                static PLUGIN: $crate::abi::UdfkitPlugin = $crate::__private::entry_points(open);
                &PLUGIN
            }
        };
    };
}
