//! `percentile` and `percentile_approx`.

use std::ops::Bound::Excluded;
use std::ops::RangeBounds;

use foldhash::HashMap;
use udfkit::prelude::*;

use super::histogram::{Bin, Histogram};
use super::without_strings;

const DEFAULT_BINS: i32 = 10_000;

/// The fractions asked for, once a row has come.
#[derive(Default, UdfType)]
struct Fractions(Option<Vec<f64>>);

impl Fractions {
    #[inline]
    fn set(&mut self, fractions: &[f64], allowed: impl RangeBounds<f64>) -> Result<()> {
        match &self.0 {
            Some(earlier) if earlier.iter().eq(fractions) => Ok(()),
            Some(_) => Err("the fraction must be the same in every row".into()),
            None if fractions.iter().all(|fraction| allowed.contains(fraction)) => {
                self.0 = Some(fractions.to_vec());
                Ok(())
            }
            None => Err("a fraction must lie between 0 and 1".into()),
        }
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        other.0.map_or(Ok(()), |fractions| self.set(&fractions, ..))
    }

    fn map(&self, percentile: impl FnMut(f64) -> f64) -> Option<Vec<f64>> {
        Some(self.0.as_ref()?.iter().copied().map(percentile).collect())
    }
}

/// A list is quicker than counts, but only counts keep many rows of few values small.
#[derive(Default, UdfType)]
struct Exact {
    listed: Vec<i64>,
    counts: HashMap<i64, i64>,
    fractions: Fractions,
}

impl Exact {
    const MOST_LISTED: usize = 1 << 16;

    #[inline]
    fn add(&mut self, x: i64, fractions: &[f64]) -> Result<()> {
        self.list(x);
        self.fractions.set(fractions, 0.0..=1.0)
    }

    #[inline]
    fn list(&mut self, x: i64) {
        self.listed.push(x);
        if self.listed.len() >= Self::MOST_LISTED {
            self.listed.drain(..).for_each(|x| *self.counts.entry(x).or_default() += 1);
        }
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        other.listed.into_iter().for_each(|x| self.list(x));
        for (x, count) in other.counts {
            *self.counts.entry(x).or_default() += count;
        }
        self.fractions.merge(other.fractions)
    }

    fn percentiles(&self) -> Option<Vec<f64>> {
        if self.counts.is_empty() {
            let mut values = self.listed.clone();
            let rows = values.len() as i64;
            return self.interpolate(rows, |rank| *values.select_nth_unstable(rank as usize).1);
        }
        let counted = self.counts.iter().map(|(&x, &count)| (x, count));
        let mut running: Vec<_> = counted.chain(self.listed.iter().map(|&x| (x, 1))).collect();
        running.sort_unstable();
        let rows = running.iter_mut().fold(0, |rows, (_, count)| {
            *count += rows;
            *count
        });
        self.interpolate(rows, |rank| running[running.partition_point(|run| run.1 <= rank)].0)
    }

    /// `ranked` gives the value that so many others precede.
    fn interpolate(&self, rows: i64, mut ranked: impl FnMut(i64) -> i64) -> Option<Vec<f64>> {
        self.fractions.map(|fraction| {
            let rank = (rows - 1) as f64 * fraction;
            let (below, above) = (rank.floor(), rank.ceil());
            let [low, high] = [below, above].map(|rank| ranked(rank as i64) as f64);
            if low == high { low } else { (above - rank) * low + (rank - below) * high }
        })
    }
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

    fn percentiles(&self) -> Option<Vec<f64>> {
        let bins = self.histogram.bins()?;
        let rows: f64 = bins.iter().map(|bin| bin.y).sum();
        self.fractions.map(|fraction| {
            let (mut previous, mut passed) = (bins[0].x, 0.0);
            for &Bin { x, y } in &bins {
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

    fn terminate(&self) -> Option<Vec<f64>> {
        self.0.percentiles()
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

    fn terminate(&self) -> Option<Vec<f64>> {
        self.0.percentiles()
    }
}
