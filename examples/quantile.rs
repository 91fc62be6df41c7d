//! A sketch from Apache DataSketches, which travels in its own format.

use datasketches::tdigest::TDigestMut;
use udfkit::prelude::*;

#[derive(Default)]
struct ApproxMedian(TDigestMut);

/// About the median of a group's numbers, in bounded memory.
///
/// ```sql
/// SELECT approx_median(x) FROM (SELECT explode(array(5, 1, NULL, 3)) AS x) t;
/// -- 3.0
/// ```
#[udaf(state = bytes)]
impl ApproxMedian {
    fn iterate(&mut self, x: f64) {
        self.0.update(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(&other.0);
    }

    fn terminate(&self) -> Result<Option<f64>> {
        Ok(self.0.clone().quantile(0.5)?)
    }

    #[expect(clippy::wrong_self_convention, reason = "the digest compresses itself first")]
    fn to_bytes(&mut self) -> Vec<u8> {
        self.0.serialize()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(TDigestMut::deserialize(bytes)?))
    }
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT approx_median(x) FROM (SELECT explode(array(9, 2, 7, 4, 5)) AS x) t";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
