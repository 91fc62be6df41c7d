//! Work on all of a string column at once, for an author's `evaluate_batch`.

use crate::column::{Buf, Storage, Tag, mask_of, padded};
use crate::cpu::Cpu;
use crate::{Column, SqlType, Str};

/// So many bytes stay in the cache from one pass over them to the next.
const PART: usize = 16 << 10;

impl Column {
    /// A string column with `convert` applied to every byte in one pass, or `None` if this column or
    /// the result is not all ASCII. It makes an `evaluate_batch` for functions such as `lower`.
    #[inline]
    pub fn map_ascii(&self, convert: impl Fn(u8) -> u8) -> Option<Self> {
        self.map_chars(convert, |_| None)
    }

    /// As [`map_ascii`](Self::map_ascii), with `other` for the characters outside ASCII. `None` if
    /// `other` gives `None`, or if a character would change its length in bytes.
    #[inline]
    pub fn map_chars(
        &self,
        ascii: impl Fn(u8) -> u8,
        mut other: impl FnMut(char) -> Option<char>,
    ) -> Option<Self> {
        if self.tag() != Tag::Text {
            return None;
        }
        let packed;
        let input = if self.storage.strings().views().is_some() {
            packed = Self::from_values(self.sql_type(), self.iter::<Str>()).ok()?;
            &packed
        } else {
            self
        };
        let input = input.storage.strings();
        let (bytes, mut data) = (input.used_bytes(), Buf::new());
        data.reserve(bytes.len());
        let mut patched = 0;
        for part in bytes.chunks(PART) {
            let (seen, escaped) = Cpu::best().run(
                part,
                &mut data,
                #[inline(always)]
                |part, data| {
                    let (mut seen, mut escaped) = (0, 0);
                    data.extend_from_iter(part.iter().map(|&byte| {
                        let converted = ascii(byte & 0x7f);
                        let converted = if byte.is_ascii() { converted } else { byte };
                        (seen, escaped) = (seen | byte, escaped | (byte ^ converted));
                        converted
                    }));
                    (seen, escaped)
                },
            );
            if !escaped.is_ascii() {
                return None;
            }
            // The last character of a part may end in the next, so it waits for that.
            let done = data.len();
            let end = if done == bytes.len() { done } else { done - 3 };
            let start = std::mem::replace(&mut patched, end);
            if !seen.is_ascii() || !bytes[start..done - part.len()].is_ascii() {
                patch(&bytes[start..], end - start, &mut data.as_mut_slice()[start..], &mut other)?;
            }
        }
        let mut out = Self::new(self.sql_type());
        // SAFETY: each ASCII byte became an ASCII byte, and each other character one of its length.
        unsafe { out.storage.strings_mut().set_data(input, data) };
        out.validity.copy_from(&self.validity);
        Some(out)
    }

    /// The length in bytes of each string or binary, as an int column. `None` for any other type.
    pub fn byte_lengths(&self) -> Option<Self> {
        let mut out = Self::new(&SqlType::Int);
        let Storage::Strings(strings) = &self.storage else { return None };
        let lengths = &mut out.storage.lanes_mut().bytes;
        match strings.views() {
            None => Cpu::best().run(
                strings.offsets(),
                lengths,
                #[inline(always)]
                |offsets, lengths| {
                    lengths.extend_from_iter(
                        offsets[1..]
                            .iter()
                            .zip(offsets)
                            .map(|(end, start)| end.wrapping_sub(*start)),
                    );
                },
            ),
            Some(views) => Cpu::best().run(
                views,
                lengths,
                #[inline(always)]
                |views, lengths| {
                    lengths.extend_from_iter(views.iter().map(|view| view[0]));
                },
            ),
        }
        out.validity.copy_from(&self.validity);
        Some(out)
    }
}

/// Converts each character outside ASCII that starts in the first `count` bytes of `input`.
#[inline]
fn patch(
    input: &[u8],
    count: usize,
    out: &mut [u8],
    convert: &mut impl FnMut(char) -> Option<char>,
) -> Option<()> {
    // Text uses few such characters, again and again: each slot holds one's bytes, and its result's.
    let mut known = [(0_u32, 0_u32); 256];
    for (index, part) in input[..count].chunks(64).enumerate() {
        let mut firsts = mask_of(&padded::<64>(part), |byte| byte >= 0xc0);
        while firsts != 0 {
            let at = index * 64 + firsts.trailing_zeros() as usize;
            firsts &= firsts - 1;
            let len = input[at].leading_ones().min(4) as usize;
            let old = u32::from_le_bytes(padded(&input[at..])) & u32::MAX >> (32 - 8 * len);
            let slot = &mut known[(old.wrapping_mul(0x9e37_79b1) >> 24) as usize];
            if slot.0 != old {
                let character = str::from_utf8(input.get(at..at + len)?).ok()?.chars().next()?;
                let mut new = [0; 4];
                convert(character).filter(|new| new.len_utf8() == len)?.encode_utf8(&mut new);
                *slot = (old, u32::from_le_bytes(new));
            }
            let new = slot.1.to_le_bytes();
            match len {
                2 => out[at..at + 2].copy_from_slice(&new[..2]),
                _ => out[at..at + len].copy_from_slice(&new[..len]),
            }
        }
    }
    Some(())
}
