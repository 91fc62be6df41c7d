//! The hyperbolic functions.

use udfkit::prelude::*;

/// The hyperbolic sine.
///
/// ```sql
/// SELECT sinh(0);
/// -- 0.0
/// ```
#[udf]
fn sinh(x: f64) -> f64 {
    x.sinh()
}

/// The hyperbolic cosine.
///
/// ```sql
/// SELECT cosh(0);
/// -- 1.0
/// ```
#[udf]
fn cosh(x: f64) -> f64 {
    x.cosh()
}

/// The hyperbolic tangent.
///
/// ```sql
/// SELECT tanh(0);
/// -- 0.0
/// ```
#[udf]
fn tanh(x: f64) -> f64 {
    x.tanh()
}
