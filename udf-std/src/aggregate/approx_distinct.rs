//! `approx_distinct`.

use hyperloglockless::HyperLogLog;
use serde::{Deserialize, Serialize};
use udfkit::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// Hive's sketch also has 2 to the power of 12 registers.
const PRECISION: u8 = 12;
const MOST_LISTED: usize = 1000;

#[derive(Serialize, Deserialize)]
enum ApproxDistinct {
    /// The values' hashes, in order.
    Listed(Vec<u64>),
    Sketched(#[serde(with = "as_parts")] Box<HyperLogLog>),
}

/// A sketch's registers, and the two sums that it keeps of them. Its hasher is never used.
mod as_parts {
    use hyperloglockless::{DefaultHasher, HyperLogLog};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(
        sketch: &HyperLogLog,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let (registers, _, zeros, sum) = sketch.parts();
        (registers, zeros, sum).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Box<HyperLogLog>, D::Error> {
        let (registers, zeros, sum) = Deserialize::deserialize(deserializer)?;
        let hasher = DefaultHasher::seeded(&[0; 16]);
        Ok(Box::new(HyperLogLog::from_parts(registers, hasher, zeros, sum)))
    }
}

impl Default for ApproxDistinct {
    fn default() -> Self {
        Self::Listed(Vec::new())
    }
}

impl ApproxDistinct {
    #[inline]
    fn add(&mut self, hash: u64) {
        match self {
            Self::Sketched(sketch) => sketch.insert_hash(hash),
            Self::Listed(hashes) => {
                if let Err(place) = hashes.binary_search(&hash) {
                    hashes.insert(place, hash);
                }
                if hashes.len() > MOST_LISTED {
                    let mut sketch = Box::new(HyperLogLog::seeded(PRECISION, 0));
                    hashes.iter().for_each(|&hash| sketch.insert_hash(hash));
                    *self = Self::Sketched(sketch);
                }
            }
        }
    }
}

/// Stored states outlive a build, so this hashes bytes that do not depend on Rust's `Hash`.
#[inline]
fn stable_hash(value: Any) -> u64 {
    let of_bits = |bits: i64| xxh3_64(&bits.to_le_bytes());
    match value.view() {
        View::Int(number) => of_bits(number.into()),
        View::BigInt(number) => of_bits(number),
        View::Double(number) if !number.is_nan() => of_bits(number.to_bits() as i64),
        View::Date(date) => of_bits(date.to_epoch_days().into()),
        View::String(text) => xxh3_64(text.as_bytes()),
        View::Binary(bytes) => xxh3_64(bytes),
        _ => xxh3_64(value.to_string().as_bytes()),
    }
}

/// About how many different values there are. It is exact up to 1,000, and typically within 2% beyond.
///
/// ```sql
/// SELECT approx_distinct(x) FROM (SELECT explode(array('a', 'b', 'a', NULL)) AS x) t;
/// -- 2
/// ```
#[udaf(state = serde)]
impl ApproxDistinct {
    fn iterate(&mut self, x: Any) {
        self.add(stable_hash(x));
    }

    fn merge(&mut self, mut other: Self) -> Result<()> {
        if matches!(other, Self::Sketched(_)) {
            std::mem::swap(self, &mut other);
        }
        match (&mut *self, other) {
            (_, Self::Listed(hashes)) => hashes.into_iter().for_each(|hash| self.add(hash)),
            (Self::Sketched(own), Self::Sketched(other)) => {
                own.union(&other).map_err(|_| "the sketches differ in size")?;
            }
            (Self::Listed(_), Self::Sketched(_)) => unreachable!("the swap put the sketch first"),
        }
        Ok(())
    }

    fn terminate(&self) -> i64 {
        match self {
            Self::Listed(hashes) => hashes.len() as i64,
            Self::Sketched(sketch) => sketch.raw_count().round() as i64,
        }
    }
}
