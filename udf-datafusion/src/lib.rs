//! Runs udfkit functions, linked or loaded, in Apache DataFusion.
//!
//! [`register`] adds your functions to a session and [`register_hive`] adds Hive's built-ins.
//! [`sql`] and [`LateralView`] run table functions over the rows of a table.

#![forbid(unsafe_code)]

#[cfg(doctest)]
#[doc = include_str!("../../docs/datafusion.md")]
mod manual {}

mod aggregate;
mod binding;
mod error;
mod placed;
mod planner;
mod register;
mod scalar;
mod settings;
mod table;
mod written;

pub use error::cause;
pub use planner::call;
pub use register::{register, register_hive};
pub use settings::add_file;
pub use table::{LateralView, sql};
