//! Factorials, and integers in other bases.

use udfkit::prelude::*;

/// `n!`. NULL unless `n` is from 0 to 20, past which it is too large for a bigint.
///
/// ```sql
/// SELECT factorial(5);
/// -- 120
/// ```
#[udf]
fn factorial(n: i32) -> Option<i64> {
    const FACTORIALS: [i64; 21] = {
        let mut table = [1; 21];
        let mut n = 1;
        while n < table.len() {
            table[n] = table[n - 1] * n as i64;
            n += 1;
        }
        table
    };
    FACTORIALS.get(usize::try_from(n).ok()?).copied()
}

/// An integer in binary. A negative one has the 64 bits of its two's complement.
///
/// ```sql
/// SELECT bin(13);
/// -- 1101
/// ```
#[udf]
fn bin(n: i64, out: &mut Text) {
    write_in_base(n as u64, 2, out);
}

/// A number rewritten from one base to another, each from 2 to 36.
///
/// It is read up to its first stray character, as 64 unsigned bits. A negative `to` writes it with
/// a sign.
///
/// ```sql
/// SELECT conv('ff', 16, 10), conv('-10', 10, -16);
/// -- 255	-A
/// ```
#[udf]
fn conv(number: &str, from: i32, to: i32, out: &mut Text) -> Option<()> {
    let (from, base) = (u32::try_from(from).ok()?, to.unsigned_abs());
    if number.is_empty() || !(2..=36).contains(&from) || !(2..=36).contains(&base) {
        return None;
    }
    let digits = number.strip_prefix('-');
    let has_minus = digits.is_some();
    let size = digits
        .unwrap_or(number)
        .bytes()
        .map_while(|digit| char::from(digit).to_digit(from))
        .fold(0_u64, |size, digit| size.saturating_mul(from.into()).saturating_add(digit.into()));
    let signed = size as i64;
    if to < 0 && (has_minus || signed < 0) {
        out.push('-');
    }
    let written = match (to < 0, has_minus) {
        (true, _) => signed.unsigned_abs(),
        (false, true) if signed < 0 => u64::MAX,
        (false, true) => size.wrapping_neg(),
        (false, false) => size,
    };
    write_in_base(written, base.into(), out);
    Some(())
}

#[inline]
fn write_in_base(mut number: u64, base: u64, out: &mut Text) {
    let mut digits = [0; u64::BITS as usize];
    let mut start = digits.len();
    while number > 0 || start == digits.len() {
        start -= 1;
        digits[start] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[(number % base) as usize];
        number /= base;
    }
    out.push_ascii(&digits[start..]);
}
