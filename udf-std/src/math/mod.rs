//! Mathematics.

mod analysis;
mod cut;
mod integer;
mod random;
mod rounding;

pub(crate) use cut::Cut;
pub(crate) use random::JavaRandom;
