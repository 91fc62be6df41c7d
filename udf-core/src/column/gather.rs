//! Fills a column from the rows of another, by their numbers.

use super::{Column, RowSet, Storage, with_lane_type};
use crate::Result;

impl Column {
    /// Replaces the rows with those of `source` that `numbers` names, which has the same type.
    /// Panics if it lacks one of them.
    ///
    /// ```
    /// use udfkit::prelude::*;
    ///
    /// let mut sizes = Column::from_values(&SqlType::String, [Some("S"), None, Some("XL")])?;
    /// let mut orders = Column::new(&SqlType::String);
    /// orders.pick_from(&mut sizes, &[2, 1, 2])?;
    /// assert_eq!(orders.iter::<&str>().collect::<Vec<_>>(), [Some("XL"), None, Some("XL")]);
    /// # Ok::<(), udfkit::Error>(())
    /// ```
    pub fn pick_from(&mut self, source: &mut Self, numbers: &[u32]) -> Result<()> {
        self.clear();
        source.freeze();
        if matches!(&source.storage, Storage::Strings(held) if held.views().is_some()) {
            self.storage.strings_mut().clear_to_views();
            self.expect_slices_of(source);
        }
        let mut all = RowSet::default();
        all.fill(numbers.len());
        self.gather(source, numbers, &all)
    }

    /// Fills this empty column with `source`'s row `numbers[row]` for each `live` row, and NULL for
    /// the others. Every number, of a live row or not, is one of `source`'s rows.
    pub(crate) fn gather(&mut self, source: &Self, numbers: &[u32], live: &RowSet) -> Result<()> {
        let is_whole = live.is_all(numbers.len());
        let live_numbers = || live.iter().map(|row| numbers[row] as usize);
        match (&mut self.storage, &source.storage) {
            (Storage::Lanes(own), Storage::Lanes(lanes)) => {
                with_lane_type!(own.width(), T => {
                    let values = lanes.values::<T>();
                    own.typed::<T>().extend_from_iter(numbers.iter().map(|&at| values[at as usize]));
                });
                if source.has_nulls() {
                    self.validity.gather(&source.validity, numbers.iter().map(|&at| at as usize));
                }
                if !is_whole {
                    self.validity.keep_only(live);
                }
                return Ok(());
            }
            (Storage::Strings(own), Storage::Strings(strings)) => {
                own.reserve_rows(numbers.len());
                own.extend_picked(strings, live_numbers())?;
                if source.has_nulls() {
                    self.validity.gather(&source.validity, live_numbers());
                }
            }
            _ => live_numbers().try_for_each(|at| self.extend_from(source, at..at + 1))?,
        }
        if !is_whole {
            self.spread(live);
        }
        Ok(())
    }
}
