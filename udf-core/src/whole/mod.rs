//! Work on all of a column at once, for an author's `evaluate_batch` and for casts.

mod compose;
mod text;

use bytemuck::Pod;

use crate::Column;
use crate::cpu::Cpu;

impl Column {
    /// Replaces the rows with `convert` of each of `input`'s [`values`](Self::values), keeping its
    /// NULLs. `convert` also sees the arbitrary values under them.
    #[inline]
    pub fn map_from<A: Pod, B: Pod>(&mut self, input: &Self, convert: impl Fn(A) -> B) {
        self.clear();
        Cpu::best().run(
            input.values::<A>(),
            self.storage.lanes_mut().typed::<B>(),
            #[inline(always)]
            |values, lanes| {
                lanes.extend_from_iter(values.iter().map(|&value| convert(value)));
            },
        );
        // Last, so that a panic in `convert` leaves no NULLs without rows.
        self.validity.copy_from(&input.validity);
    }
}
