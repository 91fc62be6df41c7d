//! Reads and writes strings and binaries.
//!
//! Short values are bound by mispredicted branches, not by bytes. So wherever a value is known to
//! have readable bytes after it, it is copied by one fixed-size move.

use std::hint::select_unpredictable;
use std::ops::{Bound, RangeBounds};
use std::sync::atomic::Ordering::Relaxed;

use arrow_buffer::Buffer;

use super::mask::starts_char;
use super::{Column, Layout, ROOM, Tag};
use crate::cpu::Cpu;
use crate::error::bail;
use crate::{Error, Result, SqlType};

/// The longest string or binary that [`Text::reserve`](crate::Text::reserve) allows: 256 MiB.
///
/// ```
/// assert!(udfkit::Text::new().reserve(udfkit::MAX_VALUE_BYTES + 1).is_err());
/// ```
pub const MAX_VALUE_BYTES: usize = 256 << 20;

/// The longest value that a view holds in itself.
const INLINE: usize = 12;

const ASCII_UNKNOWN: u8 = 0;
const ASCII_ALL: u8 = 1;
const ASCII_NOT_ALL: u8 = 2;

/// A borrowed string that knows the batch around it. It derefs to `str`; beyond that it learns
/// whether it [is ASCII](Self::is_ascii) once for the whole batch, and is the fastest to copy.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn first_three(text: Str) -> Str {
///     let end = if text.is_ascii() { Some(3) } else { text.char_indices().nth(3).map(|(at, _)| at) };
///     text.slice(..end.unwrap_or(usize::MAX).min(text.len()))
/// }
///
/// assert_sql!("SELECT first_three('hello'), first_three('héllo')", "hel  hél");
/// ```
#[derive(Clone, Copy)]
pub struct Str<'a> {
    /// Starts with `len` bytes of UTF-8.
    rest: &'a [u8],
    len: usize,
    column: Option<&'a Column>,
}

impl<'a> Str<'a> {
    /// The string, borrowed for as long as the batch.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        // SAFETY: the invariant on `rest`.
        unsafe { std::str::from_utf8_unchecked(self.rest.get_unchecked(..self.len)) }
    }

    /// Whether every character is ASCII, so that bytes count characters.
    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        self.is_in_ascii_batch()
            || self
                .mask(|byte| !byte.is_ascii())
                .map_or_else(|| self.as_str().is_ascii(), |bits| bits == 0)
    }

    #[inline(always)]
    pub(super) fn is_in_ascii_batch(self) -> bool {
        self.column.is_some_and(Column::is_ascii)
    }

    /// A part, by byte positions. Panics where indexing a `str` would.
    #[inline(always)]
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        // `str` tests the same with branches on "at the start?" and "at the end?", which mispredict.
        let is_boundary =
            |at| (at == self.len) | self.rest.get(at).is_none_or(|&byte| starts_char(byte));
        if !((start <= end) & (end <= self.len) & is_boundary(start) & is_boundary(end)) {
            bad_slice(start, end);
        }
        Self { rest: &self.rest[start..], len: end - start, ..self }
    }

    /// `part`, a slice of this string, as a `Str`: `text.narrow(text.as_str().trim())`.
    #[inline(always)]
    #[must_use]
    pub fn narrow(self, part: &'a str) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(self.rest.as_ptr().addr());
        if start <= self.len && part.len() <= self.len - start {
            // SAFETY: `len <= rest.len()`.
            Self { rest: unsafe { self.rest.get_unchecked(start..) }, len: part.len(), ..self }
        } else {
            part.into()
        }
    }

    /// `N` bytes from the start of the string, if its buffer has them, for a compare without
    /// branches. Those past the string's length are arbitrary: mask them.
    #[inline(always)]
    pub fn padded<const N: usize>(self) -> Option<&'a [u8; N]> {
        self.rest.first_chunk()
    }
}

impl<'a> From<&'a str> for Str<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self { rest: text.as_bytes(), len: text.len(), column: None }
    }
}

/// A string or binary column, ready to be read row by row.
#[derive(Clone, Copy)]
pub struct ByteReader<'a, const IS_TEXT: bool = false> {
    /// Empty if the column holds views.
    offsets: &'a [i32],
    data: &'a [u8],
    column: &'a Column,
}

impl<'a, const IS_TEXT: bool> ByteReader<'a, IS_TEXT> {
    #[inline(always)]
    pub(crate) fn new(column: &'a Column) -> Self {
        let is_readable = column.tag == Tag::Text || (column.tag == Tag::Binary && !IS_TEXT);
        assert!(is_readable, "a column was read as another type");
        let offsets = if column.layout == Layout::Bytes { column.offsets() } else { &[] };
        Self { offsets, data: column.data.readable(), column }
    }

    /// The buffer from the value's start, and the value's length.
    #[inline(always)]
    fn locate(self, row: usize) -> (&'a [u8], usize) {
        // One test serves as the bounds check and as the choice of layout.
        if row < self.offsets.len().saturating_sub(1) {
            // SAFETY: the test above, and the column's invariant.
            return unsafe {
                let (start, end) =
                    (*self.offsets.get_unchecked(row), *self.offsets.get_unchecked(row + 1));
                (self.data.get_unchecked(start as u32 as usize..), (end - start) as u32 as usize)
            };
        }
        assert!(self.offsets.is_empty());
        let views = &self.column.slots;
        let [len, _, block, start] = views.as_slice::<[u32; 4]>()[row].map(|field| field as usize);
        let is_inline = len <= INLINE;
        let block = self
            .column
            .blocks
            .get(select_unpredictable(is_inline, 0, block))
            .map_or(self.data, |block| block);
        let (buffer, start) =
            select_unpredictable(is_inline, (views.as_slice(), row * 16 + 4), (block, start));
        // SAFETY: the column's invariant.
        (unsafe { buffer.get_unchecked(start..) }, len)
    }

    #[inline(always)]
    pub(crate) fn bytes(self, row: usize) -> &'a [u8] {
        let (rest, len) = self.locate(row);
        // SAFETY: the column's invariant.
        unsafe { rest.get_unchecked(..len) }
    }
}

/// The reader of a column that is known to hold text.
pub(crate) type TextReader<'a> = ByteReader<'a, true>;

impl<'a> TextReader<'a> {
    #[inline(always)]
    pub(crate) fn text(self, row: usize) -> Str<'a> {
        let (rest, len) = self.locate(row);
        Str { rest, len, column: Some(self.column) }
    }
}

/// Input buffers that the values written to a column probably come from. A plain `&str` does not
/// know what follows it, but one that lies well inside these has room.
#[derive(Default)]
pub(super) struct Sources {
    /// The start of each buffer, and how many places in it have `ROOM` bytes after them.
    spans: [(usize, usize); 4],
    /// Keeps the spans alive.
    buffers: Vec<Buffer>,
    /// The block that the last view pointed into.
    last_block: usize,
}

impl Sources {
    fn add(&mut self, buffer: &Buffer) {
        if let Some(span) = self.spans.get_mut(self.buffers.len()) {
            *span = (buffer.as_ptr().expose_provenance(), (buffer.len() + 1).saturating_sub(ROOM));
            self.buffers.push(buffer.clone());
        }
    }

    #[inline(always)]
    fn padded<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8; ROOM]> {
        let address = bytes.as_ptr().addr();
        let has = |index: usize| address.wrapping_sub(self.spans[index].0) < self.spans[index].1;
        // SAFETY: the block lies in an immutable buffer, which `buffers` holds until the column is
        // cleared; callers use the block at once.
        ((has(0) | has(1)) || (has(2) | has(3)))
            .then(|| unsafe { &*std::ptr::with_exposed_provenance(address) })
    }
}

impl Column {
    #[inline]
    pub(super) fn clear_bytes(&mut self) {
        self.layout = Layout::Bytes;
        self.data.clear();
        self.blocks.clear();
        *self.ascii.get_mut() = ASCII_UNKNOWN;
        if !self.sources.buffers.is_empty() {
            self.sources.spans = Default::default();
            self.sources.buffers.clear();
        }
    }

    /// Empties a string column, and makes it hold views: a slice of a source then needs no copy.
    pub(crate) fn clear_to_views(&mut self) {
        assert!(self.tag == Tag::Text);
        self.clear();
        self.slots.clear();
        self.layout = Layout::Views;
    }

    /// Says that the values about to be written, at any depth, may be slices of `input`'s.
    pub(crate) fn borrow_from(&mut self, input: &Self) {
        self.children.iter_mut().for_each(|child| child.borrow_from(input));
        if self.tag.layout() != Layout::Bytes {
            return;
        }
        input.children.iter().for_each(|child| self.borrow_from(child));
        let blocks = if input.layout == Layout::Views {
            input.slots.shared().into_iter().for_each(|views| self.sources.add(views));
            &input.blocks[..]
        } else {
            input.data.shared().map_or(&[][..], std::slice::from_ref)
        };
        blocks
            .iter()
            .max_by_key(|block| block.len())
            .into_iter()
            .for_each(|block| self.sources.add(block));
        if self.layout == Layout::Views && self.is_empty() {
            self.blocks
                .extend(blocks.iter().filter(|block| block.len() <= i32::MAX as usize).cloned());
        }
    }

    /// Makes the buffers shared, with room after the last string.
    pub(crate) fn freeze(&mut self) {
        if self.layout == Layout::Bytes && self.data.shared().is_none() {
            let len = self.data.len();
            self.data.extend(&[0_u8; ROOM]);
            self.data.freeze();
            self.data.truncate(len);
        }
        *self.ascii.get_mut() = ASCII_UNKNOWN;
        self.slots.freeze();
        self.children.iter_mut().for_each(Self::freeze);
    }

    #[inline(always)]
    pub(crate) fn push_str(&mut self, text: &str) -> Result<()> {
        self.expect(Tag::Text)?;
        self.push_value(text.as_bytes(), self.sources.padded(text.as_bytes()))
    }

    #[inline(always)]
    pub(crate) fn push_text(&mut self, text: Str<'_>) -> Result<()> {
        self.expect(Tag::Text)?;
        self.push_value(text.as_str().as_bytes(), text.padded())
    }

    #[inline(always)]
    pub(crate) fn push_binary(&mut self, bytes: &[u8]) -> Result<()> {
        self.expect(Tag::Binary)?;
        self.push_value(bytes, self.sources.padded(bytes))
    }

    #[inline(always)]
    fn push_value(&mut self, bytes: &[u8], padded: Option<&[u8; ROOM]>) -> Result<()> {
        if self.layout == Layout::Views {
            return self.push_view(bytes, padded);
        }
        self.append(bytes, padded);
        self.end_value()
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8], padded: Option<&[u8; ROOM]>) {
        match padded {
            Some(block) if bytes.len() <= ROOM => self.data.extend_short(block, bytes.len()),
            _ => self.data.extend(bytes),
        }
    }

    /// Ends the row that was being appended to.
    #[inline(always)]
    pub(crate) fn end_value(&mut self) -> Result<()> {
        let end = i32::try_from(self.data.len()).map_err(|_| too_much_text())?;
        self.slots.push(end);
        Ok(())
    }

    #[inline]
    fn push_view(&mut self, bytes: &[u8], padded: Option<&[u8; ROOM]>) -> Result<()> {
        let (len, index) = (bytes.len(), self.sources.last_block);
        let (start, room) =
            self.blocks.get(index).map_or((0, 0), |block| (place_in(block, bytes), block.len()));
        let is_inline = len <= INLINE;
        match padded.map(|block| &block[..]).unwrap_or(bytes).first_chunk() {
            Some(&head) if is_inline | (start.saturating_add(len) <= room) => {
                self.slots.push(view(len, u128::from_le_bytes(head), index, start));
                Ok(())
            }
            _ => self.push_view_slowly(bytes),
        }
    }

    #[inline(never)]
    fn push_view_slowly(&mut self, bytes: &[u8]) -> Result<()> {
        let mut head = [0; 16];
        head[..bytes.len().min(16)].copy_from_slice(&bytes[..bytes.len().min(16)]);
        let (mut index, mut start) = (self.blocks.len(), self.data.len());
        if bytes.len() > INLINE {
            let holds =
                |block: &Buffer| place_in(block, bytes).saturating_add(bytes.len()) <= block.len();
            if let Some(found) = self.blocks.iter().position(holds) {
                (index, start, self.sources.last_block) =
                    (found, place_in(&self.blocks[found], bytes), found);
            } else if i32::try_from(start + bytes.len()).is_ok() {
                self.data.extend(bytes);
            } else {
                return Err(too_much_text());
            }
        }
        self.slots.push(view(bytes.len(), u128::from_le_bytes(head), index, start));
        Ok(())
    }

    /// Whether this is a string column that is known to be all ASCII. The answer is remembered.
    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        // A write stops `slots` being shared, and so outdates the answer.
        self.tag == Tag::Text
            && self.slots.shared().is_some()
            && match self.ascii.load(Relaxed) {
                ASCII_UNKNOWN => self.scan_for_ascii(),
                found => found == ASCII_ALL,
            }
    }

    #[cold]
    #[inline(never)]
    fn scan_for_ascii(&self) -> bool {
        let is_ascii = if self.layout == Layout::Bytes {
            all_ascii(self.used_bytes())
        } else {
            let inline = self
                .slots
                .as_slice::<u128>()
                .iter()
                .filter(|&&view| view as u32 as usize <= INLINE);
            // Many batches may share one large block, which each must not scan in full.
            self.blocks.iter().map(Buffer::len).sum::<usize>() <= 256 * self.len()
                && inline.fold(0, |all, view| all | view).to_le_bytes().is_ascii()
                && self.blocks.iter().all(|block| all_ascii(block))
                && all_ascii(self.data.as_slice())
        };
        self.ascii.store(if is_ascii { ASCII_ALL } else { ASCII_NOT_ALL }, Relaxed);
        is_ascii
    }

    pub(super) fn used_bytes(&self) -> &[u8] {
        &self.data.as_slice()[self.offsets()[0] as usize..self.offsets()[self.len()] as usize]
    }

    /// Cuts char and varchar values, at any depth, to their length, and strips a char's padding.
    pub fn fit_length(&mut self) {
        self.children.iter_mut().for_each(Self::fit_length);
        let (length, strips) = match self.ty {
            SqlType::Char(length) => (usize::from(length), true),
            SqlType::Varchar(length) => (usize::from(length), false),
            _ => return,
        };
        let fit = |text: &str| {
            let cut = if text.len() > length { text.char_indices().nth(length) } else { None };
            let text = cut.map_or(text, |(end, _)| &text[..end]);
            if strips { text.trim_end_matches(' ').len() } else { text.len() }
        };
        if self.iter::<&str>().flatten().any(|text| fit(text) < text.len()) {
            let fitted = self.iter::<&str>().map(|text| text.map(|text| &text[..fit(text)]));
            *self = Self::from_values(&self.ty, fitted)
                .expect("shorter strings fit where longer ones did");
        }
    }
}

/// The row being written by a [`Text`](crate::Text) or a [`Bytes`](crate::Bytes).
impl Column {
    #[inline(always)]
    pub(crate) fn is_appendable(&self, tag: Tag) -> bool {
        self.tag == tag && self.layout == Layout::Bytes
    }

    #[inline(always)]
    fn open_start(&self) -> usize {
        self.offsets().last().map_or(0, |&end| end as usize)
    }

    #[inline(always)]
    pub(crate) fn open_bytes(&self) -> &[u8] {
        &self.data.as_slice()[self.open_start()..]
    }

    #[inline(always)]
    pub(crate) fn open_str(&self) -> &str {
        assert!(self.tag == Tag::Text);
        // SAFETY: only whole strings are appended to a text column, and cut only between characters.
        unsafe { std::str::from_utf8_unchecked(self.open_bytes()) }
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

    #[inline(always)]
    pub(crate) fn append_binary(&mut self, bytes: &[u8]) {
        assert!(self.tag == Tag::Binary);
        self.append(bytes, self.sources.padded(bytes));
    }

    #[inline]
    pub(crate) fn truncate_open(&mut self, len: usize) {
        if len < self.open_bytes().len() {
            assert!(
                self.tag == Tag::Binary || self.open_str().is_char_boundary(len),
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
}

#[inline(always)]
fn place_in(block: &Buffer, bytes: &[u8]) -> usize {
    bytes.as_ptr().addr().wrapping_sub(block.as_ptr().addr())
}

/// Arrow's view of a value whose first bytes are `head`.
#[inline(always)]
fn view(len: usize, head: u128, block: usize, start: usize) -> u128 {
    const MASKS: [u128; INLINE + 1] = {
        let (mut masks, mut len) = ([0; INLINE + 1], 0);
        while len <= INLINE {
            masks[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        masks
    };
    let pointer =
        u128::from(head as u32) | u128::from(block as u32) << 32 | u128::from(start as u32) << 64;
    u128::from(len as u32)
        | select_unpredictable(len <= INLINE, head & MASKS[len.min(INLINE)], pointer) << 32
}

fn all_ascii(bytes: &[u8]) -> bool {
    Cpu::best().run(
        bytes,
        (),
        #[inline(always)]
        |bytes, ()| {
            bytes.chunks(4096).all(
                #[inline(always)]
                |part| part.iter().fold(0, |all, byte| all | byte).is_ascii(),
            )
        },
    )
}

#[cold]
fn bad_slice(start: usize, end: usize) -> ! {
    panic!("bytes {start}..{end} are outside the string, or cut a character")
}

#[cold]
pub(super) fn too_much_text() -> Error {
    Error::new("one batch of a column holds at most 2 GiB of text or binary: use smaller batches")
}
