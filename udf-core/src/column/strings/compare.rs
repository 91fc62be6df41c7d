//! The order, equality and hash of a `Str`, which are those of a `str`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::Str;

/// The first eight bytes, filled up with zeros, as a number. It orders most pairs of strings
/// without a call, and without a branch on their lengths.
#[inline(always)]
fn head(text: Str<'_>) -> Option<u64> {
    let past_the_end = u64::MAX.unbounded_shr(8 * text.len().min(8) as u32);
    Some(u64::from_be_bytes(*text.padded()?) & !past_the_end)
}

impl PartialEq for Str<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        // Testing the length and the first byte in one branch makes it one that is seldom taken.
        let starts_alike = self.is_empty() | (self.padded::<1>() == other.padded::<1>());
        ((self.len() == other.len()) & starts_alike) && **self == **other
    }
}

macro_rules! equal_to_text {
    ($($ty:ty),*) => {$(
        impl PartialEq<$ty> for Str<'_> {
            #[inline(always)]
            fn eq(&self, other: &$ty) -> bool {
                **self == other[..]
            }
        }
    )*};
}
equal_to_text!(str, &str, String, &String, Cow<'_, str>);

impl Eq for Str<'_> {}

impl PartialOrd for Str<'_> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str<'_> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        match head(*self).zip(head(*other)) {
            Some((a, b)) if a != b => a.cmp(&b),
            _ => self.as_str().cmp(other.as_str()),
        }
    }
}

impl Hash for Str<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}
