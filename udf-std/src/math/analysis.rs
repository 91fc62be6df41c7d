//! Roots, powers, logarithms and angles, all in doubles.

use std::f64::consts;

use udfkit::prelude::*;

/// NaN passes.
#[inline]
fn positive(x: f64) -> Option<f64> {
    if x <= 0.0 { None } else { Some(x) }
}

struct Log {
    /// Taken once, where the base is a constant.
    ln_of_base: Option<f64>,
}

/// The logarithm of `x`: natural, or to a base above 1. NULL unless `x` is positive.
///
/// ```sql
/// SELECT log(2, 8), log(1);
/// -- 3.0	0.0
/// ```
#[udf]
impl Log {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { ln_of_base: call.constant(0).ok().map(f64::ln) })
    }

    fn evaluate(x: f64) -> Option<f64> {
        ln(x)
    }

    fn evaluate(&self, base: f64, x: f64) -> Option<f64> {
        if base <= 1.0 { None } else { Some(ln(x)? / self.ln_of_base.unwrap_or_else(|| base.ln())) }
    }
}

/// `base` to the power of `exponent`.
///
/// ```sql
/// SELECT pow(2, 10);
/// -- 1024.0
/// ```
#[udf(aliases = ["power"])]
fn pow(base: f64, exponent: f64) -> f64 {
    // Where C says 1, Java says NaN.
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

/// The square root. NULL for a negative number.
///
/// ```sql
/// SELECT sqrt(16);
/// -- 4.0
/// ```
#[udf]
fn sqrt(x: f64) -> Option<f64> {
    if x < 0.0 { None } else { Some(x.sqrt()) }
}

/// The cube root.
///
/// ```sql
/// SELECT cbrt(-8);
/// -- -2.0
/// ```
#[udf]
fn cbrt(x: f64) -> f64 {
    x.cbrt()
}

/// *e* to the power of `x`.
///
/// ```sql
/// SELECT exp(0);
/// -- 1.0
/// ```
#[udf]
fn exp(x: f64) -> f64 {
    x.exp()
}

/// The natural logarithm. NULL unless `x` is positive.
///
/// ```sql
/// SELECT ln(1), ln(0);
/// -- 0.0	NULL
/// ```
#[udf]
fn ln(x: f64) -> Option<f64> {
    positive(x).map(f64::ln)
}

/// The logarithm to base 2. NULL unless `x` is positive.
///
/// ```sql
/// SELECT log2(8);
/// -- 3.0
/// ```
#[udf]
fn log2(x: f64) -> Option<f64> {
    positive(x).map(f64::log2)
}

/// The logarithm to base 10. NULL unless `x` is positive.
///
/// ```sql
/// SELECT log10(1000);
/// -- 3.0
/// ```
#[udf]
fn log10(x: f64) -> Option<f64> {
    positive(x).map(f64::log10)
}

/// The sine of an angle in radians.
///
/// ```sql
/// SELECT sin(pi() / 2);
/// -- 1.0
/// ```
#[udf]
fn sin(x: f64) -> f64 {
    x.sin()
}

/// The cosine of an angle in radians.
///
/// ```sql
/// SELECT cos(0);
/// -- 1.0
/// ```
#[udf]
fn cos(x: f64) -> f64 {
    x.cos()
}

/// The tangent of an angle in radians.
///
/// ```sql
/// SELECT tan(0);
/// -- 0.0
/// ```
#[udf]
fn tan(x: f64) -> f64 {
    x.tan()
}

/// The angle, in radians, that has this sine.
///
/// ```sql
/// SELECT asin(1);
/// -- 1.5707963267948966
/// ```
#[udf]
fn asin(x: f64) -> f64 {
    x.asin()
}

/// The angle, in radians, that has this cosine.
///
/// ```sql
/// SELECT acos(1);
/// -- 0.0
/// ```
#[udf]
fn acos(x: f64) -> f64 {
    x.acos()
}

/// The angle, in radians, that has this tangent.
///
/// ```sql
/// SELECT atan(1);
/// -- 0.7853981633974483
/// ```
#[udf]
fn atan(x: f64) -> f64 {
    x.atan()
}

/// An angle in radians, as degrees.
///
/// ```sql
/// SELECT degrees(pi());
/// -- 180.0
/// ```
#[udf]
fn degrees(x: f64) -> f64 {
    x.to_degrees()
}

/// An angle in degrees, as radians.
///
/// ```sql
/// SELECT radians(180);
/// -- 3.141592653589793
/// ```
#[udf]
fn radians(x: f64) -> f64 {
    x.to_radians()
}

/// The number π.
///
/// ```sql
/// SELECT pi();
/// -- 3.141592653589793
/// ```
#[udf]
fn pi() -> f64 {
    consts::PI
}

/// The base of the natural logarithm.
///
/// ```sql
/// SELECT e();
/// -- 2.718281828459045
/// ```
#[udf]
fn e() -> f64 {
    consts::E
}
