//! Aggregates.

mod approx_distinct;
mod collect;
mod extreme;
mod histogram;
mod moments;
mod ngrams;
mod percentile;
mod ranked;
mod total;

use udfkit::prelude::*;

use crate::coercion::converting;

/// Hive sums and averages timestamps as their seconds.
fn timestamps_as_doubles(call: &Call) -> Result<Vec<SqlType>> {
    converting(call, |ty| (*ty == SqlType::Timestamp).then_some(SqlType::Double))
}

/// As [`timestamps_as_doubles`], for the aggregates that refuse strings.
fn without_strings(call: &Call) -> Result<Vec<SqlType>> {
    match call.types().iter().find(|ty| ty.is_string()) {
        Some(ty) => Err(format!("takes numbers, not {ty}").into()),
        None => timestamps_as_doubles(call),
    }
}
