//! The functions that treat arrays as sets. They keep the order, and a NULL element equals another.

use std::hash::Hash;

use foldhash::HashSet;
use smallvec::SmallVec;
use udfkit::prelude::*;

use super::{Array, first_type};
use crate::coercion::{alike, unify};

/// So many elements are searched in a list, which needs no allocation.
const FEW: usize = 16;

enum Set<T> {
    Few(SmallVec<[T; FEW]>),
    Many(HashSet<T>),
}

impl<T: Eq + Hash> Set<T> {
    #[inline(always)]
    fn with_room(count: usize) -> Self {
        if count <= FEW {
            return Self::Few(SmallVec::new());
        }
        Self::Many(HashSet::with_capacity_and_hasher(count, Default::default()))
    }

    /// Whether the element is new.
    #[inline(always)]
    fn insert(&mut self, element: T) -> bool {
        match self {
            Self::Few(few) if few.contains(&element) => false,
            Self::Few(few) => {
                few.push(element);
                true
            }
            Self::Many(many) => many.insert(element),
        }
    }

    /// Whether the element was there.
    #[inline(always)]
    fn remove(&mut self, element: &T) -> bool {
        match self {
            Self::Few(few) => few
                .iter()
                .position(|known| known == element)
                .map(|at| few.swap_remove(at))
                .is_some(),
            Self::Many(many) => many.remove(element),
        }
    }

    #[inline(always)]
    fn filled(mut self, elements: impl Iterator<Item = T>) -> Self {
        elements.for_each(|element| _ = self.insert(element));
        self
    }
}

fn two_alike_arrays(call: &Call) -> Result<Vec<SqlType>> {
    let [SqlType::Array(first), SqlType::Array(second)] = call.types() else {
        return Ok(call.types().to_vec());
    };
    Ok(vec![SqlType::array(unify([&**first, &**second], alike)?); 2])
}

/// The array without its repeated elements.
///
/// ```sql
/// SELECT array_distinct(array(3, 1, 3, NULL, NULL));
/// -- [3,1,null]
/// ```
#[udf(T = [i32, i64, Str, Any], return_type = first_type)]
fn array_distinct<'a, T: Element<'a> + Copy + Eq + Hash>(
    array: Array<'a, T>,
) -> ListOf<impl Iterator<Item = Option<T>>> {
    let mut seen = Set::with_room(array.len());
    ListOf(array.iter().filter(move |&element| seen.insert(element)))
}

/// The distinct elements that are in either array.
///
/// ```sql
/// SELECT array_union(array(2, 1, 2), array(3, 1));
/// -- [2,1,3]
/// ```
#[udf(T = [i32, i64, Str, Any], argument_types = two_alike_arrays, return_type = first_type)]
fn array_union<'a, T: Element<'a> + Copy + Eq + Hash>(
    first: Array<'a, T>,
    second: Array<'a, T>,
) -> ListOf<impl Iterator<Item = Option<T>>> {
    let mut seen = Set::with_room(first.len() + second.len());
    ListOf(first.iter().chain(second.iter()).filter(move |&element| seen.insert(element)))
}

/// The distinct elements of the first array that are in the second.
///
/// ```sql
/// SELECT array_intersect(array(3, 1, 2, 3), array(2, 3));
/// -- [3,2]
/// ```
#[udf(T = [i32, i64, Str, Any], argument_types = two_alike_arrays, return_type = first_type)]
fn array_intersect<'a, T: Element<'a> + Copy + Eq + Hash>(
    first: Array<'a, T>,
    second: Array<'a, T>,
) -> ListOf<impl Iterator<Item = Option<T>>> {
    let mut unmet = Set::with_room(second.len()).filled(second.iter());
    ListOf(first.iter().filter(move |element| unmet.remove(element)))
}

/// The distinct elements of the first array that are not in the second.
///
/// ```sql
/// SELECT array_except(array(1, 2, 2, 3), array(3, 4));
/// -- [1,2]
/// ```
#[udf(T = [i32, i64, Str, Any], argument_types = two_alike_arrays, return_type = first_type)]
fn array_except<'a, T: Element<'a> + Copy + Eq + Hash>(
    first: Array<'a, T>,
    second: Array<'a, T>,
) -> ListOf<impl Iterator<Item = Option<T>>> {
    let mut seen = Set::with_room(first.len() + second.len()).filled(second.iter());
    ListOf(first.iter().filter(move |&element| seen.insert(element)))
}
