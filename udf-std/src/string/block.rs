//! Writes short results without a branch on their exact length.

use udfkit::prelude::*;

/// Appends the first `len` bytes of an ASCII block, by writing all of it and cutting afterwards.
#[inline(always)]
pub(crate) fn push_first(block: &[u8], len: usize, out: &mut Text) {
    let end = out.len() + len;
    out.push_ascii(block);
    out.truncate(end);
}

/// The string and the arbitrary bytes that follow it, if it is ASCII and fits in a block.
#[inline(always)]
pub(super) fn ascii_block(text: Str<'_>) -> Option<&[u8; 48]> {
    text.padded().filter(|block| text.len() <= block.len() && text.is_ascii())
}
