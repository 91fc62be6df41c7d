//! Arrow's 16-byte views of strings.

use std::hint::select_unpredictable;

use arrow_buffer::Buffer;

/// The longest value that a view holds in itself.
pub(super) const INLINE: usize = 12;

/// Where `bytes` starts in `block`: a number past its end if it lies elsewhere.
#[inline(always)]
pub(super) fn place_in(block: &Buffer, bytes: &[u8]) -> usize {
    bytes.as_ptr().addr().wrapping_sub(block.as_ptr().addr())
}

/// Arrow's view of a value whose first bytes are `head`.
#[inline(always)]
pub(super) fn view(len: usize, head: u128, block: usize, start: usize) -> u128 {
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
