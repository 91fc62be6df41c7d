//! The buffers of a string or binary column, and all the code that touches them.
//!
//! Invariant: offsets never fall, and every offset and view lies within its buffer. In text, they
//! mark out UTF-8, under NULLs too, and so do the bytes after the last offset: the open row. That
//! holds as text only comes from a `str`, from other text, from ASCII or through a check, and is
//! only cut between characters.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray, OffsetSizeTrait};
use arrow_buffer::{ArrowNativeType, Buffer, NullBuffer, OffsetBuffer};

use super::Str;
use super::mask::{BLOCK, all_ascii, padded, starts_with_ascii};
use super::sources::Sources;
use super::views::{INLINE, place_in, view};
use crate::column::RowSet;
use crate::column::buffer::{Buf, ROOM};
use crate::column::spread::spread;
use crate::error::bail;
use crate::{Error, Result};

/// The longest string or binary that [`Text::reserve`](crate::Text::reserve) allows: 256 MiB.
///
/// ```
/// assert!(udfkit::Text::new().reserve(udfkit::MAX_VALUE_BYTES + 1).is_err());
/// ```
pub const MAX_VALUE_BYTES: usize = 256 << 20;

const ASCII_UNKNOWN: u8 = 0;
const ASCII_ALL: u8 = 1;
const ASCII_NOT_ALL: u8 = 2;

pub(crate) struct Strings {
    is_text: bool,
    has_views: bool,
    /// Offsets into `data`, one more than there are rows. Or Arrow's views into `blocks`, and into
    /// `data` as the block after them.
    slots: Buf,
    data: Buf,
    blocks: Vec<Buffer>,
    /// The block that the last view pointed into.
    last_block: usize,
    sources: Sources,
    /// What `is_ascii_text` found, while `slots` are sealed.
    ascii: AtomicU8,
}

/// Whole columns.
impl Strings {
    pub(crate) fn new(is_text: bool) -> Self {
        let mut slots = Buf::new();
        slots.clear_to_zero();
        Self {
            is_text,
            has_views: false,
            slots,
            data: Buf::new(),
            blocks: Vec::new(),
            last_block: 0,
            sources: Sources::default(),
            ascii: AtomicU8::new(ASCII_UNKNOWN),
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        if self.has_views { self.slots.len() / 16 } else { self.slots.len() / 4 - 1 }
    }

    /// The offsets; none if there are views.
    #[inline(always)]
    pub(crate) fn offsets(&self) -> &[i32] {
        if self.has_views { &[] } else { self.slots.as_slice() }
    }

    pub(crate) fn views(&self) -> Option<&[[i32; 4]]> {
        self.has_views.then(|| self.slots.as_slice())
    }

    /// The bytes of all the rows. Panics if there are views.
    pub(crate) fn used_bytes(&self) -> &[u8] {
        &self.data.as_slice()[self.offsets()[0] as usize..self.offsets()[self.len()] as usize]
    }

    pub(crate) fn byte_size(&self) -> usize {
        self.slots.len() + self.data.len() - self.offsets().first().map_or(0, |&at| at as usize)
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.forget_buffers();
        self.slots.clear_to_zero();
        self.data.clear();
    }

    #[inline(always)]
    fn forget_buffers(&mut self) {
        #[inline(never)]
        fn release(strings: &mut Strings) {
            strings.blocks.clear();
            strings.sources.clear();
        }
        (self.has_views, *self.ascii.get_mut()) = (false, ASCII_UNKNOWN);
        if !(self.blocks.is_empty() && self.sources.is_empty()) {
            release(self);
        }
    }

    /// Empties the column, and makes it hold views: a slice of a source then needs no copy.
    pub(crate) fn clear_to_views(&mut self) {
        self.clear();
        self.slots.clear();
        self.has_views = true;
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.slots.truncate(if self.has_views { rows * 16 } else { (rows + 1) * 4 });
        self.truncate_open(0);
    }

    pub(crate) fn reserve_rows(&mut self, rows: usize) {
        self.slots.reserve(rows * if self.has_views { 16 } else { 4 });
    }

    pub(crate) fn spread(&mut self, rows: &RowSet) {
        if self.has_views {
            return spread::<u128>(&mut self.slots, 0, rows);
        }
        // Rows that are left out at the start get the offset 0.
        assert_eq!(self.offsets()[0], 0, "`out` was replaced instead of written to");
        spread::<i32>(&mut self.slots, 1, rows);
    }

    pub(crate) fn share(&mut self, source: &Self) {
        assert!(source.is_text || !self.is_text, "binary is not held as text");
        self.forget_buffers();
        self.has_views = source.has_views;
        self.slots.clone_from(&source.slots);
        self.data.clone_from(&source.data);
        self.blocks.clone_from(&source.blocks);
    }

    /// Makes the buffers shared, with room for a mask after the last string.
    pub(crate) fn freeze(&mut self) {
        if !self.has_views && self.data.shared().is_none() {
            let len = self.data.len();
            self.data.extend(&[0_u8; BLOCK]);
            self.data.freeze();
            self.data.truncate(len);
        }
        *self.ascii.get_mut() = ASCII_UNKNOWN;
        self.slots.freeze();
    }

    /// Says that the values about to be written may be slices of `input`'s.
    pub(crate) fn expect_slices_of(&mut self, input: &Self) {
        let blocks = if input.has_views {
            input.slots.shared().into_iter().for_each(|views| self.sources.add(views));
            &input.blocks[..]
        } else {
            input.data.shared().map_or(&[][..], std::slice::from_ref)
        };
        let largest = blocks.iter().max_by_key(|block| block.len());
        largest.into_iter().for_each(|block| self.sources.add(block));
        if self.has_views && self.len() == 0 {
            let addressable = blocks.iter().filter(|block| block.len() <= i32::MAX as usize);
            self.blocks.extend(addressable.cloned());
        }
    }

    /// Replaces the rows with ones of the same lengths as `like`'s, whose bytes are `data`.
    ///
    /// # Safety
    /// `data` is as long as `like.used_bytes()`, and in text each row of it is UTF-8.
    pub(crate) unsafe fn set_data(&mut self, like: &Self, data: Buf) {
        self.forget_buffers();
        self.data = data;
        self.slots.clone_from(&like.slots);
        let first = like.offsets()[0];
        if first != 0 {
            self.slots.as_mut_slice::<i32>().iter_mut().for_each(|offset| *offset -= first);
        }
    }

    /// Replaces the rows with one string, the first `len` of `bytes`, without a copy. Returns false
    /// if it has too little room after it, or is not UTF-8.
    ///
    /// # Safety
    /// Once the borrow of `bytes` has ended, the strings are only cleared, set again or dropped.
    #[inline(always)]
    pub(crate) unsafe fn borrow_one(&mut self, bytes: &[u8], len: usize) -> bool {
        let (Some(is_ascii), Ok(end)) = (starts_with_ascii(bytes, len), i32::try_from(len)) else {
            return false;
        };
        if !is_ascii && simdutf8::basic::from_utf8(&bytes[..len]).is_err() {
            return false;
        }
        self.forget_buffers();
        // SAFETY: `starts_with_ascii` found more than `len` bytes, and the rest is the caller's promise.
        unsafe { self.data.borrow(bytes, len) };
        self.slots.set([0, end]);
        *self.ascii.get_mut() = if is_ascii { ASCII_ALL } else { ASCII_NOT_ALL };
        true
    }

    /// Whether this is text that is known to be all ASCII. The answer is remembered.
    #[inline(always)]
    pub(crate) fn is_ascii_text(&self) -> bool {
        // A write unseals `slots`, and so outdates the answer.
        self.is_text
            && self.slots.is_sealed()
            && match self.ascii.load(Relaxed) {
                ASCII_UNKNOWN => self.scan_for_ascii(),
                found => found == ASCII_ALL,
            }
    }

    #[cold]
    #[inline(never)]
    fn scan_for_ascii(&self) -> bool {
        let is_ascii = if self.has_views {
            let views = self.slots.as_slice::<u128>().iter();
            let inline = views.filter(|&&view| view as u32 as usize <= INLINE);
            // Many batches may share one large block, which each must not scan in full.
            self.blocks.iter().map(Buffer::len).sum::<usize>() <= 256 * self.len()
                && inline.fold(0, |all, view| all | view).to_le_bytes().is_ascii()
                && self.blocks.iter().all(|block| all_ascii(block))
                && all_ascii(self.data.as_slice())
        } else {
            all_ascii(self.used_bytes())
        };
        self.ascii.store(if is_ascii { ASCII_ALL } else { ASCII_NOT_ALL }, Relaxed);
        is_ascii
    }
}

/// Arrow's arrays, which keep the same invariant.
impl Strings {
    pub(crate) fn load<T: ByteArrayType>(&mut self, array: &GenericByteArray<T>) -> Result<()> {
        assert!(T::DATA_TYPE.is_string() || !self.is_text);
        self.clear();
        let (offsets, end) = (array.offsets(), array.offsets()[array.len()].as_usize());
        if T::Offset::IS_LARGE {
            let start = offsets[0].as_usize();
            i32::try_from(end - start).map_err(|_| too_much_text())?;
            self.slots
                .extend_from_iter(offsets[1..].iter().map(|at| (at.as_usize() - start) as i32));
            self.data.share(array.values().slice(start));
            self.data.truncate(end - start);
        } else {
            self.slots.share(offsets.inner().inner().clone());
            self.data.share(array.values().clone());
            self.data.truncate(end);
        }
        Ok(())
    }

    pub(crate) fn load_views<T: ByteViewType>(&mut self, array: &GenericByteViewArray<T>) {
        assert!(T::IS_UTF8 || !self.is_text);
        self.clear_to_views();
        self.slots.share(array.views().inner().clone());
        self.blocks.extend_from_slice(array.data_buffers());
    }

    /// # Safety
    /// The buffers keep the invariant, and `offsets` has at least one.
    #[inline]
    pub(crate) unsafe fn load_offsets_and_bytes(&mut self, offsets: Buffer, bytes: Buffer) {
        self.clear();
        self.slots.share(offsets);
        self.data.share(bytes);
        self.data.truncate(self.offsets()[self.len()] as usize);
    }

    /// The two buffers of an array, unless there are views.
    #[inline]
    pub(crate) fn offsets_and_bytes(&self) -> Option<(Buffer, Buffer)> {
        (!self.has_views).then(|| (self.slots.to_buffer(), self.data.to_buffer()))
    }

    /// Moves the rows into the two buffers of an array, unless there are views.
    #[inline]
    pub(crate) fn take_offsets_and_bytes(&mut self) -> Option<(Buffer, Buffer)> {
        let buffers = (!self.has_views).then(|| (self.slots.take(), self.data.take()))?;
        self.clear();
        Some(buffers)
    }

    /// Moves the rows into an array.
    pub(crate) fn take(&mut self, nulls: Option<NullBuffer>) -> ArrayRef {
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == self.len()));
        let array = if self.is_text {
            self.take_as::<Utf8Type, StringViewType>(nulls)
        } else {
            self.take_as::<BinaryType, BinaryViewType>(nulls)
        };
        self.clear();
        array
    }

    fn take_as<T: ByteArrayType<Offset = i32>, V: ByteViewType>(
        &mut self,
        nulls: Option<NullBuffer>,
    ) -> ArrayRef {
        let (slots, data) = (self.slots.take(), self.data.take());
        if self.has_views {
            let blocks: Vec<_> =
                self.blocks.drain(..).chain((!data.is_empty()).then_some(data)).collect();
            // SAFETY: the invariant.
            return Arc::new(unsafe {
                GenericByteViewArray::<V>::new_unchecked(slots.into(), blocks.into(), nulls)
            });
        }
        // SAFETY: the invariant.
        Arc::new(unsafe {
            let offsets = OffsetBuffer::new_unchecked(slots.into());
            GenericByteArray::<T>::new_unchecked(offsets, data, nulls)
        })
    }
}

/// Appending rows.
impl Strings {
    #[inline(always)]
    pub(crate) fn push_str(&mut self, text: &str) -> Result<()> {
        self.push(text.as_bytes(), self.sources.padded(text.as_bytes()))
    }

    /// As [`push_str`](Self::push_str), for a string that was just built, and so lies in no argument.
    #[inline(always)]
    pub(crate) fn push_built(&mut self, text: &str) -> Result<()> {
        if self.has_views {
            return self.push_view(text.as_bytes(), None);
        }
        self.data.extend(text.as_bytes());
        self.push_offset()
    }

    #[inline(always)]
    pub(crate) fn push_text(&mut self, text: Str<'_>) -> Result<()> {
        self.push(text.as_str().as_bytes(), text.padded())
    }

    #[inline(always)]
    pub(crate) fn push_binary(&mut self, bytes: &[u8]) -> Result<()> {
        assert!(!self.is_text);
        self.push(bytes, self.sources.padded(bytes))
    }

    /// Appends the row that lies under a NULL, in place of the open one.
    pub(crate) fn push_empty(&mut self) {
        if self.has_views {
            return self.slots.push(0_u128);
        }
        self.truncate_open(0);
        self.slots.push(self.open_start() as i32);
    }

    #[inline(always)]
    pub(crate) fn push_from(&mut self, source: &Self, row: usize) -> Result<()> {
        assert!(source.is_text || !self.is_text);
        let (rest, len) = ByteReader::<false>::new(source).locate(row);
        self.push(&rest[..len], rest.first_chunk())
    }

    /// Replaces the view at `row` with one of `source`'s value at `from`. Panics unless there are views.
    pub(crate) fn replace_view(&mut self, row: usize, source: &Self, from: usize) -> Result<()> {
        assert!(self.has_views);
        let rows = self.len();
        self.push_from(source, from)?;
        self.slots.as_mut_slice::<u128>().swap(row, rows);
        self.slots.truncate(rows * 16);
        Ok(())
    }

    /// Appends the rows of `source` that `rows` names.
    pub(crate) fn extend_picked(
        &mut self,
        source: &Self,
        rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        assert!(source.is_text || !self.is_text);
        let reader = ByteReader::<false>::new(source);
        for row in rows {
            let (rest, len) = reader.locate(row);
            self.push(&rest[..len], rest.first_chunk())?;
        }
        Ok(())
    }

    pub(crate) fn extend_from(&mut self, source: &Self, rows: Range<usize>) -> Result<()> {
        if self.has_views || source.has_views {
            return self.extend_picked(source, rows);
        }
        assert!(source.is_text || !self.is_text);
        let offsets = &source.offsets()[rows.start..=rows.end];
        let bytes =
            &source.data.as_slice::<u8>()[offsets[0] as usize..offsets[rows.len()] as usize];
        i32::try_from(self.data.len() + bytes.len()).map_err(|_| too_much_text())?;
        let shift = self.data.len() as i32 - offsets[0];
        self.data.extend(bytes);
        self.slots.extend_from_iter(offsets[1..].iter().map(|end| end + shift));
        Ok(())
    }

    /// `padded` is the same bytes with their room, if they have any.
    #[inline(always)]
    fn push(&mut self, bytes: &[u8], padded: Option<&[u8; ROOM]>) -> Result<()> {
        if self.has_views {
            return self.push_view(bytes, padded);
        }
        self.append(bytes, padded);
        self.push_offset()
    }

    #[inline(always)]
    fn push_offset(&mut self) -> Result<()> {
        self.slots.push(i32::try_from(self.data.len()).map_err(|_| too_much_text())?);
        Ok(())
    }

    #[inline]
    fn push_view(&mut self, bytes: &[u8], padded: Option<&[u8; ROOM]>) -> Result<()> {
        let (len, index) = (bytes.len(), self.last_block);
        let (start, end) =
            self.blocks.get(index).map_or((0, 0), |block| (place_in(block, bytes), block.len()));
        let is_inline = len <= INLINE;
        match padded.map(|block| &block[..]).unwrap_or(bytes).first_chunk() {
            Some(&head) if is_inline | (start.saturating_add(len) <= end) => {
                self.slots.push(view(len, u128::from_le_bytes(head), index, start));
                Ok(())
            }
            _ if is_inline => {
                self.slots.push(len as u32);
                self.slots.extend_zero_padded::<INLINE>(bytes);
                Ok(())
            }
            _ => self.push_view_slowly(bytes),
        }
    }

    /// For a value that is too long to lie in its view.
    #[inline(never)]
    fn push_view_slowly(&mut self, bytes: &[u8]) -> Result<()> {
        let holds =
            |block: &Buffer| place_in(block, bytes).saturating_add(bytes.len()) <= block.len();
        let (mut index, mut start) = (self.blocks.len(), self.data.len());
        if let Some(found) = self.blocks.iter().position(holds) {
            (index, start, self.last_block) = (found, place_in(&self.blocks[found], bytes), found);
        } else if i32::try_from(start + bytes.len()).is_ok() {
            self.data.extend_bytes(bytes);
        } else {
            return Err(too_much_text());
        }
        // Only the first four bytes go into the view of a long value.
        let head = u32::from_le_bytes(padded(bytes));
        self.slots.push(view(bytes.len(), head.into(), index, start));
        Ok(())
    }
}

/// The open row, which a [`Text`](crate::Text) or a [`Bytes`](crate::Bytes) is writing.
impl Strings {
    #[inline(always)]
    fn open_start(&self) -> usize {
        self.offsets().last().map_or(self.data.len(), |&end| end as usize)
    }

    #[inline(always)]
    pub(crate) fn open_bytes(&self) -> &[u8] {
        &self.data.as_slice()[self.open_start()..]
    }

    #[inline(always)]
    pub(crate) fn open_str(&self) -> &str {
        assert!(self.is_text);
        // SAFETY: the invariant.
        unsafe { std::str::from_utf8_unchecked(self.open_bytes()) }
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8], padded: Option<&[u8; ROOM]>) {
        match padded {
            Some(block) if bytes.len() <= ROOM => self.data.extend_short(block, bytes.len()),
            _ => self.data.extend_bytes(bytes),
        }
    }

    #[inline(always)]
    pub(crate) fn append_str(&mut self, text: &str) {
        self.append(text.as_bytes(), self.sources.padded(text.as_bytes()));
    }

    #[inline(always)]
    pub(crate) fn append_text(&mut self, text: Str<'_>) {
        self.append(text.as_str().as_bytes(), text.padded());
    }

    #[inline(always)]
    pub(crate) fn append_char(&mut self, character: char) {
        if character.is_ascii() {
            self.data.push(character as u8);
        } else {
            let mut encoded = [0; 4];
            let end = self.data.len() + character.encode_utf8(&mut encoded).len();
            self.data.push(encoded);
            self.data.truncate(end);
        }
    }

    /// Appends the low seven bits of each byte.
    #[inline(always)]
    pub(crate) fn append_ascii(&mut self, bytes: impl ExactSizeIterator<Item = u8>) {
        self.data.extend_from_iter(bytes.map(|byte| byte & 0x7f));
    }

    /// As [`append_ascii`](Self::append_ascii), keeping only the first `len`.
    #[inline(always)]
    pub(crate) fn append_ascii_prefix(
        &mut self,
        bytes: impl ExactSizeIterator<Item = u8>,
        len: usize,
    ) {
        let end = self.data.len().saturating_add(len);
        self.append_ascii(bytes);
        self.data.truncate(end);
    }

    #[inline(always)]
    pub(crate) fn append_binary(&mut self, bytes: &[u8]) {
        assert!(!self.is_text);
        self.append(bytes, self.sources.padded(bytes));
    }

    #[inline(always)]
    pub(crate) fn truncate_open(&mut self, len: usize) {
        if len < self.open_bytes().len() {
            assert!(
                !self.is_text || self.open_str().is_char_boundary(len),
                "cut inside a character"
            );
            self.data.truncate(self.open_start() + len);
        }
    }

    #[inline]
    pub(crate) fn reserve_open(&mut self, additional: usize) -> Result<()> {
        if self.open_bytes().len().saturating_add(additional) > MAX_VALUE_BYTES {
            bail!("the result would pass the limit of {} MiB for one value", MAX_VALUE_BYTES >> 20);
        }
        self.data.reserve(additional);
        Ok(())
    }

    /// Makes the open row the last one.
    #[inline(always)]
    pub(crate) fn end_open(&mut self) -> Result<()> {
        assert!(!self.has_views);
        self.push_offset()
    }
}

/// A string or binary column, ready to be read row by row.
#[derive(Clone, Copy)]
pub struct ByteReader<'a, const IS_TEXT: bool = false> {
    /// Empty if the column holds views.
    offsets: &'a [i32],
    data: &'a [u8],
    strings: &'a Strings,
}

impl<'a, const IS_TEXT: bool> ByteReader<'a, IS_TEXT> {
    #[inline(always)]
    pub(crate) fn new(strings: &'a Strings) -> Self {
        assert!(strings.is_text || !IS_TEXT, "a column was read as another type");
        Self { offsets: strings.offsets(), data: strings.data.readable(), strings }
    }

    /// The buffer from the value's start, and the value's length.
    #[inline(always)]
    pub(crate) fn locate(self, row: usize) -> (&'a [u8], usize) {
        // One test serves as the bounds check and as the choice between offsets and views.
        if row < self.offsets.len().saturating_sub(1) {
            // SAFETY: the test above, and the invariant.
            return unsafe {
                let (start, end) =
                    (*self.offsets.get_unchecked(row), *self.offsets.get_unchecked(row + 1));
                (self.data.get_unchecked(start as u32 as usize..), (end - start) as u32 as usize)
            };
        }
        assert!(self.offsets.is_empty());
        let Strings { slots: views, blocks, .. } = self.strings;
        let [len, _, block, start] = views.as_slice::<[u32; 4]>()[row].map(|field| field as usize);
        let is_inline = len <= INLINE;
        let block =
            blocks.get(select_unpredictable(is_inline, 0, block)).map_or(self.data, |block| block);
        let (buffer, start) =
            select_unpredictable(is_inline, (views.as_slice(), row * 16 + 4), (block, start));
        // SAFETY: the invariant.
        (unsafe { buffer.get_unchecked(start..) }, len)
    }

    #[inline(always)]
    pub(crate) fn bytes(self, row: usize) -> &'a [u8] {
        let (rest, len) = self.locate(row);
        // SAFETY: the invariant.
        unsafe { rest.get_unchecked(..len) }
    }
}

/// The reader of a column that is known to hold text.
pub(crate) type TextReader<'a> = ByteReader<'a, true>;

impl<'a> TextReader<'a> {
    #[inline(always)]
    pub(crate) fn text(self, row: usize) -> Str<'a> {
        let (rest, len) = self.locate(row);
        // SAFETY: the invariant, and `new` checked that this is text.
        unsafe { Str::in_batch(rest, len, self.strings) }
    }
}

#[cold]
fn too_much_text() -> Error {
    Error::new("one batch of a column holds at most 2 GiB of text or binary: use smaller batches")
}
