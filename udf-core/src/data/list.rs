//! Views of arrays and maps, and results that are written without a collection in between.

use std::fmt;
use std::iter::{FusedIterator, Zip};
use std::marker::PhantomData;
use std::ops::Range;

use super::{Ret, UdfType, returnable};
use crate::column::Tag;
use crate::{Column, Result, Shape};

/// A borrowed SQL array. `List<Option<T>>` sees NULL elements; with `List<T>`, a row that has one is skipped.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn share_of(items: List<&str>, wanted: &str) -> Option<f64> {
///     let count = items.iter().filter(|item| *item == wanted).count();
///     (!items.is_empty()).then(|| count as f64 / items.len() as f64)
/// }
///
/// assert_sql!("SELECT share_of(array('a', 'b'), 'a')", "0.5");
/// ```
pub struct List<'a, T> {
    items: &'a Column,
    start: u32,
    end: u32,
    element: PhantomData<fn() -> T>,
}

impl<'a, T> List<'a, T> {
    /// As `UdfType::read`, but the list's items are `T` and not `T::At`.
    #[inline(always)]
    pub(super) fn view((offsets, items): (&[i32], &'a Column), row: usize) -> Self {
        let (end, start) = (offsets[row + 1] as u32, offsets[row] as u32);
        Self { items, start, end, element: PhantomData }
    }

    #[inline(always)]
    fn rows(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

impl<'a, T: UdfType> List<'a, T> {
    /// The elements.
    #[inline(always)]
    pub fn iter(self) -> ListIter<'a, T> {
        let (reader, rows) = T::window(T::reader(self.items), self.rows());
        ListIter { reader, rows }
    }

    /// The element at `index`, counted from 0.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<T::At<'a>> {
        (index < self.len()).then(|| T::read_at(self.items, self.start as usize + index))
    }

    /// Whether an element equals `needle`. On numbers it beats a loop.
    #[inline(always)]
    pub fn contains(self, needle: &T::At<'a>) -> bool
    where
        T::At<'a>: PartialEq,
    {
        match T::search(T::reader(self.items), self.rows(), needle) {
            Some(found) => found,
            None => self.iter().any(|element| element == *needle),
        }
    }
}

/// The elements of a [`List`].
pub struct ListIter<'a, T: UdfType> {
    reader: T::Reader<'a>,
    rows: Range<usize>,
}

impl<'a, T: UdfType> Iterator for ListIter<'a, T> {
    type Item = T::At<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(T::read(self.reader, self.rows.next()?))
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        Some(T::read(self.reader, self.rows.nth(skipped)?))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl<T: UdfType> DoubleEndedIterator for ListIter<'_, T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        Some(T::read(self.reader, self.rows.next_back()?))
    }
}

impl<T: UdfType> ExactSizeIterator for ListIter<'_, T> {}

impl<T: UdfType> FusedIterator for ListIter<'_, T> {}

impl<T: UdfType> Clone for ListIter<'_, T> {
    fn clone(&self) -> Self {
        Self { reader: self.reader, rows: self.rows.clone() }
    }
}

/// A borrowed SQL map, in its stored order.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn weight_of(weights: Map<&str, f64>, key: &str) -> Option<f64> {
///     Some(weights.get(key)? / weights.values().sum::<f64>())
/// }
///
/// assert_sql!("SELECT weight_of(map('a', 1, 'b', 3), 'b')", "0.75");
/// ```
pub struct Map<'a, K, V> {
    keys: List<'a, K>,
    values: List<'a, V>,
}

impl<'a, K, V> Map<'a, K, V> {
    #[inline(always)]
    pub(super) fn view(
        (offsets, keys, values): (&[i32], &'a Column, &'a Column),
        row: usize,
    ) -> Self {
        Self { keys: List::view((offsets, keys), row), values: List::view((offsets, values), row) }
    }

    /// The number of entries.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.keys.len()
    }

    /// Whether there are no entries.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.keys.is_empty()
    }
}

impl<'a, K: UdfType, V: UdfType> Map<'a, K, V> {
    /// The entries.
    #[inline(always)]
    pub fn iter(self) -> Zip<ListIter<'a, K>, ListIter<'a, V>> {
        self.keys().zip(self.values())
    }

    /// The keys.
    #[inline(always)]
    pub fn keys(self) -> ListIter<'a, K> {
        self.keys.iter()
    }

    /// The values.
    #[inline(always)]
    pub fn values(self) -> ListIter<'a, V> {
        self.values.iter()
    }

    /// The value of `key`, found by a scan.
    #[inline]
    pub fn get<Q>(self, key: Q) -> Option<V::At<'a>>
    where
        K::At<'a>: PartialEq<Q>,
    {
        self.values.get(self.keys().position(|candidate| candidate == key)?)
    }
}

/// Implements the traits that `List` and `Map` both have. `$iter` is the type's iterator.
macro_rules! view {
    ($view:ident<$($part:ident),*>, $iter:ty, $debug:ident) => {
        impl<$($part),*> Copy for $view<'_, $($part),*> {}

        impl<$($part),*> Clone for $view<'_, $($part),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<'a, $($part: UdfType),*> IntoIterator for $view<'a, $($part),*> {
            type Item = <$iter as Iterator>::Item;
            type IntoIter = $iter;

            #[inline(always)]
            fn into_iter(self) -> $iter {
                self.iter()
            }
        }

        impl<'a, $($part: UdfType<At<'a>: fmt::Debug>),*> fmt::Debug for $view<'a, $($part),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.$debug().entries(self.iter()).finish()
            }
        }

        returnable!([$($part: UdfType),*] $view<'_, $($part),*>);
    };
}

view!(List<T>, ListIter<'a, T>, debug_list);
view!(Map<K, V>, Zip<ListIter<'a, K>, ListIter<'a, V>>, debug_map);

impl<T: UdfType> UdfType for List<'_, T> {
    type At<'a> = List<'a, T::At<'a>>;
    type Reader<'a> = (&'a [i32], &'a Column);

    fn shape() -> Shape {
        Shape::array(T::shape())
    }

    #[inline(always)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        (column.item_offsets(), &column.children()[0])
    }

    #[inline(always)]
    fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
        List::view(reader, row)
    }

    fn write(&self, out: &mut Column) -> Result<()> {
        let [items] = out.parts(Tag::Array)?;
        items.extend_from(self.items, self.rows())?;
        out.end_items()
    }
}

impl<K: UdfType, V: UdfType> UdfType for Map<'_, K, V> {
    type At<'a> = Map<'a, K::At<'a>, V::At<'a>>;
    type Reader<'a> = (&'a [i32], &'a Column, &'a Column);

    fn shape() -> Shape {
        Shape::map(K::shape(), V::shape())
    }

    #[inline(always)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        (column.item_offsets(), &column.children()[0], &column.children()[1])
    }

    #[inline(always)]
    fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
        Map::view(reader, row)
    }

    fn write(&self, out: &mut Column) -> Result<()> {
        let [keys, values] = out.parts(Tag::Map)?;
        keys.extend_from(self.keys.items, self.keys.rows())?;
        values.extend_from(self.values.items, self.values.rows())?;
        out.end_items()
    }
}

/// An array result, written straight from an iterator.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn segments(path: &str) -> ListOf<impl Iterator<Item = &str>> {
///     ListOf(path.split('/'))
/// }
///
/// assert_sql!("SELECT segments('a/b')", r#"["a","b"]"#);
/// ```
pub struct ListOf<I>(pub I);

impl<I: IntoIterator<Item: Ret>> Ret for ListOf<I> {
    type Lane = u8;

    fn result_shape() -> Shape {
        Shape::array(I::Item::result_shape())
    }

    #[inline(always)]
    fn put(self, out: &mut Column) -> Result<()> {
        let [items] = out.parts(Tag::Array)?;
        for item in self.0 {
            item.put(items)?;
        }
        out.end_items()
    }
}

/// A map result, written straight from an iterator of pairs. A NULL key is an error. Of repeated
/// keys the last value wins, in the first one's place.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn parameters(query: &str) -> MapOf<impl Iterator<Item = (&str, &str)>> {
///     MapOf(query.split('&').filter_map(|pair| pair.split_once('=')))
/// }
///
/// assert_sql!("SELECT parameters('a=1&b=2&a=3')", r#"{"a":"3","b":"2"}"#);
/// ```
pub struct MapOf<I>(pub I);

impl<K: Ret, V: Ret, I: IntoIterator<Item = (K, V)>> Ret for MapOf<I> {
    type Lane = u8;

    fn result_shape() -> Shape {
        Shape::map(K::result_shape(), V::result_shape())
    }

    #[inline]
    fn put(self, out: &mut Column) -> Result<()> {
        let [keys, values] = out.parts(Tag::Map)?;
        for (key, value) in self.0 {
            key.put(keys)?;
            value.put(values)?;
        }
        out.end_map()
    }
}
