//! The kernels around an author's loops. They are compiled once, and do the conversions, NULLs,
//! failures and fast paths.

mod aggregate;
mod dense;
mod distinct;
mod heap_gauge;
mod overload;
mod repeats;
mod runner;
mod scalar;
mod table;

pub(crate) use self::aggregate::{AggregateDriver, BoundStates};
pub(crate) use self::overload::{BoundOverload, ResultRules};
pub(crate) use self::scalar::ScalarDriver;
pub(crate) use self::table::TableDriver;
