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

    fn map(&self, percentile: impl Fn(f64) -> f64) -> Option<Vec<f64>> {
        Some(self.0.as_ref()?.iter().copied().map(percentile).collect())
    }
}

#[derive(Default, UdfType)]
struct Exact {
    counts: HashMap<i64, i64>,
    fractions: Fractions,
}

impl Exact {
    #[inline]
    fn add(&mut self, x: i64, fractions: &[f64]) -> Result<()> {
        *self.counts.entry(x).or_default() += 1;
        self.fractions.set(fractions, 0.0..=1.0)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        for (x, count) in other.counts {
            *self.counts.entry(x).or_default() += count;
        }
        self.fractions.merge(other.fractions)
    }

    fn percentiles(&self) -> Option<Vec<f64>> {
        let mut running: Vec<_> = self.counts.iter().map(|(&x, &count)| (x, count)).collect();
        running.sort_unstable();
        let rows = running.iter_mut().fold(0, |rows, (_, count)| {
            *count += rows;
            *count
        });
        let at = |rank| running[running.partition_point(|&(_, rows)| rows as f64 <= rank)].0 as f64;
        self.fractions.map(|fraction| {
            let rank = (rows - 1) as f64 * fraction;
            let (below, above) = (rank.floor(), rank.ceil());
            if at(below) == at(above) {
                return at(below);
            }
            (above - rank) * at(below) + (rank - below) * at(above)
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
