//! Mathematics.

mod analysis;
mod integer;
mod random;
mod rounding;
