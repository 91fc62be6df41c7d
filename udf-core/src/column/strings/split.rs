//! Cuts a string into parts that are still `Str`s, looking at many bytes at once.

use super::Str;
use super::mask::BLOCK;

#[inline(always)]
fn is_ascii_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') < 5)
}

impl<'a> Str<'a> {
    /// A short ASCII string, and a bit for each of its bytes that is not white space.
    #[inline(always)]
    fn ascii_letters(self) -> Option<(Self, u64)> {
        let letters = self.mask(|byte| !is_ascii_space(byte))?;
        Some((self.checked_ascii()?, letters))
    }

    /// As `str::trim`.
    #[inline(always)]
    #[must_use]
    pub fn trimmed(self) -> Self {
        match self.ascii_letters() {
            Some((ascii, kept)) => {
                let end = BLOCK - kept.leading_zeros() as usize;
                ascii.slice((kept.trailing_zeros() as usize).min(end)..end)
            }
            None => self.narrow(self.as_str().trim()),
        }
    }

    /// As `str::split_once`.
    #[inline(always)]
    pub fn split_once_on(self, separator: char) -> Option<(Self, Self)> {
        let at = match u8::try_from(separator).ok().filter(u8::is_ascii) {
            Some(wanted) => self.position(|byte| byte == wanted),
            None => self.find(separator),
        }?;
        Some((self.slice(..at), self.slice(at + separator.len_utf8()..)))
    }

    /// As `str::split`.
    ///
    /// ```
    /// let parts = udfkit::Str::from("a,,b").split_on(',');
    /// assert!(parts.map(|part| part.as_str()).eq(["a", "", "b"]));
    /// ```
    #[inline(always)]
    pub fn split_on(self, separator: char) -> impl Iterator<Item = Self> + use<'a> {
        let mut rest = Some(self);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let all = rest.take()?;
                let Some((first, others)) = all.split_once_on(separator) else { return Some(all) };
                rest = Some(others);
                Some(first)
            },
        )
    }

    /// As `str::split_whitespace`.
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = Self> + use<'a> {
        let (ascii, letters) = self.ascii_letters().unzip();
        // A bit at the start and at the end of each word.
        let mut edges = letters.map_or(0, |letters| letters ^ (letters << 1));
        let mut others = letters.is_none().then(|| self.as_str().split_whitespace());
        std::iter::from_fn(
            #[inline(always)]
            move || {
                if edges == 0 {
                    return others.as_mut()?.next().map(|word| self.narrow(word));
                }
                let mut next_edge = || {
                    let edge = edges.trailing_zeros() as usize;
                    edges &= edges - 1;
                    edge
                };
                Some(ascii?.slice(next_edge()..next_edge()))
            },
        )
    }
}
