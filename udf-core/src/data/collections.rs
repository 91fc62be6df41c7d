//! Owned collections, as arrays and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use indexmap::{IndexMap, IndexSet};

use super::{List, ListOf, Map, MapOf, Owned, Ret, UdfType, returnable};
use crate::column::Tag;
use crate::panic::OneByOne;
use crate::{Column, Result, Shape};

/// Reads a collection through `$view`. `$slots` is how many entries of type `$entry` it has space for.
macro_rules! collection {
    ([$($generics:tt)*] $ty:ty => $at:ty, $view:ident<$($part:ident),*>, $slots:ident * $entry:ty, |$this:ident, $out:ident| $write:expr) => {
        impl<$($generics)*> UdfType for $ty {
            type At<'a> = $at;
            type Reader<'a> = <$view<'a, $($part),*> as UdfType>::Reader<'a>;

            fn shape() -> Shape {
                $view::<$($part),*>::shape()
            }

            #[inline]
            fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
                $view::<$($part),*>::reader(column)
            }

            #[inline]
            fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
                $view::<$($part),*>::view(reader, row).iter().collect()
            }

            #[inline]
            fn write(&self, $out: &mut Column) -> Result<()> {
                let $this = self;
                $write
            }

            fn heap_size(&self) -> usize {
                let owns_more = $(std::mem::needs_drop::<$part>())||*;
                self.$slots() * size_of::<$entry>() + if owns_more { self.iter().map(Entry::heap).sum() } else { 0 }
            }
        }
    };
}

/// An item of a collection, or a map's key and value, whose heap can be counted.
trait Entry {
    fn heap(self) -> usize;
}

impl<T: UdfType> Entry for &T {
    fn heap(self) -> usize {
        self.heap_size()
    }
}

impl<K: UdfType, V: UdfType> Entry for (&K, &V) {
    fn heap(self) -> usize {
        self.0.heap_size() + self.1.heap_size()
    }
}

collection!([T: UdfType] Vec<T> => Vec<T::At<'a>>, List<T>, capacity * T, |items, out| ListOf(items).put(out));
collection!([T: UdfType] VecDeque<T> => VecDeque<T::At<'a>>, List<T>, capacity * T, |items, out| ListOf(items).put(out));
// A tree's nodes are about half full.
collection!([T: Owned + Ord] BTreeSet<T> => Self, List<T>, len * [T; 2], |items, out| ListOf(items).put(out));
collection!([T: Owned + Eq + Hash, S: BuildHasher + Default] IndexSet<T, S> => Self, List<T>, capacity * (T, [usize; 2]),
    |items, out| ListOf(items).put(out));
collection!([T: Owned + Eq + Hash, S: BuildHasher + Default] HashSet<T, S> => Self, List<T>, capacity * (T, u8),
    |items, out| ListOf(sorted(items.iter(), |item| item, &out.parts::<1>(Tag::Array)?[0])?).put(out));
collection!([K: for<'a> UdfType<At<'a>: Ord>, V: UdfType] BTreeMap<K, V> => BTreeMap<K::At<'a>, V::At<'a>>, Map<K, V>,
    len * [(K, V); 2], |entries, out| MapOf(entries).put(out));
collection!([K: Owned + Eq + Hash, V: UdfType, S: BuildHasher + Default] IndexMap<K, V, S> => IndexMap<K, V::At<'a>, S>, Map<K, V>,
    capacity * (K, V, [usize; 2]), |entries, out| MapOf(entries).put(out));
collection!([K: for<'a> UdfType<At<'a>: Eq + Hash>, V: UdfType, S: BuildHasher + Default] HashMap<K, V, S> => HashMap<K::At<'a>, V::At<'a>, S>, Map<K, V>,
    capacity * (K, V, u8), |entries, out| MapOf(sorted(entries.iter(), |entry| entry.0, &out.parts::<2>(Tag::Map)?[0])?).put(out));

/// A hash table's entries in the order of their keys, so that a result is the same on every run.
fn sorted<'a, E: Copy, K: UdfType + 'a>(
    entries: impl Iterator<Item = E>,
    key: impl Fn(E) -> &'a K,
    like: &Column,
) -> Result<Vec<E>> {
    let entries: Vec<E> = entries.collect();
    let keys = Column::from_values(like.sql_type(), entries.iter().map(|&entry| key(entry)))?;
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_unstable_by_key(|&index| keys.get(index));
    Ok(order.into_iter().map(|index| entries[index]).collect())
}

/// Results whose elements need only be results, such as a `Vec<Result<_, _>>`.
macro_rules! list_result {
    ([$($generics:tt)*] $ty:ty, $item:ty) => {
        impl<$($generics)*> Ret for $ty {
            type Lane = u8;

            fn result_shape() -> Shape {
                Shape::array(<$item>::result_shape())
            }

            #[inline]
            fn put(self, out: &mut Column) -> Result<()> {
                ListOf(OneByOne(self.into_iter())).put(out)
            }
        }
    };
}

list_result!([T: Ret] Vec<T>, T);
list_result!([T: Ret] VecDeque<T>, T);
list_result!([T: Ret] BTreeSet<T>, T);
list_result!([T: Ret, S] IndexSet<T, S>, T);
list_result!([T: Ret, const N: usize] [T; N], T);
list_result!([T: UdfType] &[T], &T);
returnable!([T: Owned + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>);
returnable!([K: for<'a> UdfType<At<'a>: Ord>, V: UdfType] BTreeMap<K, V>);
returnable!([K: Owned + Eq + Hash, V: UdfType, S: BuildHasher + Default] IndexMap<K, V, S>);
returnable!([K: for<'a> UdfType<At<'a>: Eq + Hash>, V: UdfType, S: BuildHasher + Default] HashMap<K, V, S>);
