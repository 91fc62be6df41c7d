//! Where the items of each array or map lie in a column's children.

use std::ops::Range;

use arrow_array::OffsetSizeTrait;
use arrow_buffer::OffsetBuffer;

use super::RowSet;
use super::buffer::Buf;
use super::spread::spread;
use crate::{Error, Result};

/// Invariant: the offsets start at 0 and never fall, and there is one more than there are rows.
pub(crate) struct Ranges(Buf);

impl Ranges {
    pub(super) fn new() -> Self {
        let mut ranges = Self(Buf::new());
        ranges.clear();
        ranges
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.0.len() / 4 - 1
    }

    #[inline(always)]
    pub(crate) fn offsets(&self) -> &[i32] {
        self.0.as_slice()
    }

    /// The number of items in all the rows.
    #[inline(always)]
    pub(crate) fn end(&self) -> usize {
        self.offsets()[self.len()] as usize
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.0.clear_to_zero();
    }

    /// Appends a row whose items end at `end`.
    #[inline(always)]
    pub(crate) fn push(&mut self, end: usize) -> Result<()> {
        if end < self.end() || end > i32::MAX as usize {
            return Err(bad_end(end));
        }
        self.0.push(end as i32);
        Ok(())
    }

    pub(super) fn push_empty(&mut self) {
        self.0.push(self.end() as i32);
    }

    /// Keeps the first `rows` rows, and returns the number of their items.
    pub(super) fn truncate(&mut self, rows: usize) -> usize {
        self.0.truncate((rows + 1) * 4);
        self.end()
    }

    pub(super) fn reserve(&mut self, rows: usize) {
        self.0.reserve(rows * 4);
    }

    pub(crate) fn share(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }

    pub(super) fn freeze(&mut self) {
        self.0.freeze();
    }

    pub(super) fn spread(&mut self, rows: &RowSet) {
        spread::<i32>(&mut self.0, 1, rows);
    }

    /// Replaces the offsets with Arrow's, moved to start at 0, and returns the range that they covered.
    pub(crate) fn load<O: OffsetSizeTrait>(
        &mut self,
        offsets: &OffsetBuffer<O>,
    ) -> Result<Range<usize>> {
        let used = offsets[0].as_usize()..offsets[offsets.len() - 1].as_usize();
        i32::try_from(used.len()).map_err(|_| bad_end(used.len()))?;
        if O::IS_LARGE || used.start > 0 {
            self.0.clear();
            self.0.extend_from_iter(offsets.iter().map(|at| (at.as_usize() - used.start) as i32));
        } else {
            self.0.share(offsets.inner().inner().clone());
        }
        Ok(used)
    }

    pub(crate) fn take(&mut self) -> OffsetBuffer<i32> {
        // SAFETY: the invariant.
        let offsets = unsafe { OffsetBuffer::new_unchecked(self.0.take().into()) };
        self.clear();
        offsets
    }
}

#[cold]
fn bad_end(end: usize) -> Error {
    Error::new(if end > i32::MAX as usize {
        "one batch of a column holds at most 2,147,483,647 array or map items: use smaller batches"
    } else {
        "the items of earlier rows were removed from an array or a map"
    })
}
