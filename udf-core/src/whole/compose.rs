//! Columns made of other columns' buffers, for `evaluate_batch`.

use arrow_buffer::OffsetBuffer;

use crate::column::{Storage, Tag, ones, with_lane_type};
use crate::{Column, Result, SqlType};

impl Column {
    /// A column of the struct type `ty` that has these fields. `None` unless each has `rows` rows,
    /// and the type that `ty` gives it.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let ids = Column::from_values(&SqlType::Int, [7, 8])?;
    /// let records = Column::of_fields(&"struct<id:int>".parse()?, 2, [&ids]).unwrap();
    /// assert_eq!(records.get(1).unwrap().to_string(), r#"{"id":8}"#);
    /// # Ok::<(), udfkit::Error>(())
    /// ```
    pub fn of_fields<'a>(
        ty: &SqlType,
        rows: usize,
        fields: impl IntoIterator<Item = &'a Self>,
    ) -> Option<Self> {
        let mut records = Some(Self::new(ty)).filter(|column| column.tag() == Tag::Struct)?;
        let mut fields = fields.into_iter();
        for child in &mut records.children {
            child.share(
                fields
                    .next()
                    .filter(|field| field.len() == rows && field.sql_type() == child.sql_type())?,
            );
        }
        records.storage = Storage::Fields(rows);
        fields.next().is_none().then_some(records)
    }

    /// The keys (`child` 0) or the values (1) of each map, as an array. Those of a NULL map are an
    /// empty one. Panics unless these are maps.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let maps = Column::from_values(&"map<string,int>".parse()?, [MapOf([("a", 1), ("b", 2)])])?;
    /// assert_eq!(maps.child_arrays(1)?.get(0).unwrap().to_string(), "[1,2]");
    /// # Ok::<(), udfkit::Error>(())
    /// ```
    pub fn child_arrays(&self, child: usize) -> Result<Self> {
        let (offsets, items) = (self.item_offsets(), &self.children[child]);
        let mut arrays = Self::new(&SqlType::array(items.sql_type().clone()));
        let mut hiding =
            self.null_rows().filter(|&row| offsets[row] != offsets[row + 1]).peekable();
        if hiding.peek().is_none() {
            arrays.storage.ranges_mut().share(self.storage.ranges());
            arrays.children[0].share(items);
            return Ok(arrays);
        }
        // Arrow lets entries lie under a NULL: the runs of rows between such NULLs are copied.
        let mut start = 0;
        for end in hiding.chain([self.len()]) {
            arrays.children[0]
                .extend_from(items, offsets[start] as usize..offsets[end] as usize)?;
            start = end + 1;
        }
        let mut kept: Vec<_> = offsets.array_windows().map(|[start, end]| end - start).collect();
        self.null_rows().for_each(|row| kept[row] = 0);
        let kept = OffsetBuffer::<i32>::from_lengths(kept.iter().map(|&count| count as usize));
        arrays.storage.ranges_mut().load(&kept)?;
        Ok(arrays)
    }

    /// Replaces each NULL with the row of `other`, which may be a constant. `None` unless both have
    /// the same type, of a fixed width or text, or there is no NULL.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let stock = Column::from_values(&SqlType::Int, [Some(7), None])?;
    /// let filled = stock.or_else(&Column::from_values(&SqlType::Int, [0])?).unwrap();
    /// assert_eq!(filled.iter::<i32>().collect::<Vec<_>>(), [Some(7), Some(0)]);
    /// # Ok::<(), udfkit::Error>(())
    /// ```
    pub fn or_else(&self, other: &Self) -> Option<Self> {
        if !self.has_nulls() {
            return Some(self.clone());
        }
        if self.sql_type() != other.sql_type() {
            return None;
        }
        let (mut filled, mask) = (Self::new(self.sql_type()), other.row_mask());
        if matches!(&self.storage, Storage::Strings(held) if held.views().is_none()) {
            filled.storage.strings_mut().reserve_open(self.byte_size()).ok()?;
            for row in self.null_rows() {
                filled.extend_from(self, filled.len()..row).ok()?;
                filled.push(other.get(row & mask)).ok()?;
            }
            return filled.extend_from(self, filled.len()..self.len()).ok().map(|()| filled);
        }
        match &mut filled.storage {
            Storage::Lanes(lanes) => with_lane_type!(lanes.width(), T => {
                lanes.bytes.extend(self.values::<T>());
                let (values, others) = (lanes.values_mut::<T>(), other.values::<T>());
                self.null_rows().for_each(|row| values[row] = others[row & mask]);
            }),
            Storage::Strings(views) => {
                views.share(self.storage.strings());
                for row in self.null_rows() {
                    views.replace_view(row, other.storage.strings(), row & mask).ok()?;
                }
            }
            Storage::Ranges(_) | Storage::Fields(_) => return None,
        }
        if other.has_nulls() {
            let nulls = self.null_rows().filter(|row| other.is_null(row & mask));
            nulls.for_each(|row| filled.validity.set_null(row));
        }
        Some(filled)
    }

    /// The rows that are NULL, in order. It skips the others 64 at a time.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let stock = Column::from_values(&SqlType::Int, [None, Some(7), None])?;
    /// assert_eq!(stock.null_rows().collect::<Vec<_>>(), [0, 2]);
    /// # Ok::<(), udfkit::Error>(())
    /// ```
    pub fn null_rows(&self) -> impl Iterator<Item = usize> {
        let words = self.validity.words().iter().enumerate();
        words.flat_map(|(index, word)| ones(!word).map(move |bit| index * 64 + bit))
    }
}
