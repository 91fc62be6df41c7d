//! A string that is borrowed from a batch.

use std::fmt;
use std::ops::{Bound, Deref, RangeBounds};

use super::Strings;
use super::mask::starts_char;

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
    batch: Option<&'a Strings>,
    /// Set once this string, or one that it was cut from, has been found to be ASCII.
    is_from_ascii: bool,
}

impl<'a> Str<'a> {
    /// # Safety
    /// `rest` starts with `len` bytes of UTF-8.
    #[inline(always)]
    pub(super) unsafe fn in_batch(rest: &'a [u8], len: usize, batch: &'a Strings) -> Self {
        Self { rest, len, batch: Some(batch), is_from_ascii: false }
    }

    /// The string, borrowed for as long as the batch.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        // SAFETY: the invariant on `rest`.
        unsafe { std::str::from_utf8_unchecked(self.rest.get_unchecked(..self.len)) }
    }

    /// Whether every character is ASCII, so that bytes count characters.
    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        self.is_known_ascii()
            || self
                .mask(|byte| !byte.is_ascii())
                .map_or_else(|| self.as_str().is_ascii(), |bits| bits == 0)
    }

    #[inline(always)]
    pub(super) fn is_known_ascii(self) -> bool {
        self.is_from_ascii || self.batch.is_some_and(Strings::is_ascii_text)
    }

    /// The string, if it is ASCII. It and its parts then need no further test.
    #[inline(always)]
    pub(super) fn checked_ascii(self) -> Option<Self> {
        self.is_ascii().then_some(Self { is_from_ascii: true, ..self })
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

    /// The string, and whatever follows it in its buffer.
    #[inline(always)]
    pub(crate) fn with_room(self) -> &'a [u8] {
        self.rest
    }
}

impl<'a> From<&'a str> for Str<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self { rest: text.as_bytes(), len: text.len(), batch: None, is_from_ascii: false }
    }
}

impl Deref for Str<'_> {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Str<'_> {
    #[inline(always)]
    fn as_ref(&self) -> &str {
        self
    }
}

impl Default for Str<'_> {
    #[inline]
    fn default() -> Self {
        "".into()
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

#[cold]
fn bad_slice(start: usize, end: usize) -> ! {
    panic!("bytes {start}..{end} are outside the string, or cut a character")
}
