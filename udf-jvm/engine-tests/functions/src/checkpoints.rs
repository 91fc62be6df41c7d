//! The aggregates whose states are in the stored checkpoints. Their fields must stay as they are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use udfkit::prelude::*;

#[derive(Default, UdfType)]
struct WeightedMean {
    sum: f64,
    weight: f64,
}

#[udaf]
impl WeightedMean {
    fn iterate(&mut self, value: f64, weight: f64) {
        self.merge(Self { sum: value * weight, weight });
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.weight += other.weight;
    }

    fn terminate(&self) -> f64 {
        self.sum / self.weight
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    counts: BTreeMap<String, u32>,
    total: u64,
}

#[udaf(state = serde)]
impl Tally {
    fn iterate(&mut self, word: &str) {
        self.merge(Self { counts: [(word.to_owned(), 1)].into(), total: 1 });
    }

    fn merge(&mut self, other: Self) {
        for (word, count) in other.counts {
            *self.counts.entry(word).or_default() += count;
        }
        self.total += other.total;
    }

    fn terminate(&self) -> String {
        format!("{:?} of {}", self.counts, self.total)
    }
}
