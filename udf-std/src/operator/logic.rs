//! Three-valued logic, and the tests for NULL.

use udfkit::prelude::*;

/// `NOT x`: the opposite.
///
/// ```sql
/// SELECT NOT true;
/// -- false
/// ```
#[udf(aliases = ["!"])]
fn not(x: bool) -> bool {
    !x
}

/// `a AND b`: false if any is false, and otherwise NULL if any is NULL.
///
/// ```sql
/// SELECT true AND false, true AND cast(NULL AS boolean);
/// -- false	NULL
/// ```
#[udf]
fn and(first: Option<bool>, others: Variadic<Option<bool>>) -> Option<bool> {
    others.iter().fold(first, |a, b| settled_by(false, a, b))
}

/// `a OR b`: true if any is true, and otherwise NULL if any is NULL.
///
/// ```sql
/// SELECT true OR false, false OR cast(NULL AS boolean);
/// -- true	NULL
/// ```
#[udf]
fn or(first: Option<bool>, others: Variadic<Option<bool>>) -> Option<bool> {
    others.iter().fold(first, |a, b| settled_by(true, a, b))
}

fn settled_by(decisive: bool, a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if [a, b].contains(&Some(decisive)) { Some(decisive) } else { a.and(b) }
}

/// `x IS NULL`: whether the value is missing.
///
/// ```sql
/// SELECT isnull(NULL), '' IS NULL;
/// -- true	false
/// ```
#[udf]
fn isnull(x: Option<AnyType>) -> bool {
    x.is_none()
}

/// `x IS NOT NULL`: whether there is a value.
///
/// ```sql
/// SELECT isnotnull(NULL), '' IS NOT NULL;
/// -- false	true
/// ```
#[udf]
fn isnotnull(x: Option<AnyType>) -> bool {
    x.is_some()
}
