//! The bits of integers.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use udfkit::prelude::*;

use crate::coercion::converting_one;

/// Bare NULLs count as bigints where no other operand gives a type.
fn nulls_as_bigints(call: &Call) -> Result<Vec<SqlType>> {
    match call.types() {
        [SqlType::Void] | [SqlType::Void, SqlType::Void] => shifted(call),
        types => Ok(types.to_vec()),
    }
}

fn shifted(call: &Call) -> Result<Vec<SqlType>> {
    match call.types() {
        [SqlType::Void, ..] => converting_one(call, 0, SqlType::BigInt),
        types => Ok(types.to_vec()),
    }
}

/// `a & b`: the bits that both have.
///
/// ```sql
/// SELECT 12 & 10;
/// -- 8
/// ```
#[udf(name = "&", T = [i8, i16, i32, i64], argument_types = nulls_as_bigints)]
fn bit_and<T: BitAnd<Output = T>>(a: T, b: T) -> T {
    a & b
}

/// `a | b`: the bits that either has.
///
/// ```sql
/// SELECT 12 | 10;
/// -- 14
/// ```
#[udf(name = "|", T = [i8, i16, i32, i64], argument_types = nulls_as_bigints)]
fn bit_or<T: BitOr<Output = T>>(a: T, b: T) -> T {
    a | b
}

/// `a ^ b`: the bits that just one has.
///
/// ```sql
/// SELECT 12 ^ 10;
/// -- 6
/// ```
#[udf(name = "^", T = [i8, i16, i32, i64], argument_types = nulls_as_bigints)]
fn bit_xor<T: BitXor<Output = T>>(a: T, b: T) -> T {
    a ^ b
}

/// `~x`: every bit flipped.
///
/// ```sql
/// SELECT ~5;
/// -- -6
/// ```
#[udf(name = "~", T = [i8, i16, i32, i64], argument_types = nulls_as_bigints)]
fn bit_not<T: Not<Output = T>>(x: T) -> T {
    !x
}

struct ShiftLeft;

/// `x` shifted left. The count is taken modulo the width, 32 or 64.
///
/// ```sql
/// SELECT shiftleft(1, 4);
/// -- 16
/// ```
#[udf(name = "shiftleft", argument_types = shifted)]
impl ShiftLeft {
    fn evaluate(x: i32, count: i32) -> i32 {
        x.wrapping_shl(count as u32)
    }

    fn evaluate(x: i64, count: i32) -> i64 {
        x.wrapping_shl(count as u32)
    }
}

struct ShiftRight;

/// `x` shifted right, keeping its sign. The count is taken modulo the width, 32 or 64.
///
/// ```sql
/// SELECT shiftright(-8, 1);
/// -- -4
/// ```
#[udf(name = "shiftright", argument_types = shifted)]
impl ShiftRight {
    fn evaluate(x: i32, count: i32) -> i32 {
        x.wrapping_shr(count as u32)
    }

    fn evaluate(x: i64, count: i32) -> i64 {
        x.wrapping_shr(count as u32)
    }
}

struct ShiftRightUnsigned;

/// `x` shifted right, filled with zeros. The count is taken modulo the width, 32 or 64.
///
/// ```sql
/// SELECT shiftrightunsigned(-8, 28);
/// -- 15
/// ```
#[udf(name = "shiftrightunsigned", argument_types = shifted)]
impl ShiftRightUnsigned {
    fn evaluate(x: i32, count: i32) -> i32 {
        (x as u32).wrapping_shr(count as u32) as i32
    }

    fn evaluate(x: i64, count: i32) -> i64 {
        (x as u64).wrapping_shr(count as u32) as i64
    }
}
