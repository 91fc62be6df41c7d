//! Tests many bytes of a string at once.

use super::Str;
use crate::cpu::Cpu;

/// How many bytes a mask covers.
pub(super) const BLOCK: usize = 64;

impl Str<'_> {
    /// A bit for each byte that passes `test`, from bit 0: a scan with no branch to mispredict.
    ///
    /// `None` if the string has 64 bytes or more, or lies too near the end of its buffer. `test`
    /// also sees bytes that follow the string, and its answers for those are dropped.
    ///
    /// ```
    /// use udfkit::Str;
    ///
    /// fn commas(text: Str) -> usize {
    ///     let found = text.mask(|byte| byte == b',');
    ///     found.map_or_else(|| text.matches(',').count(), |bits| bits.count_ones() as usize)
    /// }
    ///
    /// let buffer = "a,b,".repeat(20);
    /// assert_eq!(Str::from(&*buffer).slice(..5).mask(|byte| byte == b','), Some(0b01010));
    /// assert_eq!(commas("a,b".into()), 1);
    /// ```
    #[inline(always)]
    pub fn mask(self, test: impl Fn(u8) -> bool) -> Option<u64> {
        let block = self.padded::<BLOCK>().filter(|_| self.len() < BLOCK)?;
        Some(mask_of(block, test) & ((1 << self.len()) - 1))
    }

    /// As [`mask`](Self::mask), for up to 64 bytes from the place `from`, in a string of any length.
    ///
    /// ```
    /// assert_eq!(udfkit::Str::from("a,b,c").mask_from(1, |byte| byte == b','), 0b101);
    /// ```
    #[inline(always)]
    pub fn mask_from(self, from: usize, test: impl Fn(u8) -> bool) -> u64 {
        let rest = self.with_room().get(from..).unwrap_or_default();
        let count = self.len().saturating_sub(from).min(BLOCK);
        mask_of(&padded::<BLOCK>(rest), test) & !u64::MAX.unbounded_shl(count as u32)
    }

    /// The place of the first byte that passes `test`. It takes 32 bytes a step, so `test` also sees
    /// bytes that follow the string.
    ///
    /// ```
    /// assert_eq!(udfkit::Str::from("route 66").position(|byte| byte.is_ascii_digit()), Some(6));
    /// ```
    #[inline(always)]
    pub fn position(self, test: impl Fn(u8) -> bool) -> Option<usize> {
        let mut from = 0;
        while from < self.len()
            && let Some(block) = self.with_room()[from..].first_chunk::<32>()
        {
            match mask_of(block, &test) {
                0 => from += block.len(),
                found => {
                    let at = from + found.trailing_zeros() as usize;
                    return (at < self.len()).then_some(at);
                }
            }
        }
        (from..self.len()).find(|&at| test(self.as_bytes()[at]))
    }

    /// The number of characters.
    #[inline(always)]
    pub fn char_count(self) -> usize {
        if self.is_known_ascii() {
            return self.len();
        }
        self.mask(starts_char)
            .map_or_else(|| self.chars().count(), |starts| starts.count_ones() as usize)
    }

    /// The first `count` characters, or all, and the rest.
    ///
    /// ```
    /// let (start, rest) = udfkit::Str::from("héllo").split_at_char(2);
    /// assert_eq!((start.as_str(), rest.as_str(), start.char_count()), ("hé", "llo", 2));
    /// ```
    #[inline(always)]
    pub fn split_at_char(self, count: usize) -> (Self, Self) {
        let at = if self.is_known_ascii() {
            count
        } else if let Some(starts) = self.mask(starts_char) {
            nth_set_bit(starts, count.min(63))
        } else {
            self.char_indices().nth(count).map_or(usize::MAX, |(at, _)| at)
        };
        let at = at.min(self.len());
        (self.slice(..at), self.slice(at..))
    }
}

/// The first `N` bytes, with zeros for any that are missing.
#[inline(always)]
pub(crate) fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    #[cold]
    fn filled<const N: usize>(bytes: &[u8]) -> [u8; N] {
        let mut block = [0; N];
        block[..bytes.len()].copy_from_slice(bytes);
        block
    }
    bytes.first_chunk().copied().unwrap_or_else(|| filled(bytes))
}

#[inline(always)]
pub(super) fn starts_char(byte: u8) -> bool {
    byte as i8 >= -0x40
}

#[inline(always)]
pub(crate) fn mask_of<const N: usize>(block: &[u8; N], test: impl Fn(u8) -> bool) -> u64 {
    const { assert!(N <= 64 && N.is_multiple_of(16)) };
    let mut bits = 0;
    for (place, part) in block.as_chunks::<16>().0.iter().enumerate() {
        let mut flags = [0; 16];
        for (flag, &byte) in flags.iter_mut().zip(part) {
            *flag = if test(byte) { u8::MAX } else { 0 };
        }
        bits |= top_bits(flags) << (16 * place);
    }
    bits
}

/// The place of set bit `n`, counted from 0 and below 64; or 64 or more if there are too few.
#[inline(always)]
fn nth_set_bit(bits: u64, n: usize) -> usize {
    const ONES: u64 = 0x0101_0101_0101_0101;
    // How many of the eight rising counts in `totals` are at most `n`.
    let reached = |totals: u64, n: u64| {
        ((((((n * ONES) | (ONES << 7)) - totals) >> 7) & ONES).wrapping_mul(ONES) >> 56) as u32
    };
    let pairs = bits - ((bits >> 1) & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + ((pairs >> 2) & (0x33 * ONES));
    let by_byte = ((nibbles + (nibbles >> 4)) & (0x0f * ONES)).wrapping_mul(ONES);
    let skipped = 8 * reached(by_byte, n as u64);
    // The same again inside that byte, with each of its bits spread to a byte.
    let [byte, before] = [bits, by_byte << 8].map(|word| word.wrapping_shr(skipped) & 0xff);
    let spread = ((((byte * ONES) & 0x8040_2010_0804_0201) + 0x7f * ONES) >> 7) & ONES;
    (skipped + reached(spread.wrapping_mul(ONES), n as u64 - before)) as usize
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn top_bits(flags: [u8; 16]) -> u64 {
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe { std::arch::x86_64::_mm_movemask_epi8(bytemuck::cast(flags)) as u64 }
}

/// The product gathers one bit of each byte in its top byte.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn top_bits(flags: [u8; 16]) -> u64 {
    let gather =
        |half: u64| (half & 0x8040_2010_0804_0201).wrapping_mul(0x0101_0101_0101_0101) >> 56;
    let flags = u128::from_le_bytes(flags);
    gather(flags as u64) | gather((flags >> 64) as u64) << 8
}

/// Whether the first `len` bytes are ASCII. `None` unless a whole block follows the last full one.
#[inline(always)]
pub(super) fn starts_with_ascii(bytes: &[u8], len: usize) -> Option<bool> {
    let (last, whole) = bytes.as_chunks::<BLOCK>().0.get(..=len / BLOCK)?.split_last()?;
    let not_ascii = |block| mask_of(block, |byte| !byte.is_ascii());
    let in_last = not_ascii(last) & ((1 << (len % BLOCK)) - 1);
    Some(whole.iter().fold(in_last, |found, block| found | not_ascii(block)) == 0)
}

pub(super) fn all_ascii(bytes: &[u8]) -> bool {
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
