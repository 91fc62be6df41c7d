//! Hive's order, equality and hash of values, for `Any` and `Value` alike.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{Any, AnyType, Items, UdfType, Value, View};
use crate::column::Tag;
use crate::{Days, Moment, Str};

/// With `FOR_EQUALITY`, values that differ may come in either order.
#[inline(always)]
fn compare<const FOR_EQUALITY: bool>(a: AnyType<'_>, b: AnyType<'_>) -> Ordering {
    // Values of the commonest types are compared in their columns, without a `View`.
    if let (Some((left, i)), Some((right, j))) = (a.cell(), b.cell()) {
        macro_rules! cells {
            ($ty:ty) => {{
                let (a, b) = (<$ty>::read_at(left, i), <$ty>::read_at(right, j));
                if FOR_EQUALITY { (a == b).cmp(&true) } else { a.cmp(&b) }
            }};
        }
        match (left.tag(), right.tag()) {
            (Tag::Text, Tag::Text) => return cells!(Str),
            (Tag::Int, Tag::Int) => return cells!(i32),
            (Tag::BigInt, Tag::BigInt) => return cells!(i64),
            (Tag::Date, Tag::Date) => return cells!(Days),
            (Tag::Timestamp, Tag::Timestamp) => return cells!(Moment),
            _ => {}
        }
    }
    compare_any::<FOR_EQUALITY>(a, b)
}

#[inline(never)]
fn compare_any<const FOR_EQUALITY: bool>(a: AnyType<'_>, b: AnyType<'_>) -> Ordering {
    match (a.view(), b.view()) {
        (View::Boolean(a), View::Boolean(b)) => a.cmp(&b),
        (View::TinyInt(a), View::TinyInt(b)) => a.cmp(&b),
        (View::SmallInt(a), View::SmallInt(b)) => a.cmp(&b),
        (View::Int(a), View::Int(b)) => a.cmp(&b),
        (View::BigInt(a), View::BigInt(b)) => a.cmp(&b),
        (View::Float(a), View::Float(b)) => canonical(a.into()).total_cmp(&canonical(b.into())),
        (View::Double(a), View::Double(b)) => canonical(a).total_cmp(&canonical(b)),
        (View::Decimal(a), View::Decimal(b)) => a.cmp(&b),
        (View::String(a), View::String(b)) => a.cmp(b),
        (View::Binary(a), View::Binary(b)) => a.cmp(b),
        (View::Date(a), View::Date(b)) => a.cmp(&b),
        (View::Timestamp(_), View::Timestamp(_)) => a.moment().cmp(&b.moment()),
        (View::Array(a), View::Array(b)) => compare_items::<FOR_EQUALITY>(a, b),
        (View::Struct(a), View::Struct(b)) => compare_items::<FOR_EQUALITY>(*a, *b),
        (View::Map(a_keys, a_values), View::Map(b_keys, b_values)) => {
            by_key(a_keys, a_values).cmp(&by_key(b_keys, b_values))
        }
        (View::Union(a_tag, a), View::Union(b_tag, b)) => (a_tag, a).cmp(&(b_tag, b)),
        (a, b) => type_order(a).cmp(&type_order(b)),
    }
}

#[inline(always)]
fn compare_items<const FOR_EQUALITY: bool>(a: Items<'_>, b: Items<'_>) -> Ordering {
    let by_length = a.len().cmp(&b.len());
    if FOR_EQUALITY && by_length.is_ne() {
        return by_length;
    }
    for index in 0..a.len().min(b.len()) {
        let order = match (a.get(index), b.get(index)) {
            (Some(a), Some(b)) => compare::<FOR_EQUALITY>(a, b),
            (a, b) => a.is_some().cmp(&b.is_some()),
        };
        if order.is_ne() {
            return order;
        }
    }
    by_length
}

fn hash<H: Hasher>(view: View<'_>, state: &mut H) {
    match view {
        View::Boolean(value) => value.hash(state),
        View::TinyInt(value) => value.hash(state),
        View::SmallInt(value) => value.hash(state),
        View::Int(value) => value.hash(state),
        View::BigInt(value) => value.hash(state),
        View::Float(value) => canonical(value.into()).to_bits().hash(state),
        View::Double(value) => canonical(value).to_bits().hash(state),
        View::Decimal(value) => value.hash(state),
        View::String(value) => value.hash(state),
        View::Binary(value) => value.hash(state),
        View::Date(value) => value.hash(state),
        View::Timestamp(value) => value.hash(state),
        View::Array(items) => {
            items.len().hash(state);
            items.iter().for_each(|item| item.hash(state));
        }
        View::Struct(fields) => fields.iter().for_each(|field| field.hash(state)),
        View::Map(keys, values) => by_key(keys, values).hash(state),
        View::Union(tag, value) => (tag, value).hash(state),
    }
}

/// Gives all NaNs the same bits, and turns -0.0 into 0.0.
#[inline]
fn canonical(value: f64) -> f64 {
    if value.is_nan() { f64::NAN.abs() } else { value + 0.0 }
}

/// A map's entries sorted by key, since their order is no part of its value.
fn by_key<'a>(
    keys: Items<'a>,
    values: Items<'a>,
) -> Vec<(Option<AnyType<'a>>, Option<AnyType<'a>>)> {
    let mut entries: Vec<_> = keys.iter().zip(values.iter()).collect();
    entries.sort_unstable();
    entries
}

/// Values of different types are never equal, and sort by type.
fn type_order(view: View<'_>) -> u8 {
    match view {
        View::Boolean(_) => 0,
        View::TinyInt(_) => 1,
        View::SmallInt(_) => 2,
        View::Int(_) => 3,
        View::BigInt(_) => 4,
        View::Decimal(_) => 5,
        View::Float(_) => 6,
        View::Double(_) => 7,
        View::String(_) => 8,
        View::Binary(_) => 9,
        View::Date(_) => 10,
        View::Timestamp(_) => 11,
        View::Array(_) => 12,
        View::Map(..) => 13,
        View::Struct(_) => 14,
        View::Union(..) => 15,
    }
}

impl<'a, const N: usize> Any<'a, N> {
    #[inline(always)]
    fn as_any(&self) -> AnyType<'a> {
        self.cast()
    }
}

macro_rules! comparable {
    ([$($generics:tt)*] $a:ty, $b:ty) => {
        impl<$($generics)*> PartialEq<$b> for $a {
            #[inline(always)]
            fn eq(&self, other: &$b) -> bool {
                compare::<true>(self.as_any(), other.as_any()).is_eq()
            }
        }

        #[allow(clippy::non_canonical_partial_ord_impl, reason = "`cmp` has one type, this may have two")]
        impl<$($generics)*> PartialOrd<$b> for $a {
            #[inline(always)]
            fn partial_cmp(&self, other: &$b) -> Option<Ordering> {
                Some(compare::<false>(self.as_any(), other.as_any()))
            }
        }
    };
    ([$($generics:tt)*] $ty:ty) => {
        comparable!([$($generics)*] $ty, $ty);

        impl<$($generics)*> Eq for $ty {}

        impl<$($generics)*> Ord for $ty {
            #[inline(always)]
            fn cmp(&self, other: &Self) -> Ordering {
                compare::<false>(self.as_any(), other.as_any())
            }
        }

        impl<$($generics)*> Hash for $ty {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                hash(self.view(), state);
            }
        }
    };
}

comparable!([] Value);
comparable!([const N: usize] Any<'_, N>);
comparable!([const N: usize] Any<'_, N>, Value);
comparable!([const N: usize] Value, Any<'_, N>);

/// An `IndexSet<Value>` or an `IndexMap<Value, _>` can be searched for an `Any` without a copy.
impl<const N: usize> indexmap::Equivalent<Value> for Any<'_, N> {
    #[inline]
    fn equivalent(&self, value: &Value) -> bool {
        self == value
    }
}
