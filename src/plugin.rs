//! Makes a crate a loadable library.

/// Exports the crate's functions, and those of the crates that it links, from a `cdylib`.
///
/// ```
/// use udfkit::prelude::*;
///
/// #[udf]
/// fn twice(x: i64) -> Option<i64> {
///     x.checked_mul(2)
/// }
///
/// udfkit::export_plugin!();
/// # fn main() {}
/// ```
///
/// - `builtins` exports Hive's built-ins too. It needs the feature of that name.
/// - `prefix = "rs_"` goes before every name and alias.
///
/// A library calls it once, and cannot be built with `panic = "abort"`.
#[macro_export]
macro_rules! export_plugin {
    ($(prefix = $prefix:literal $(,)?)?) => {
        $crate::export_plugin!(@export false, $($prefix)?);
    };
    (builtins $(, prefix = $prefix:literal)? $(,)?) => {
        const _: () = ::core::assert!($crate::plugin::HAS_BUILTINS, "`export_plugin!(builtins)` needs udfkit's feature `builtins`");
        $crate::export_plugin!(@export true, $($prefix)?);
    };
    (prefix = $prefix:literal, builtins $(,)?) => {
        $crate::export_plugin!(builtins, prefix = $prefix);
    };
    (@export $builtins:literal, $($prefix:literal)?) => {
        const _: () = {
            static EXPORTS: $crate::plugin::Exports = $crate::plugin::Exports {
                name: ::core::env!("CARGO_CRATE_NAME"),
                version: ::core::env!("CARGO_PKG_VERSION"),
                builtins: $builtins,
                prefix: ::core::concat!($($prefix)?),
                release: ::core::option_env!("UDFKIT_RELEASE"),
            };
            $crate::plugin::export!(EXPORTS);
            $crate::__export_jni!(EXPORTS);
            $crate::__export_duckdb!(EXPORTS);
            $crate::__export_python!(EXPORTS);
        };
    };
    ($($other:tt)*) => {
        ::core::compile_error!("the options of `export_plugin!` are `builtins` and `prefix = \"…\"`");
    };
}

/// Exports the entry that a JVM calls as it loads the library.
#[cfg(feature = "jvm")]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_jni {
    ($exports:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn JNI_OnLoad(
            vm: *mut ::core::ffi::c_void,
            _reserved: *mut ::core::ffi::c_void,
        ) -> i32 {
            // SAFETY: only the JVM calls this, as it loads the library.
            unsafe {
                $crate::plugin::on_load(vm, &$exports.library_name(), || $exports.functions())
            }
        }
    };
}

#[cfg(not(feature = "jvm"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_jni {
    ($exports:expr) => {};
}

/// Exports the entry that DuckDB calls as it loads the library.
#[cfg(feature = "duckdb")]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_duckdb {
    ($exports:expr) => {
        #[unsafe(export_name = ::core::concat!(::core::env!("CARGO_CRATE_NAME"), "_init_c_api"))]
        unsafe extern "C" fn load_into_duckdb(
            info: *mut ::core::ffi::c_void,
            access: *const ::core::ffi::c_void,
        ) -> bool {
            // SAFETY: only DuckDB calls this, as it loads the library.
            unsafe {
                $crate::plugin::load_into_duckdb(info, access, $exports.name, || {
                    $exports.functions()
                })
            }
        }
    };
}

#[cfg(not(feature = "duckdb"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_duckdb {
    ($exports:expr) => {};
}

/// Tells the Python module, whose entry is its own, which functions it has.
#[cfg(feature = "python")]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_python {
    ($exports:expr) => {
        $crate::__private::submit! { $crate::plugin::ExportedToPython(|| $exports.functions()) }
    };
}

#[cfg(not(feature = "python"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_python {
    ($exports:expr) => {};
}

#[cfg(feature = "duckdb")]
pub use udfkit_duckdb::load as load_into_duckdb;
#[cfg(feature = "jvm")]
pub use udfkit_jvm::on_load;
pub use udfkit_plugin::{Exports, export};
#[cfg(feature = "python")]
pub use udfkit_python::Exported as ExportedToPython;

/// Whether Hive's built-ins are linked.
pub const HAS_BUILTINS: bool = cfg!(feature = "builtins");
