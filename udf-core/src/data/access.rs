//! Reads and writes a column's values as Rust types.

use std::fmt;

use indexmap::IndexMap;

use super::{AnyType, Element, Ret};
use crate::column::Tag;
use crate::error::bail;
use crate::{Column, Result, SqlType};

/// Up to this many keys, comparing each pair beats hashing.
const FEW_KEYS: usize = 16;

/// Empties a column if its children have lost the parts of earlier rows, even as a panic unwinds.
struct KeepsEarlierParts<'a> {
    column: &'a mut Column,
    earlier: usize,
}

impl KeepsEarlierParts<'_> {
    fn are_kept(&self) -> bool {
        self.column.children.iter().all(|child| child.len() >= self.earlier)
    }
}

impl Drop for KeepsEarlierParts<'_> {
    fn drop(&mut self) {
        if !self.are_kept() {
            self.column.clear();
        }
    }
}

impl Column {
    /// A column of these values.
    pub fn from_values(ty: &SqlType, values: impl IntoIterator<Item = impl Ret>) -> Result<Self> {
        let mut column = Self::new(ty);
        values.into_iter().try_for_each(|value| value.put(&mut column))?;
        Ok(column)
    }

    /// The value at `row`, whatever its type.
    #[inline]
    pub fn get(&self, row: usize) -> Option<AnyType<'_>> {
        self.read(row)
    }

    /// The value at `row`. Panics if `T` is not this column's type. A NULL inside the value needs an
    /// `Option` at its place in `T`.
    #[inline]
    pub fn read<'a, T: Element<'a>>(&'a self, row: usize) -> Option<T> {
        (!self.is_null(row)).then(|| T::read_at(self, row))
    }

    /// Every value, as [`read`](Self::read) gives it.
    #[inline]
    pub fn iter<'a, T: Element<'a>>(&'a self) -> impl ExactSizeIterator<Item = Option<T>> {
        let reader = T::reader(self);
        (0..self.len()).map(move |row| (!self.is_null(row)).then(|| T::read(reader, row)))
    }

    /// Appends a value, or on an error nothing.
    #[inline(always)]
    pub fn push(&mut self, value: impl Ret) -> Result<()> {
        let rows = self.len();
        value.put(self).inspect_err(|_| self.truncate(rows))
    }

    /// Appends one nested value, whose parts `write` pushes to the [children](Self::children): any
    /// number for an array or a map, and otherwise one to each. On an error nothing is appended.
    /// If `write` removes earlier rows' parts, that is an error which empties the column.
    ///
    /// A NULL map key is an error. Of repeated keys the last value wins, in the first one's place.
    #[inline]
    pub fn push_nested(&mut self, write: impl FnOnce(&mut [Self]) -> Result<()>) -> Result<()> {
        let rows = self.len();
        let has_items = matches!(self.tag(), Tag::Array | Tag::Map);
        let earlier = if has_items { self.storage.ranges().end() } else { rows };
        let guard = KeepsEarlierParts { column: self, earlier };
        let written = write(&mut guard.column.children);
        let are_kept = guard.are_kept();
        drop(guard);
        if !are_kept {
            bail!("the parts of earlier rows were removed from a column of {}", self.sql_type());
        }
        let written = written.and_then(|()| match self.tag() {
            Tag::Array => self.end_items(),
            Tag::Map => self.end_map(),
            Tag::Struct | Tag::Union
                if self.children.iter().all(|child| child.len() == rows + 1) =>
            {
                self.end_fields()
            }
            _ => bail!("a value with other parts was written as {}", self.sql_type()),
        });
        written.inspect_err(|_| self.truncate(rows))
    }

    /// Ends a map with the entries that its children have had since the last one, less repeated keys.
    pub(crate) fn end_map(&mut self) -> Result<()> {
        let start = self.storage.ranges().end();
        let [keys, values] = self.parts(Tag::Map)?;
        let entries = start..keys.len();
        if keys.len() != values.len() {
            bail!("a map was written with more keys than values, or fewer");
        }
        if keys.has_nulls() && entries.clone().any(|entry| keys.is_null(entry)) {
            bail!("a map's key is NULL");
        }
        let repeats = |entry| (start..entry).any(|earlier| keys.get(earlier) == keys.get(entry));
        if entries.len() > FEW_KEYS || entries.clone().any(repeats) {
            let last_entries: IndexMap<_, _, foldhash::fast::RandomState> =
                entries.clone().map(|entry| (keys.get(entry), entry)).collect();
            if last_entries.len() < entries.len() {
                let last_values = last_entries.values().map(|&entry| values.get(entry));
                let kept_values = Self::from_values(values.sql_type(), last_values)?;
                let kept_keys = Self::from_values(keys.sql_type(), last_entries.into_keys())?;
                for (column, kept) in [(keys, kept_keys), (values, kept_values)] {
                    column.truncate(start);
                    column.extend_from(&kept, 0..kept.len())?;
                }
            }
        }
        self.end_items()
    }

    /// Cuts char and varchar values, at any depth, to their length, and strips a char's padding.
    pub(crate) fn fit_length(&mut self) {
        self.children.iter_mut().for_each(Self::fit_length);
        let (length, strips) = match *self.sql_type() {
            SqlType::Char(length) => (usize::from(length), true),
            SqlType::Varchar(length) => (usize::from(length), false),
            _ => return,
        };
        let fit = |text: &str| {
            let cut = if text.len() > length { text.char_indices().nth(length) } else { None };
            let text = cut.map_or(text, |(end, _)| &text[..end]);
            if strips { text.trim_end_matches(' ').len() } else { text.len() }
        };
        if self.iter::<&str>().flatten().any(|text| fit(text) < text.len()) {
            let fitted = self.iter::<&str>().map(|text| text.map(|text| &text[..fit(text)]));
            *self = Self::from_values(self.sql_type(), fitted)
                .expect("shorter strings fit where longer ones did");
        }
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.sql_type())?;
        f.debug_list().entries(self.iter::<AnyType>()).finish()
    }
}
