//! Hive-style user-defined functions in plain Rust.

#[cfg(feature = "plugin")]
#[doc(hidden)]
pub mod plugin;

pub use udfkit_core::*;
#[cfg(feature = "eval")]
pub use udfkit_eval::{Monitor, RowStream, Rows, Session};
#[cfg(feature = "builtins")]
use udfkit_std as _;

/// What an author of functions needs.
pub mod prelude {
    pub use udfkit_core::prelude::*;
    #[cfg(feature = "eval")]
    pub use udfkit_eval::Session;
}
