//! Conversions between doubles and integers below 2⁵¹ that vectorise on any processor.

/// Added to a smaller number, it leaves that number, rounded, in the double's low bits.
const SHIFTER: f64 = (3_u64 << 51) as f64;

#[inline(always)]
pub fn nearest_integer(small: f64) -> i64 {
    (small + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()).cast_signed()
}

#[inline(always)]
pub fn exact_double(small: i64) -> f64 {
    f64::from_bits(SHIFTER.to_bits().wrapping_add_signed(small)) - SHIFTER
}
