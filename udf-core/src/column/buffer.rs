//! Bytes that are either shared with Arrow or owned and growing, read without asking which.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use arrow_buffer::{Buffer, MutableBuffer};
use bytemuck::Pod;

/// The size of the one move that copies a short string. A string "has room" if so many bytes can be
/// read from its start.
pub(crate) const ROOM: usize = 48;

/// The most bytes that `copy_short` takes.
const SHORT: usize = 32;

static ZERO: i128 = 0;

/// Invariant: `start` points at `len.max(readable)` initialised bytes, in `shared`, `owned`,
/// `ZERO` or a borrowed slice. `capacity` is `owned`'s while that may be written, and otherwise 0,
/// so that a write first goes through `grow`.
pub(crate) struct Buf {
    start: *mut u8,
    len: usize,
    capacity: usize,
    readable: usize,
    owned: MutableBuffer,
    shared: Option<Buffer>,
    /// The memory last given away, while `owned` has none.
    /// The host has usually dropped it by the next batch, which reuses it.
    given_away: Option<Buffer>,
}

// SAFETY: `start` points into memory that the other fields own, and is written only through `&mut self`.
unsafe impl Send for Buf {}
// SAFETY: as above.
unsafe impl Sync for Buf {}

impl Buf {
    pub(crate) fn new() -> Self {
        let start = ptr::from_ref(&ZERO).cast_mut().cast();
        Self {
            start,
            len: 0,
            capacity: 0,
            readable: 0,
            owned: MutableBuffer::default(),
            shared: None,
            given_away: None,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn shared(&self) -> Option<&Buffer> {
        self.shared.as_ref()
    }

    /// Whether nothing was written since the bytes were shared, borrowed or set.
    #[inline(always)]
    pub(crate) fn is_sealed(&self) -> bool {
        self.capacity == 0
    }

    #[inline(always)]
    pub(crate) fn as_slice<T: Pod>(&self) -> &[T] {
        assert!(self.start.cast::<T>().is_aligned());
        // SAFETY: the bytes are initialised and aligned, and any bytes are a `T`.
        unsafe { slice::from_raw_parts(self.start.cast(), self.len / size_of::<T>()) }
    }

    #[inline(always)]
    pub(crate) fn as_mut_slice<T: Pod>(&mut self) -> &mut [T] {
        self.reserve(0);
        let len = self.as_slice::<T>().len();
        // SAFETY: as in `as_slice`; after `reserve`, any bytes that there are are our own.
        unsafe { slice::from_raw_parts_mut(self.start.cast(), len) }
    }

    /// The bytes, and any that follow them in a sealed buffer.
    #[inline(always)]
    pub(crate) fn readable(&self) -> &[u8] {
        // SAFETY: the invariant.
        unsafe { slice::from_raw_parts(self.start, self.len.max(self.readable)) }
    }

    /// Empties the buffer, keeping its own memory.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
        if self.capacity == 0 {
            self.unseal();
        }
    }

    #[inline(never)]
    fn unseal(&mut self) {
        self.shared = None;
        self.point_at_owned();
    }

    /// Leaves just an `i32` zero, the first of a column's offsets, without allocating.
    #[inline(always)]
    pub(crate) fn clear_to_zero(&mut self) {
        self.clear();
        if self.capacity == 0 {
            self.start = ptr::from_ref(&ZERO).cast_mut().cast();
            self.len = size_of::<i32>();
        } else {
            self.push(0_i32);
        }
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub(crate) fn share(&mut self, buffer: Buffer) {
        (self.start, self.len, self.capacity) = (buffer.as_ptr().cast_mut(), buffer.len(), 0);
        (self.readable, self.shared) = (buffer.len(), Some(buffer));
    }

    /// Replaces the bytes with `value`'s, and seals them.
    #[inline(always)]
    pub(crate) fn set<T: Pod>(&mut self, value: T) {
        if self.shared.is_some() || self.owned.capacity() < size_of::<T>() {
            self.clear();
            self.reserve(size_of::<T>());
        }
        self.start = self.owned.as_mut_ptr();
        // SAFETY: `owned` has room.
        unsafe { self.start.cast::<T>().write_unaligned(value) };
        (self.len, self.capacity, self.readable) = (size_of::<T>(), 0, 0);
    }

    /// Points at the first `len` of `bytes`, whose others stay readable.
    ///
    /// # Safety
    /// `len <= bytes.len()`, and the buffer is cleared or given other bytes before any use that
    /// comes after their borrow has ended.
    #[inline(always)]
    pub(crate) unsafe fn borrow(&mut self, bytes: &[u8], len: usize) {
        if self.shared.is_some() {
            self.unseal();
        }
        self.start = bytes.as_ptr().cast_mut();
        (self.len, self.capacity, self.readable) = (len, 0, bytes.len());
    }

    /// A buffer that starts with the bytes. They are copied unless they are shared.
    #[inline]
    pub(crate) fn to_buffer(&self) -> Buffer {
        self.shared.clone().unwrap_or_else(|| Buffer::from_slice_ref(self.as_slice::<u8>()))
    }

    /// Gives the bytes away, leaving the buffer empty.
    pub(crate) fn take(&mut self) -> Buffer {
        let buffer = match self.shared.take() {
            Some(shared) if shared.len() == self.len => shared,
            Some(shared) => shared.slice_with_length(0, self.len),
            None => {
                self.reserve(0);
                // SAFETY: after `reserve`, the first `len` bytes of `owned` are the initialised ones.
                unsafe { self.owned.set_len(self.len) };
                self.given_away.insert(std::mem::take(&mut self.owned).into()).clone()
            }
        };
        self.len = 0;
        self.point_at_owned();
        buffer
    }

    /// Makes the bytes shared, so that clones need no copy.
    pub(crate) fn freeze(&mut self) {
        if self.shared.is_none() {
            let buffer = self.take();
            self.share(buffer);
        }
    }

    #[inline(always)]
    pub(crate) fn reserve(&mut self, additional: usize) {
        if self.len.saturating_add(additional) > self.capacity {
            self.grow(additional);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, additional: usize) {
        let needed = self.len.checked_add(additional).expect("a buffer's size overflowed");
        let mut expected = 0;
        match self.given_away.take().map(Buffer::into_mutable) {
            Some(Ok(returned)) => self.owned = returned,
            Some(Err(kept)) => expected = kept.len() + kept.len() / 16,
            None => {}
        }
        if self.capacity > 0 || needed > self.owned.capacity() {
            let capacity = needed.max(self.capacity * 2).max(expected);
            let mut larger = MutableBuffer::with_capacity(capacity);
            larger.extend_from_slice(self.as_slice::<u8>());
            self.owned = larger;
        } else {
            // SAFETY: `owned` has room for the bytes.
            unsafe { ptr::copy(self.start, self.owned.as_mut_ptr(), self.len) };
        }
        self.shared = None;
        self.point_at_owned();
    }

    #[inline]
    fn point_at_owned(&mut self) {
        (self.start, self.capacity) = (self.owned.as_mut_ptr(), self.owned.capacity());
        self.readable = 0;
    }

    #[inline(always)]
    pub(crate) fn push<T: Pod>(&mut self, value: T) {
        // SAFETY: a `T` is readable for its size.
        unsafe { self.append((&raw const value).cast(), size_of::<T>(), size_of::<T>()) }
    }

    #[inline(always)]
    pub(crate) fn extend<T: Pod>(&mut self, values: &[T]) {
        // SAFETY: a slice is readable for its size.
        unsafe { self.append(values.as_ptr().cast(), size_of_val(values), size_of_val(values)) }
    }

    /// As [`extend`](Self::extend), for bytes that are often few.
    #[inline(always)]
    pub(crate) fn extend_bytes(&mut self, bytes: &[u8]) {
        if bytes.len() > SHORT {
            return self.extend(bytes);
        }
        copy_short(bytes, self.short_spare());
        // SAFETY: `copy_short` has written them.
        unsafe { self.assume_written::<u8>(bytes.len()) };
    }

    /// Appends up to `N` bytes, and then zeros to make `N`.
    #[inline(always)]
    pub(crate) fn extend_zero_padded<const N: usize>(&mut self, bytes: &[u8]) {
        let spare = self.short_spare();
        spare[..N].fill(MaybeUninit::new(0));
        copy_short(bytes, spare);
        // SAFETY: they were filled just now.
        unsafe { self.assume_written::<u8>(N) };
    }

    #[inline(always)]
    fn short_spare(&mut self) -> &mut [MaybeUninit<u8>; SHORT] {
        self.spare(SHORT).first_chunk_mut().expect("so many were asked for")
    }

    /// Appends the first `len` bytes of `block` by one move of the whole block.
    #[inline(always)]
    pub(crate) fn extend_short(&mut self, block: &[u8; ROOM], len: usize) {
        // SAFETY: the block is readable for `ROOM` bytes, and no more are kept.
        unsafe { self.append(block.as_ptr(), ROOM, len.min(ROOM)) }
    }

    /// # Safety
    /// `source` is readable for `moved` bytes, and `kept <= moved`.
    #[inline(always)]
    unsafe fn append(&mut self, source: *const u8, moved: usize, kept: usize) {
        if self.len + moved > self.capacity {
            self.grow(moved);
        }
        let len = self.len;
        // SAFETY: there is room for `moved` more bytes, and `&mut self` rules out an overlap.
        unsafe { ptr::copy_nonoverlapping(source, self.start.add(len), moved) };
        self.len = len + kept;
    }

    /// Appends `count` copies of `value`.
    #[inline(always)]
    pub(crate) fn extend_with<T: Pod>(&mut self, count: usize, value: T) {
        self.extend_from_iter(std::iter::repeat_n(value, count));
    }

    #[inline(always)]
    pub(crate) fn extend_from_iter<T: Pod>(&mut self, values: impl ExactSizeIterator<Item = T>) {
        let mut written = 0;
        for (slot, value) in self.spare(values.len()).iter_mut().zip(values) {
            slot.write(value);
            written += 1;
        }
        // SAFETY: that many were written just now.
        unsafe { self.assume_written::<T>(written) };
    }

    /// Room for `count` more values, to be followed by [`assume_written`](Self::assume_written).
    #[inline(always)]
    pub(crate) fn spare<T: Pod>(&mut self, count: usize) -> &mut [MaybeUninit<T>] {
        self.reserve(count.saturating_mul(size_of::<T>()));
        let end = self.start.wrapping_add(self.len).cast::<MaybeUninit<T>>();
        assert!(end.is_aligned());
        // SAFETY: the room was just reserved, and is aligned.
        unsafe { slice::from_raw_parts_mut(end, count) }
    }

    /// # Safety
    /// The first `count` values of the last [`spare`](Self::spare) were written.
    #[inline(always)]
    pub(crate) unsafe fn assume_written<T: Pod>(&mut self, count: usize) {
        self.len += count * size_of::<T>();
    }
}

/// Copies up to `SHORT` bytes, and may write zeros after them. `memcpy` would branch on the length,
/// which varies by row and so is mispredicted.
#[inline]
fn copy_short(bytes: &[u8], out: &mut [MaybeUninit<u8>; SHORT]) {
    /// Copies the first `MOVES * N` bytes by overlapping moves, or `N` zeros if there are fewer bytes than that.
    #[inline(always)]
    fn by_moves<const N: usize, const MOVES: usize>(
        bytes: &[u8],
        out: &mut [MaybeUninit<u8>; SHORT],
    ) {
        const { assert!(N * MOVES <= SHORT) };
        let source =
            select_unpredictable(bytes.len() >= N, bytes.as_ptr(), const { &[0; N] }.as_ptr());
        for step in 0..MOVES {
            let at = bytes.len().saturating_sub(N).min(step * N);
            // SAFETY: `source` has at least `N` bytes and `at + N` of them, and `out` has `MOVES * N`.
            unsafe { ptr::copy_nonoverlapping(source.add(at), out.as_mut_ptr().add(at).cast(), N) };
        }
    }
    assert!(bytes.len() <= SHORT);
    // The narrower moves come later, to write over the zeros that the wider ones gave a shorter value.
    by_moves::<8, 4>(bytes, out);
    by_moves::<4, 2>(bytes, out);
    by_moves::<1, 3>(bytes, out);
}

impl Clone for Buf {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if let Some(shared) = &source.shared {
            self.share(shared.clone());
            self.truncate(source.len);
        } else {
            self.clear();
            self.extend(source.as_slice::<u8>());
        }
    }
}
