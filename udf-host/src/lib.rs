//! Runs udfkit functions on Arrow arrays. It holds what every engine needs, so that an engine's
//! adapter only says how its own plans and batches look.
//!
//! Bind a [`CallSite`] once for each call in a query. Each thread then takes an [`ArrowScalar`], an
//! [`ArrowAggregate`] or an [`ArrowTable`] from it. Arguments may have any Arrow layout of their
//! types, and one of another type is an error.

#![forbid(unsafe_code)]

mod aggregate;
mod dictionary;
mod inputs;
mod layout;
mod lossless;
mod narrowing;
mod scalar;
mod site;
mod table;

pub use self::aggregate::ArrowAggregate;
pub use self::inputs::{ArrowInputs, Datum};
pub use self::lossless::LosslessLayout;
pub use self::scalar::ArrowScalar;
pub use self::site::{ArrowArgument, CallSite};
pub use self::table::{ArrowTable, Lateral, LateralRows, TableRows, TableStream};
