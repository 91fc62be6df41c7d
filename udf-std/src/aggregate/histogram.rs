//! The streaming histogram of Ben-Haim and Tom-Tov, and `histogram_numeric`.

use std::borrow::Cow;

use udfkit::prelude::*;

use super::without_strings;
use crate::math::JavaRandom;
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
    #[udf(skip)]
    ties: TieBreaker,
}

impl Histogram {
    /// Up to so many bins are joined as Hive does, with a pass over them all for each new value.
    const MOST_JOINED_SINGLY: i32 = 256;
    /// More bins are joined in bulk, once so many more than twice the limit have gathered.
    const SLACK: usize = 256;

    #[inline]
    pub fn add(&mut self, x: f64, limit: i32) -> Result<()> {
        if limit < 1 {
            return Err("the number of bins must be positive".into());
        }
        let is_sorted = std::mem::replace(&mut self.limit, limit) <= Self::MOST_JOINED_SINGLY;
        if is_sorted && limit <= Self::MOST_JOINED_SINGLY {
            self.insert(x);
        } else {
            self.bins.push(Bin { x, y: 1.0 });
            self.make_room();
        }
        Ok(())
    }

    pub fn merge(&mut self, other: Self) {
        self.limit = self.limit.max(other.limit);
        self.bins.extend(other.bins);
        self.make_room();
    }

    /// At most `limit` bins, in order. `None` if there were no values.
    pub fn bins(&self) -> Option<Cow<'_, [Bin]>> {
        let limit = self.limit as usize;
        let mut bins = Cow::from(&self.bins);
        if !bins.is_sorted_by(|a, b| a.x < b.x) {
            sort(bins.to_mut());
        }
        while bins.len() > limit {
            join_closest(bins.to_mut(), limit);
        }
        Some(bins).filter(|bins| !bins.is_empty())
    }

    fn insert(&mut self, x: f64) {
        let at = self.bins.partition_point(|bin| bin.x.total_cmp(&x).is_lt() && !bin.x.equals(x));
        match self.bins.get_mut(at) {
            Some(bin) if bin.x.equals(x) => bin.y += 1.0,
            _ => self.bins.insert(at, Bin { x, y: 1.0 }),
        }
        self.join_singly();
    }

    #[inline]
    fn make_room(&mut self) {
        while self.bins.len() > 2 * self.limit as usize + Self::SLACK {
            sort(&mut self.bins);
            join_closest(&mut self.bins, self.limit as usize);
        }
        if self.limit <= Self::MOST_JOINED_SINGLY {
            sort(&mut self.bins);
            self.join_singly();
        }
    }

    /// Joins the two closest of the sorted bins, until there are few enough.
    fn join_singly(&mut self) {
        while self.bins.len() > self.limit.max(1) as usize {
            let (mut at, mut narrowest, mut tied) = (0, u64::MAX, 0);
            for (place, pair) in self.bins.windows(2).enumerate() {
                let gap = gap(pair[0], pair[1]);
                if gap < narrowest {
                    (at, narrowest, tied) = (place, gap, 1);
                } else if gap == narrowest {
                    tied += 1;
                    at = if self.ties.is_one_in(tied) { place } else { at };
                }
            }
            let right = self.bins.remove(at + 1);
            self.bins[at] = join(self.bins[at], right);
        }
    }
}

/// Chooses among equal gaps by Hive's fixed sequence of random numbers.
#[derive(Clone)]
struct TieBreaker(JavaRandom);

impl Default for TieBreaker {
    fn default() -> Self {
        Self(JavaRandom::new(31_183))
    }
}

impl TieBreaker {
    fn is_one_in(&mut self, count: u32) -> bool {
        self.0.fraction() <= 1.0 / f64::from(count)
    }
}

/// The distance between two bins. It is not negative, so its bits sort as the number does.
fn gap(left: Bin, right: Bin) -> u64 {
    (right.x - left.x).abs().to_bits()
}

fn join(a: Bin, b: Bin) -> Bin {
    let y = a.y + b.y;
    Bin { x: a.x * (a.y / y) + b.x / y * b.y, y }
}

/// Sorts the bins, of which the first are usually in order, and joins those of one value.
fn sort(bins: &mut Vec<Bin>) {
    bins.sort_by(|a, b| a.x.total_cmp(&b.x));
    bins.dedup_by(|later, kept| {
        let is_same = later.x.equals(kept.x);
        kept.y += if is_same { later.y } else { 0.0 };
        is_same
    });
}

/// Makes most of the joins that would leave `limit` of the sorted `bins`, if each were of the two
/// closest neighbours. A join only widens the gaps beside it. So with `n` joins to go, a gap among
/// the `n` narrowest that is no wider than its neighbours is sure to be closed, and can be at once.
fn join_closest(bins: &mut Vec<Bin>, limit: usize) {
    let Some(mut joins @ 1..) = bins.len().checked_sub(limit) else { return };
    let mut gaps: Vec<_> = bins.windows(2).map(|pair| gap(pair[0], pair[1])).collect();
    let (narrower, &mut widest, _) = gaps.select_nth_unstable(joins - 1);
    let mut ties = 1 + narrower.iter().filter(|&&gap| gap == widest).count();
    // `bins[..kept]` have no gap to close but perhaps their last, and `bins[next..]` are unseen.
    let (mut kept, mut next) = (0, 0);
    loop {
        let following = bins.get(next).copied();
        if let [.., a, b] = bins[..kept]
            && joins > 0
            && (gap(a, b) < widest || (gap(a, b) == widest && ties > 0))
            && following.is_none_or(|following| gap(a, b) <= gap(b, following))
        {
            (joins, ties) = (joins - 1, ties - usize::from(gap(a, b) == widest));
            (kept, next) = (kept - 2, next - 1);
            bins[next] = join(a, b);
        } else if let Some(following) = following {
            bins[kept] = following;
            (kept, next) = (kept + 1, next + 1);
        } else {
            return bins.truncate(kept);
        }
    }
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
        self.0.bins().map(Cow::into_owned)
    }
}
