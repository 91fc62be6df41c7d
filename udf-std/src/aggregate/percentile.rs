//! `percentile` and `percentile_approx`.

use std::hash::BuildHasher;
use std::ops::Bound::Excluded;
use std::ops::RangeBounds;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use udfkit::prelude::*;

use super::histogram::{Bin, Histogram};
use super::without_strings;

const DEFAULT_BINS: i32 = 10_000;

pub(super) type Answers = SmallVec<[f64; 4]>;

/// The fractions asked for, once a row has come. A lone one costs a group no allocation.
#[derive(Default, UdfType)]
struct Fractions {
    lone: Option<f64>,
    several: Option<Vec<f64>>,
}

impl Fractions {
    #[inline]
    fn get(&self) -> Option<&[f64]> {
        self.lone.as_ref().map(std::slice::from_ref).or(self.several.as_deref())
    }

    #[inline]
    fn set(&mut self, fractions: &[f64], allowed: impl RangeBounds<f64>) -> Result<()> {
        match (self.get(), fractions) {
            (Some(earlier), _) if earlier == fractions => {}
            (Some(_), _) => return Err("the fraction must be the same in every row".into()),
            _ if !fractions.iter().all(|fraction| allowed.contains(fraction)) => {
                return Err("a fraction must lie between 0 and 1".into());
            }
            (None, &[lone]) => self.lone = Some(lone),
            (None, _) => self.several = Some(fractions.to_vec()),
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        other.get().map_or(Ok(()), |fractions| self.set(fractions, ..))
    }

    fn map(&self, percentile: impl FnMut(f64) -> f64) -> Option<Answers> {
        Some(self.get()?.iter().copied().map(percentile).collect())
    }
}

/// A list is quicker than counts, but only counts keep many rows of few values small.
#[derive(Default, UdfType)]
pub(super) struct Exact {
    listed: Vec<i64>,
    counts: Option<Box<HashMap<i64, i64>>>,
    fractions: Fractions,
}

impl Exact {
    const LEAST_COUNTED: usize = 1 << 16;

    #[inline]
    pub fn add(&mut self, x: i64, fractions: &[f64]) -> Result<()> {
        self.list(x);
        self.fractions.set(fractions, 0.0..=1.0)
    }

    #[inline]
    fn list(&mut self, x: i64) {
        self.listed.push(x);
        if self.listed.len() >= Self::LEAST_COUNTED && self.listed.len().is_power_of_two() {
            self.count_if_smaller();
        }
    }

    /// Estimates the number of distinct values from those whose hash falls in a small range.
    #[cold]
    fn count_if_smaller(&mut self) {
        const SAMPLED: u64 = 64;
        let hasher = foldhash::quality::RandomState::default();
        let sample = self.listed.iter().filter(|x| hasher.hash_one(x).is_multiple_of(SAMPLED));
        if sample.collect::<HashSet<_>>().len() * SAMPLED as usize <= self.listed.len() / 4 {
            let counts = self.counts.get_or_insert_default();
            self.listed.drain(..).for_each(|x| *counts.entry(x).or_default() += 1);
        }
    }

    pub fn merge(&mut self, other: Self) -> Result<()> {
        other.listed.into_iter().for_each(|x| self.list(x));
        for (x, count) in other.counts.into_iter().flat_map(|counts| *counts) {
            *self.counts.get_or_insert_default().entry(x).or_default() += count;
        }
        self.fractions.merge(other.fractions)
    }

    fn percentiles(&self) -> Option<Answers> {
        self.percentiles_by(|rank, values| interpolated(rank, values.map(|x| x as f64)))
    }

    /// `pick` gets a rank, which may have a fraction, and the values at its floor and after that.
    pub fn percentiles_by(&self, pick: fn(f64, [i64; 2]) -> f64) -> Option<Answers> {
        let Some(counts) = &self.counts else {
            let mut values = SmallVec::<[_; 16]>::from_slice(&self.listed);
            return self.at_ranks(values.len() as i64, pick, |rank| {
                let (_, &mut value, later) = values.select_nth_unstable(rank as usize);
                [value, later.iter().copied().min().unwrap_or(value)]
            });
        };
        let counted = counts.iter().map(|(&x, &count)| (x, count));
        let mut running: Vec<_> = counted.chain(self.listed.iter().map(|&x| (x, 1))).collect();
        running.sort_unstable();
        let rows = running.iter_mut().fold(0, |rows, (_, count)| {
            *count += rows;
            *count
        });
        let ranked = |rank| running[running.partition_point(|run| run.1 <= rank)].0;
        self.at_ranks(rows, pick, |rank| [rank, (rank + 1).min(rows - 1)].map(ranked))
    }

    /// `ranked` gives the value that so many others precede, and the next one.
    fn at_ranks(
        &self,
        rows: i64,
        pick: fn(f64, [i64; 2]) -> f64,
        mut ranked: impl FnMut(i64) -> [i64; 2],
    ) -> Option<Answers> {
        self.fractions.map(|fraction| {
            let rank = (rows - 1) as f64 * fraction;
            pick(rank, ranked(rank as i64))
        })
    }
}

pub(super) fn interpolated(rank: f64, [low, high]: [f64; 2]) -> f64 {
    let (below, above) = (rank.floor(), rank.ceil());
    let is_exact = below == above || low == high;
    if is_exact { low } else { (above - rank) * low + (rank - below) * high }
}

#[derive(Default, UdfType)]
struct Approximate {
    histogram: Histogram,
    fractions: Fractions,
}

impl Approximate {
    #[inline]
    fn add(&mut self, x: f64, fractions: &[f64], bins: i32) -> Result<()> {
        self.fractions.set(fractions, (Excluded(0.0), Excluded(1.0)))?;
        self.histogram.add(x, bins)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.histogram.merge(other.histogram);
        self.fractions.merge(other.fractions)
    }

    fn percentiles(&self) -> Option<Answers> {
        let bins = self.histogram.bins()?;
        let rows: f64 = bins.iter().map(|bin| bin.y).sum();
        self.fractions.map(|fraction| {
            let (mut previous, mut passed) = (bins[0].x, 0.0);
            for &Bin { x, y } in &*bins {
                if (passed + y) / rows >= fraction {
                    let step = (fraction * rows - passed) * (x - previous) / y;
                    return if x == previous { x } else { previous + step };
                }
                (previous, passed) = (x, passed + y);
            }
            previous
        })
    }
}

#[derive(Default, UdfType)]
struct Percentile(Exact);

/// The exact percentile of integers at a fraction from 0 to 1, or at each of an array of fractions.
///
/// Between two values it interpolates. Its memory grows with the number of distinct values.
///
/// ```sql
/// SELECT percentile(x, 0.5), percentile(x, array(0, 1)) FROM (SELECT explode(array(1, 2)) AS x) t;
/// -- 1.5	[1.0,2.0]
/// ```
#[udaf]
impl Percentile {
    fn iterate(&mut self, x: i64, fraction: f64) -> Result<()> {
        self.0.add(x, &[fraction])
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn terminate(&self) -> Option<f64> {
        self.0.percentiles()?.pop()
    }
}

#[derive(Default, UdfType)]
struct Percentiles(Exact);

#[udaf(name = "percentile")]
impl Percentiles {
    fn iterate(&mut self, x: i64, fractions: &[f64]) -> Result<()> {
        self.0.add(x, fractions)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn terminate(&self) -> Option<ListOf<Answers>> {
        self.0.percentiles().map(ListOf)
    }
}

#[derive(Default, UdfType)]
struct PercentileApprox(Approximate);

/// An estimate of the percentile at a fraction between 0 and 1, or at each of an array of them.
///
/// It keeps a histogram of 10,000 bins, or as many as a third argument says.
///
/// ```sql
/// SELECT percentile_approx(x, 0.75) FROM (SELECT explode(array(1.0, 2.0, 3.0, 4.0)) AS x) t;
/// -- 3.0
/// ```
#[udaf(argument_types = without_strings)]
impl PercentileApprox {
    fn iterate(&mut self, x: f64, fraction: f64) -> Result<()> {
        self.0.add(x, &[fraction], DEFAULT_BINS)
    }

    fn iterate(&mut self, x: f64, fraction: f64, bins: i32) -> Result<()> {
        self.0.add(x, &[fraction], bins)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn terminate(&self) -> Option<f64> {
        self.0.percentiles()?.pop()
    }
}

#[derive(Default, UdfType)]
struct PercentilesApprox(Approximate);

#[udaf(name = "percentile_approx")]
impl PercentilesApprox {
    fn iterate(&mut self, x: f64, fractions: &[f64]) -> Result<()> {
        self.0.add(x, fractions, DEFAULT_BINS)
    }

    fn iterate(&mut self, x: f64, fractions: &[f64], bins: i32) -> Result<()> {
        self.0.add(x, fractions, bins)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn terminate(&self) -> Option<ListOf<Answers>> {
        self.0.percentiles().map(ListOf)
    }
}
