//! `percentile_cont` and `percentile_disc`.

use udfkit::prelude::*;

use super::percentile::{Answers, Exact, interpolated};
use crate::coercion::converting_one;

/// Flips a negative double's lower bits, so that its bits sort as it does. It is its own inverse.
#[inline(always)]
fn sortable(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// The answers are doubles, so the values are ranked as doubles too. NaN is the greatest.
#[inline(always)]
fn key(x: f64) -> i64 {
    sortable((if x.is_nan() { f64::NAN } else { x }).to_bits() as i64)
}

fn value(key: i64) -> f64 {
    f64::from_bits(sortable(key) as u64)
}

fn continuous(values: &Exact) -> Option<Answers> {
    values.percentiles_by(|rank, keys| interpolated(rank, keys.map(value)))
}

fn discrete(values: &Exact) -> Option<Answers> {
    values.percentiles_by(|rank, [low, high]| value(if rank.fract() == 0.0 { low } else { high }))
}

fn number_first(call: &Call) -> Result<Vec<SqlType>> {
    match call.types().first() {
        Some(ty) if !ty.is_numeric() && *ty != SqlType::Void => {
            Err(format!("takes numbers, not {ty}").into())
        }
        _ => converting_one(call, 0, SqlType::Double),
    }
}

/// Declares an overload for one fraction, and one for an array of them.
macro_rules! percentile_function {
    ($(#[$doc:meta])* $name:literal, $one:ident, $several:ident, $answers:ident) => {
        #[derive(Default, UdfType)]
        struct $one(Exact);

        $(#[$doc])*
        #[udaf(name = $name, argument_types = number_first)]
        impl $one {
            fn iterate(&mut self, x: f64, fraction: f64) -> Result<()> {
                self.0.add(key(x), &[fraction])
            }

            fn merge(&mut self, other: Self) -> Result<()> {
                self.0.merge(other.0)
            }

            fn terminate(&self) -> Option<f64> {
                $answers(&self.0)?.pop()
            }
        }

        #[derive(Default, UdfType)]
        struct $several(Exact);

        #[udaf(name = $name, argument_types = number_first)]
        impl $several {
            fn iterate(&mut self, x: f64, fractions: &[f64]) -> Result<()> {
                self.0.add(key(x), fractions)
            }

            fn merge(&mut self, other: Self) -> Result<()> {
                self.0.merge(other.0)
            }

            fn terminate(&self) -> Option<ListOf<Answers>> {
                $answers(&self.0).map(ListOf)
            }
        }
    };
}

percentile_function! {
    /// The exact percentile of any numbers at a fraction from 0 to 1, or at each of an array of
    /// fractions. Between two values it interpolates.
    ///
    /// ```sql
    /// SELECT percentile_cont(x, 0.5) FROM (SELECT explode(array(1.5, 2.5)) AS x) t;
    /// -- 2.0
    /// ```
    "percentile_cont", Continuous, SeveralContinuous, continuous
}

percentile_function! {
    /// As `percentile_cont`, but between two values it takes the greater, as Hive 4 does. Standard SQL
    /// sometimes takes the lesser.
    ///
    /// ```sql
    /// SELECT percentile_disc(x, 0.5) FROM (SELECT explode(array(1.5, 2.5)) AS x) t;
    /// -- 2.5
    /// ```
    "percentile_disc", Discrete, SeveralDiscrete, discrete
}
