//! The precision and scale of decimal arithmetic.

use udfkit::prelude::*;

const MOST: u8 = Decimal::MAX_DIGITS;

/// A result that needs more than 38 digits gives up its fraction, down to this many.
const LEAST_SCALE: u8 = 6;

/// The digits before and after the point.
#[derive(Clone, Copy)]
struct Shape {
    whole: u8,
    scale: u8,
}

pub fn of_sum(call: &Call) -> Result<SqlType> {
    derive(call, |a, b| Shape { whole: a.whole.max(b.whole) + 1, scale: a.scale.max(b.scale) })
}

pub fn of_product(call: &Call) -> Result<SqlType> {
    derive(call, |a, b| Shape { whole: a.whole + b.whole + 1, scale: a.scale + b.scale })
}

pub fn of_quotient(call: &Call) -> Result<SqlType> {
    derive(call, |a, b| Shape {
        whole: a.whole + b.scale,
        scale: LEAST_SCALE.max(a.scale + b.whole + b.scale + 1),
    })
}

pub fn of_remainder(call: &Call) -> Result<SqlType> {
    derive(call, |a, b| Shape { whole: a.whole.min(b.whole), scale: a.scale.max(b.scale) })
}

pub fn of_modulus(call: &Call) -> Result<SqlType> {
    derive(call, |a, b| {
        let scale = a.scale.max(b.scale);
        Shape { whole: a.whole.max(b.whole).min(MOST - scale), scale }
    })
}

fn derive(call: &Call, rule: fn(Shape, Shape) -> Shape) -> Result<SqlType> {
    if !matches!(call.result_type(), SqlType::Decimal(..)) {
        return Ok(call.result_type().clone());
    }
    let Shape { whole, scale } = rule(operand(call, 0)?, operand(call, 1)?);
    let scale = scale.min(MOST.saturating_sub(whole).max(LEAST_SCALE));
    SqlType::decimal((whole + scale).min(MOST), scale)
}

/// A constant counts as the digits that it has, whatever its type could hold.
fn operand(call: &Call, position: usize) -> Result<Shape> {
    let constant: Option<Decimal> =
        if call.is_constant(position) { call.constant(position)? } else { None };
    let (precision, scale) = match constant.map(Decimal::normalized) {
        Some(value) => (value.precision(), value.scale()),
        None => call.given_types()[position].as_decimal().ok_or("an operand is not exact")?,
    };
    Ok(Shape { whole: precision - scale, scale })
}
