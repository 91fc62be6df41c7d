//! A tiny HiveQL evaluator for udfkit functions: one table a query, streamed on every core.
//!
//! ```
//! let mut session = udfkit_eval::Session::new()?;
//! let rows = session.sql("SELECT upper(word) FROM (SELECT explode(array('a', 'b')) AS word) t")?;
//! assert_eq!(rows.to_hive_text(), "A\nB\n");
//! # Ok::<(), udfkit_core::Error>(())
//! ```

#![forbid(unsafe_code)]

// A crate that no code names is not linked, and its functions are not registered.
use udfkit_std as _;

/// Returns an error of the named `ErrorKind`, with a formatted message.
macro_rules! bail {
    ($kind:ident, $($message:tt)*) => {{
        let error = udfkit_core::Error::new(format_args!($($message)*));
        return Err(error.with_kind(udfkit_core::ErrorKind::$kind));
    }};
}

mod chunk;
mod exec;
mod expr;
mod help;
mod monitor;
mod paths;
mod plan;
mod reference;
mod rows;
mod session;
mod settings;
mod sql;
mod stream;
mod table;
mod terminal;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;

pub use monitor::Monitor;
pub use reference::function_reference;
pub use rows::Rows;
pub use session::Session;
pub use stream::RowStream;
