//! Random numbers.

use std::cell::RefCell;

use rand::RngExt;
use rand::rngs::SmallRng;
use udfkit::prelude::*;

/// The generator that `java.util.Random` specifies, so that a seed gives Hive's numbers.
#[derive(Clone)]
pub(crate) struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    pub fn new(seed: i64) -> Self {
        Self(seed as u64 ^ Self::MULTIPLIER)
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) % (1 << 48);
        self.0 >> (48 - count)
    }

    pub fn fraction(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1_u64 << 53) as f64
    }
}

#[derive(Default)]
struct Rand(Option<JavaRandom>);

/// A random number from 0 up to 1, for each row. With a seed, the sequence is always the same.
///
/// ```sql
/// SELECT rand(42), rand() < 1;
/// -- 0.7275636800328681	true
/// ```
#[udf(volatile)]
impl Rand {
    fn evaluate() -> f64 {
        thread_local!(static SOURCE: RefCell<SmallRng> = RefCell::new(rand::make_rng()));
        SOURCE.with_borrow_mut(RngExt::random)
    }

    fn evaluate(&mut self, seed: Option<i64>) -> f64 {
        self.0.get_or_insert_with(|| JavaRandom::new(seed.unwrap_or(0))).fraction()
    }
}
