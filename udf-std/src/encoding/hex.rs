//! Hexadecimal.

use udfkit::prelude::*;

struct Hex;

/// A whole number, or the bytes of a string or a binary, in upper-case hexadecimal.
///
/// ```sql
/// SELECT hex(255), hex('abc');
/// -- FF	616263
/// ```
#[udf]
impl Hex {
    fn evaluate(number: i64, out: &mut Text) {
        let zeros = (number | 1).leading_zeros() / 4;
        let digits = hex_digits((number << (4 * zeros)).to_be_bytes(), b'A');
        out.push_ascii_prefix(digits.as_flattened(), 16 - zeros as usize);
    }

    fn evaluate(text: Str, out: &mut Text) {
        match text.padded::<48>().filter(|block| text.len() <= block.len()) {
            Some(&block) => {
                out.push_ascii_prefix(hex_digits(block, b'A').as_flattened(), 2 * text.len())
            }
            None => push_hex(text.as_bytes(), b'A', out),
        }
    }

    fn evaluate(data: &[u8], out: &mut Text) {
        push_hex(data, b'A', out);
    }
}

/// `ten` is the digit for ten, which sets the case.
#[inline(always)]
pub(super) fn push_hex(bytes: &[u8], ten: u8, out: &mut Text) {
    let (blocks, rest) = bytes.as_chunks::<16>();
    for &block in blocks {
        out.push_ascii(hex_digits(block, ten).as_flattened());
    }
    if !rest.is_empty() {
        let mut block = [0; 16];
        block[..rest.len()].copy_from_slice(rest);
        out.push_ascii_prefix(hex_digits(block, ten).as_flattened(), 2 * rest.len());
    }
}

/// Computes the digits without a lookup table, so that the loop vectorises.
#[inline(always)]
fn hex_digits<const N: usize>(bytes: [u8; N], ten: u8) -> [[u8; 2]; N] {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { ten - 10 };
    let mut digits = [[0; 2]; N];
    for (pair, byte) in digits.iter_mut().zip(bytes) {
        *pair = [digit(byte >> 4), digit(byte & 15)];
    }
    digits
}

/// The bytes that hexadecimal digits spell, or NULL if they are not all digits.
///
/// ```sql
/// SELECT decode(unhex('616263'), 'UTF-8');
/// -- abc
/// ```
#[udf]
fn unhex(digits: &str, out: &mut Bytes) -> Option<()> {
    let (odd, pairs) = digits.as_bytes().as_rchunks::<2>();
    let mut seen = 0;
    let mut byte = |pair: [u8; 2]| {
        let [high, low] = pair.map(|digit| NIBBLES[usize::from(digit)]);
        seen |= high | low;
        high << 4 | low
    };
    odd.iter().for_each(|&digit| out.push(byte([b'0', digit])));
    pairs.iter().for_each(|&pair| out.push(byte(pair)));
    (seen < 16).then_some(())
}

/// The value of each digit, and 255 for what is none.
const NIBBLES: [u8; 256] = {
    let (mut table, mut byte) = ([u8::MAX; 256], 0);
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            table[byte] = value as u8;
        }
        byte += 1;
    }
    table
};
