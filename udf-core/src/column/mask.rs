//! Tests all the bytes of a short string at once.

use super::Str;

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
        let block = self.padded::<64>().filter(|_| self.len() < 64)?;
        let mut bits = 0;
        for (place, part) in block.as_chunks::<16>().0.iter().enumerate() {
            let mut flags = [0; 16];
            for (flag, &byte) in flags.iter_mut().zip(part) {
                *flag = if test(byte) { u8::MAX } else { 0 };
            }
            bits |= top_bits(flags) << (16 * place);
        }
        Some(bits & ((1 << self.len()) - 1))
    }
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
