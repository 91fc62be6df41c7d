//! Mathematics.

mod analysis;
mod bucket;
mod cut;
mod hyperbolic;
mod integer;
mod random;
mod rounding;

pub(crate) use cut::Cut;
pub(crate) use random::JavaRandom;
