//! Reads text in blocks of a fixed size, without a branch on its exact length.

use udfkit::prelude::*;

/// The string and the arbitrary bytes that follow it, if it is ASCII and fits in a block.
#[inline(always)]
pub fn ascii_block(text: Str<'_>) -> Option<&[u8; 48]> {
    let block: &[u8; 48] = text.padded()?;
    (text.len() <= block.len() && text.is_ascii()).then_some(block)
}
