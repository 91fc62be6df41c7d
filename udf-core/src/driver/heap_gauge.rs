//! Keeps track of the memory that an aggregate's states own.

/// Measuring the states' heap visits all of it, and hosts ask after every batch. So a large heap is
/// measured again only when its input has grown by an eighth, and is extrapolated in between.
#[derive(Default)]
pub(super) struct HeapGauge {
    /// Bytes of input, and groups reset, since the last measure.
    pub(super) fed: usize,
    pub(super) resets: usize,
    /// The heap, the groups and all the input at the last measure.
    heap: usize,
    groups: usize,
    fed_before: usize,
}

impl HeapGauge {
    pub(super) fn read(&mut self, groups: usize, measure: impl FnOnce() -> usize) -> usize {
        const SMALL: usize = 1 << 12;
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let growth = share(self.fed, self.fed_before)
            .max(share(groups.saturating_sub(self.groups), self.groups));
        // Visiting a heap costs about as much as being fed it, so then measuring is no burden either.
        let is_cheap = self.heap + self.groups <= SMALL + self.fed;
        if is_cheap || growth.max(share(self.resets, self.groups)) >= 0.125 {
            *self = Self {
                fed: 0,
                resets: 0,
                heap: measure(),
                groups,
                fed_before: self.fed_before + self.fed,
            };
            return self.heap;
        }
        (self.heap as f64 * (1.0 + growth)) as usize
    }
}
