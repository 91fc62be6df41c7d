//! `min` and `max`.

use std::cmp::Ordering;

use udfkit::prelude::*;

use crate::coercion::void_for_nulls;
use crate::order::Ordered;

fn has_order(ty: &SqlType) -> bool {
    match ty {
        SqlType::Map(..) => false,
        SqlType::Array(element) => has_order(element),
        SqlType::Struct(fields) => fields.iter().all(|(_, ty)| has_order(ty)),
        SqlType::Union(alternatives) => alternatives.iter().all(has_order),
        _ => true,
    }
}

fn ordered(call: &Call) -> Result<Vec<SqlType>> {
    match call.types().iter().find(|ty| !has_order(ty)) {
        Some(ty) => Err(format!("{ty} has no order").into()),
        None => Ok(call.types().to_vec()),
    }
}

fn nulls_first(a: Option<AnyType>, b: Option<AnyType>) -> Ordering {
    a.cmp(&b)
}

/// A NULL inside a value never makes it the least, as it never makes it the greatest.
fn nulls_last(a: Option<AnyType>, b: Option<AnyType>) -> Ordering {
    let Some((a, b)) = a.zip(b) else { return a.is_none().cmp(&b.is_none()) };
    let (a, b) = match (a.view(), b.view()) {
        (View::Array(a), View::Array(b)) => (a, b),
        (View::Struct(a), View::Struct(b)) => (*a, *b),
        _ => return a.cmp(&b),
    };
    let mut orders = a.iter().zip(b.iter()).map(|(a, b)| nulls_last(a, b));
    orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

/// The first argument's type, so that a char or a varchar keeps its length.
fn first_type(call: &Call) -> Result<SqlType> {
    Ok(call.types()[0].clone())
}

/// Declares an aggregate for any type, and with plainer states for the common ones.
macro_rules! extreme {
    ($(#[$doc:meta])* $name:literal, $OfNumbers:ident, $OfStrings:ident, $OfValues:ident, $beats:tt, $best:ident, $order:ident) => {
        #[derive(Default, UdfType)]
        struct $OfValues(Option<Value>);

        $(#[$doc])*
        #[udaf(name = $name, argument_types = ordered)]
        impl $OfValues {
            fn iterate(&mut self, x: Any) {
                if self.0.as_ref().is_none_or(|best| $order(Some(x.cast()), Some(best.as_any())) $beats Ordering::Equal) {
                    self.0 = Some(x.to_value());
                }
            }

            fn merge(&mut self, other: Self) {
                if let Some(other) = other.0 {
                    self.iterate(other.as_any().cast());
                }
            }

            fn terminate(&self) -> Option<&Value> {
                self.0.as_ref()
            }
        }

        #[derive(Default, UdfType)]
        struct $OfStrings(Option<String>);

        #[udaf(name = $name, return_type = first_type)]
        impl $OfStrings {
            fn iterate(&mut self, x: &str) {
                // The first bytes decide most rows, without a call.
                let beats = |best: &str| (x.bytes().next(), x) $beats (best.bytes().next(), best);
                if self.0.as_deref().is_none_or(beats) {
                    x.clone_into(self.0.get_or_insert_default());
                }
            }

            fn merge(&mut self, other: Self) {
                if let Some(other) = other.0 {
                    self.iterate(&other);
                }
            }

            fn terminate(&self) -> Option<&str> {
                self.0.as_deref()
            }
        }

        #[derive(Default, UdfType)]
        struct $OfNumbers<T>(Option<T>);

        #[udaf(name = $name, T = [i32, i64, f32, f64, Days], return_type = void_for_nulls)]
        impl<T: Ordered + Owned> $OfNumbers<T> {
            fn iterate(&mut self, x: T) {
                self.0 = Some(self.0.unwrap_or(x).$best(x));
            }

            fn merge(&mut self, other: Self) {
                self.0 = self.0.into_iter().chain(other.0).reduce(T::$best);
            }

            fn terminate(&self) -> Option<T> {
                self.0
            }
        }
    };
}

extreme! {
    /// The smallest value.
    ///
    /// ```sql
    /// SELECT min(x) FROM (SELECT explode(array('b', 'a', NULL)) AS x) t;
    /// -- a
    /// ```
    "min", LeastNumber, LeastString, LeastValue, <, lesser, nulls_last
}

extreme! {
    /// The largest value.
    ///
    /// ```sql
    /// SELECT max(x) FROM (SELECT explode(array(1, 2, NULL)) AS x) t;
    /// -- 2
    /// ```
    "max", GreatestNumber, GreatestString, GreatestValue, >, greater, nulls_first
}
