//! The streaming histogram of Ben-Haim and Tom-Tov, and `histogram_numeric`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use udfkit::prelude::*;

use super::without_strings;
use crate::order::Ordered;

/// `y` values, whose mean is `x`.
#[derive(Clone, Copy, UdfType)]
pub struct Bin {
    pub x: f64,
    pub y: f64,
}

/// Exact while there are at most `limit` distinct values. Past that, the closest bins join.
#[derive(Clone, Default, UdfType)]
pub struct Histogram {
    limit: i32,
    bins: Vec<Bin>,
}

impl Histogram {
    /// Bins are joined in bulk, once so many more than the limit have gathered.
    const SLACK: usize = 256;

    #[inline]
    pub fn add(&mut self, x: f64, limit: i32) -> Result<()> {
        if limit < 1 {
            return Err("the number of bins must be positive".into());
        }
        self.limit = limit;
        self.bins.push(Bin { x, y: 1.0 });
        self.make_room();
        Ok(())
    }

    pub fn merge(&mut self, other: Self) {
        self.limit = self.limit.max(other.limit);
        self.bins.extend(other.bins);
        self.make_room();
    }

    /// At most `limit` bins, in order. `None` if there were no values.
    pub fn bins(&self) -> Option<Vec<Bin>> {
        let mut finished = self.clone();
        finished.shrink();
        Some(finished.bins).filter(|bins| !bins.is_empty())
    }

    #[inline]
    fn make_room(&mut self) {
        if self.bins.len() > 2 * self.limit as usize + Self::SLACK {
            self.shrink();
        }
    }

    fn shrink(&mut self) {
        self.bins.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        self.bins.dedup_by(|later, kept| {
            let is_same = later.x.equals(kept.x);
            kept.y += if is_same { later.y } else { 0.0 };
            is_same
        });
        if self.bins.len() > self.limit as usize {
            join_closest(&mut self.bins, self.limit as usize);
        }
    }
}

/// Joins the two closest neighbours of the sorted `bins`, again and again, until `limit` are left.
fn join_closest(bins: &mut Vec<Bin>, limit: usize) {
    // Gaps are not negative, so their bits have their order.
    let gap = |bins: &[Bin], left: usize, right: usize| {
        Reverse(((bins[right].x - bins[left].x).abs().to_bits(), left, right))
    };
    let count = bins.len();
    let mut gaps: BinaryHeap<_> = (1..count).map(|right| gap(bins, right - 1, right)).collect();
    let mut before: Vec<_> = (0..count).map(|bin| bin.checked_sub(1)).collect();
    let mut after: Vec<_> = (1..count).map(Some).chain([None]).collect();
    for _ in limit..count {
        let is_current = |entry @ &Reverse((_, left, right)): &Reverse<(u64, usize, usize)>| {
            after[left] == Some(right) && *entry == gap(bins, left, right)
        };
        let Some(Reverse((_, left, right))) = std::iter::from_fn(|| gaps.pop()).find(is_current)
        else {
            break;
        };
        let (a, b) = (bins[left], bins[right]);
        let y = a.y + b.y;
        bins[left] = Bin { x: a.x * (a.y / y) + b.x / y * b.y, y };
        bins[right].y = 0.0;
        after[left] = after[right].take();
        if let Some(next) = after[left] {
            before[next] = Some(left);
            gaps.push(gap(bins, left, next));
        }
        gaps.extend(before[left].map(|previous| gap(bins, previous, left)));
    }
    bins.retain(|bin| bin.y > 0.0);
}

#[derive(Default, UdfType)]
struct HistogramNumeric(Histogram);

/// A histogram of at most so many bins, unevenly spaced: each has its centre `x` and its count `y`.
///
/// ```sql
/// SELECT histogram_numeric(x, 2) FROM (SELECT explode(array(1, 2, 10)) AS x) t;
/// -- [{"x":1.5,"y":2.0},{"x":10.0,"y":1.0}]
/// ```
#[udaf(argument_types = without_strings)]
impl HistogramNumeric {
    fn iterate(&mut self, x: f64, bins: i32) -> Result<()> {
        if bins < 2 {
            return Err("a histogram has at least two bins".into());
        }
        self.0.add(x, bins)
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn terminate(&self) -> Option<Vec<Bin>> {
        self.0.bins()
    }
}
