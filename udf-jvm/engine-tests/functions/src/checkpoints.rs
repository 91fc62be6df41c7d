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

/// `WeightedMean` after a rebuild that swapped its fields and added an optional one.
#[derive(Default, UdfType)]
struct ReorderedMean {
    weight: f64,
    last: Option<f64>,
    sum: f64,
}

#[udaf]
impl ReorderedMean {
    fn iterate(&mut self, value: f64, weight: f64) {
        self.merge(Self { weight, last: Some(value), sum: value * weight });
    }

    fn merge(&mut self, other: Self) {
        self.weight += other.weight;
        self.last = other.last.or(self.last);
        self.sum += other.sum;
    }

    fn terminate(&self) -> f64 {
        self.sum / self.weight
    }
}

/// `WeightedMean` after a rebuild that gave a field another meaning.
#[derive(Default, UdfType)]
struct UnweightedMean {
    sum: f64,
    count: f64,
}

#[udaf]
impl UnweightedMean {
    fn iterate(&mut self, value: f64, _weight: f64) {
        self.merge(Self { sum: value, count: 1.0 });
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn terminate(&self) -> f64 {
        self.sum / self.count
    }
}
