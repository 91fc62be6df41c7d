//! Lets a plain `&str` be copied by one fixed-size move.
//!
//! Copies of short values are bound by mispredicted branches, not by bytes. A `&str` does not know
//! whether it has room after it, but one that lies well inside an argument's buffer has.

use arrow_buffer::Buffer;

use crate::column::buffer::ROOM;

/// The arguments' buffers that the values written to a column probably come from.
#[derive(Default)]
pub(super) struct Sources {
    /// The start of each buffer, and how many places in it have `ROOM` bytes after them.
    spans: [(usize, usize); 4],
    /// Keeps the spans alive.
    buffers: Vec<Buffer>,
}

impl Sources {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.buffers.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.spans = Default::default();
        self.buffers.clear();
    }

    pub(super) fn add(&mut self, buffer: &Buffer) {
        if let Some(span) = self.spans.get_mut(self.buffers.len()) {
            *span = (buffer.as_ptr().expose_provenance(), (buffer.len() + 1).saturating_sub(ROOM));
            self.buffers.push(buffer.clone());
        }
    }

    /// The `ROOM` bytes from the start of `bytes`, if they lie in one of the buffers.
    #[inline(always)]
    pub(super) fn padded<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8; ROOM]> {
        let address = bytes.as_ptr().addr();
        let has = |index: usize| address.wrapping_sub(self.spans[index].0) < self.spans[index].1;
        // SAFETY: the block lies in an immutable buffer, which `buffers` holds until the column is
        // cleared; callers use the block at once.
        ((has(0) | has(1)) || (has(2) | has(3)))
            .then(|| unsafe { &*std::ptr::with_exposed_provenance(address) })
    }
}
