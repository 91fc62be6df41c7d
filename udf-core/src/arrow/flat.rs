//! A flat column as bare Arrow buffers, for a host to whom the allocations of an array matter.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use super::import::unpack_booleans;
use crate::Column;
use crate::column::{Storage, Tag, bitmap, pack};

/// The buffers of a column in its [exact form](crate::SqlType::to_arrow). Each starts with the first
/// row, and may go on after the last.
#[derive(Debug)]
pub struct FlatBuffers {
    /// The number of rows.
    pub rows: usize,
    /// Which rows hold a value, unless all do.
    pub nulls: Option<NullBuffer>,
    /// The fixed-width values, the bits of booleans, or the offsets of strings.
    pub values: Buffer,
    /// The bytes of strings.
    pub bytes: Option<Buffer>,
}

impl Column {
    /// The buffers that [`to_arrow`](Self::to_arrow) would give. `None` for a nested type, `void` or string views.
    #[inline]
    pub fn flat_buffers(&self) -> Option<FlatBuffers> {
        let rows = self.len();
        let (values, bytes) = match &self.storage {
            Storage::Lanes(_) if self.tag() == Tag::Boolean => {
                let mut words = Vec::with_capacity(rows.div_ceil(64));
                pack(self.values(), &mut words);
                (bitmap(words, rows).into_inner(), None)
            }
            Storage::Lanes(lanes) => (lanes.bytes.to_buffer(), None),
            Storage::Strings(strings) => {
                strings.offsets_and_bytes().map(|(offsets, bytes)| (offsets, Some(bytes)))?
            }
            Storage::Ranges(_) | Storage::Fields(_) => return None,
        };
        let nulls = self.has_nulls().then(|| self.validity.clone().take(rows)).flatten();
        Some(FlatBuffers { rows, nulls, values, bytes })
    }

    /// As [`flat_buffers`](Self::flat_buffers), but moves the rows out if it gives any buffers.
    #[inline]
    pub fn take_flat_buffers(&mut self) -> Option<FlatBuffers> {
        let (rows, tag) = (self.len(), self.tag());
        let (values, bytes) = match &mut self.storage {
            Storage::Lanes(_) if tag == Tag::Boolean => (self.flat_buffers()?.values, None),
            Storage::Lanes(lanes) => (lanes.bytes.take(), None),
            Storage::Strings(strings) => {
                strings.take_offsets_and_bytes().map(|(offsets, bytes)| (offsets, Some(bytes)))?
            }
            Storage::Ranges(_) | Storage::Fields(_) => return None,
        };
        let nulls = self.validity.take(rows);
        self.clear_own();
        Some(FlatBuffers { rows, nulls, values, bytes })
    }

    /// Replaces the rows with those of these buffers, which are as in [`FlatBuffers`]. `validity` is
    /// Arrow's bitmap, and is copied.
    ///
    /// # Safety
    /// They are a valid Arrow array of `rows` rows in the exact form of this column's type. `values`
    /// is aligned, and has no bytes beyond those rows.
    #[inline]
    pub unsafe fn load_flat_buffers(
        &mut self,
        rows: usize,
        validity: Option<&[u8]>,
        values: Buffer,
        bytes: Option<Buffer>,
    ) {
        self.clear_own();
        if let Some(bytes) = bytes {
            // SAFETY: the caller's promise.
            unsafe { self.storage.strings_mut().load_offsets_and_bytes(values, bytes) };
        } else if self.tag() == Tag::Boolean {
            let bits = BooleanBuffer::new(values, 0, rows);
            unpack_booleans(&bits, &mut self.storage.lanes_mut().bytes);
        } else {
            self.storage.lanes_mut().bytes.share(values);
        }
        if let Some(validity) = validity {
            self.validity.load_bitmap(validity, rows);
        }
    }
}
