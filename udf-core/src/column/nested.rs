//! Columns that have children, and copies of values between columns.

use std::ops::Range;

use super::{Column, Storage, Tag};
use crate::error::bail;
use crate::{Decimal, Result, SqlType};

impl Column {
    /// An array's elements; a map's keys and values; a struct's fields; a union's tag and alternatives.
    #[inline(always)]
    pub fn children(&self) -> &[Self] {
        &self.children
    }

    /// Where the items of the array or map at `row` lie in the children.
    #[inline(always)]
    pub fn item_range(&self, row: usize) -> Range<usize> {
        let offsets = self.item_offsets();
        offsets[row] as usize..offsets[row + 1] as usize
    }

    /// Where each array's or map's items start in the children, and then where the last one's end.
    /// Panics on other types.
    #[inline(always)]
    pub fn item_offsets(&self) -> &[i32] {
        self.storage.ranges().offsets()
    }

    /// Which alternative a union holds at `row`.
    #[inline]
    pub(crate) fn union_tag(&self, row: usize) -> usize {
        self.children[0].lanes_of::<u8>(Tag::TinyInt)[row].into()
    }

    #[inline(always)]
    pub(crate) fn has_nulls_at_any_depth(&self) -> bool {
        #[inline(never)]
        fn any_has(columns: &[Column]) -> bool {
            columns.iter().any(Column::has_nulls_at_any_depth)
        }
        self.has_nulls() || (!self.children.is_empty() && any_has(&self.children))
    }

    /// Runs `visit` on each column within this one that has no children.
    pub(crate) fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Self)) {
        if self.children.is_empty() {
            visit(self);
        }
        self.children.iter_mut().for_each(|child| child.for_each_leaf(visit));
    }

    /// Says that the strings about to be written, at any depth, may be slices of `input`'s.
    pub(crate) fn expect_slices_of(&mut self, input: &Self) {
        self.children.iter_mut().for_each(|child| child.expect_slices_of(input));
        match (&mut self.storage, &input.storage) {
            (Storage::Strings(own), Storage::Strings(input)) => own.expect_slices_of(input),
            (Storage::Strings(_), _) => {
                input.children.iter().for_each(|child| self.expect_slices_of(child));
            }
            _ => {}
        }
    }

    /// The children, for writing a value of kind `tag` that has `N` of them.
    #[inline(always)]
    pub(crate) fn parts<const N: usize>(&mut self, tag: Tag) -> Result<&mut [Self; N]> {
        if self.tag != tag || self.children.len() != N {
            return Err(self.mismatch(tag));
        }
        Ok(self.children.first_chunk_mut().expect("the length was checked"))
    }

    /// Ends a struct or a union whose children have each had a value.
    #[inline(always)]
    pub(crate) fn end_fields(&mut self) -> Result<()> {
        let Storage::Fields(rows) = &mut self.storage else {
            return Err(self.mismatch(Tag::Struct));
        };
        *rows += 1;
        Ok(())
    }

    /// Ends an array or a map with the items that its children have had since the last one.
    #[inline(always)]
    pub(crate) fn end_items(&mut self) -> Result<()> {
        self.storage.ranges_mut().push(self.children[0].len())
    }

    /// Appends a decimal, rounded to this column's scale.
    #[inline]
    pub(crate) fn push_decimal(&mut self, value: Decimal) -> Result<()> {
        let SqlType::Decimal(precision, scale) = self.ty else {
            return Err(self.mismatch(Tag::Decimal));
        };
        match value.fit(precision, scale) {
            Some(fitted) if !self.refuses_rounding || fitted == value => {
                self.push_lane(Tag::Decimal, fitted.unscaled())
            }
            _ => bail!(
                "the result does not fit decimal({precision},{scale}): give a wider type by `return_type`"
            ),
        }
    }

    /// Appends `source`'s value at `row`, which is not NULL.
    #[inline(always)]
    pub(crate) fn push_from(&mut self, source: &Self, row: usize) -> Result<()> {
        self.expect(source.tag)?;
        match (&mut self.storage, &source.storage) {
            (Storage::Lanes(own), Storage::Lanes(lanes)) if source.tag != Tag::Decimal => {
                own.push_from(lanes, row);
                Ok(())
            }
            _ => self.push_wide_from(source, row),
        }
    }

    fn push_wide_from(&mut self, source: &Self, row: usize) -> Result<()> {
        match (&source.storage, &source.ty) {
            (Storage::Strings(strings), _) => self.storage.strings_mut().push_from(strings, row),
            (_, &SqlType::Decimal(_, scale)) if self.ty != source.ty => {
                self.push_decimal(Decimal::new(source.values()[row], scale))
            }
            (Storage::Lanes(lanes), _) => self.push_lane(self.tag, lanes.values::<i128>()[row]),
            _ if self.children.len() != source.children.len() => Err(self.mismatch(source.tag)),
            (Storage::Ranges(_), _) => {
                self.extend_children(source, source.item_range(row))?;
                self.end_items()
            }
            (Storage::Fields(_), _) => {
                self.extend_children(source, row..row + 1)?;
                self.end_fields()
            }
        }
    }

    fn extend_children(&mut self, source: &Self, rows: Range<usize>) -> Result<()> {
        self.children
            .iter_mut()
            .zip(&source.children)
            .try_for_each(|(child, source)| child.extend_from(source, rows.clone()))
    }

    /// Appends some of `source`'s rows.
    pub(crate) fn extend_from(&mut self, source: &Self, mut rows: Range<usize>) -> Result<()> {
        let start = self.len();
        let is_alike = self.tag == source.tag && (self.tag != Tag::Decimal || self.ty == source.ty);
        match (&mut self.storage, &source.storage) {
            (Storage::Lanes(own), Storage::Lanes(lanes)) if is_alike => {
                let bytes = rows.start * own.width()..rows.end * own.width();
                own.bytes.extend(&lanes.bytes.as_slice::<u8>()[bytes]);
            }
            (Storage::Strings(own), Storage::Strings(strings)) if is_alike => {
                own.extend_from(strings, rows.clone())?;
            }
            _ => {
                return rows.try_for_each(|row| {
                    if source.is_null(row) {
                        self.push_null();
                        return Ok(());
                    }
                    self.push_from(source, row)
                });
            }
        }
        if source.has_nulls() {
            let nulls = (start..).zip(rows).filter(|&(_, row)| source.is_null(row));
            nulls.for_each(|(place, _)| self.validity.set_null(place));
        }
        Ok(())
    }
}
