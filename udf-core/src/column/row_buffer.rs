//! The arguments of one row, for hosts that call row by row.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Column, Tag};
use crate::{Result, SqlType};

/// A column of one value for each of a call's arguments. Once warm, filling it allocates nothing.
///
/// ```
/// use udfkit::RowBuffer;
/// use udfkit::prelude::*;
///
/// let mut row = RowBuffer::new([Some(&SqlType::Int), None, Some(&SqlType::String)]);
/// let columns = row.fill(|argument, slot| match argument {
///     0 => Ok(slot.set_fixed(7_i32)),
///     _ => slot.set_text(b"tea and more", 3),
/// })?;
/// assert_eq!((columns[0].read(0), columns[2].read(0)), (Some(7), Some("tea")));
/// # Ok::<(), udfkit::Error>(())
/// ```
pub struct RowBuffer {
    /// They may point into bytes that are gone, so nothing sees one before `fill` has replaced it.
    columns: Vec<Column>,
    /// The arguments that a row gives.
    given: Vec<usize>,
}

impl RowBuffer {
    /// For arguments of these types. `None` stands for one that rows leave out, such as a constant.
    pub fn new<'a>(types: impl IntoIterator<Item = Option<&'a SqlType>>) -> Self {
        let types: Vec<_> = types.into_iter().collect();
        Self {
            columns: types.iter().map(|ty| Column::new(ty.unwrap_or(&SqlType::Void))).collect(),
            given: (0..types.len()).filter(|&argument| types[argument].is_some()).collect(),
        }
    }

    /// The columns of one row. `set` is called in order for each argument that rows give.
    #[inline(always)]
    pub fn fill<'a>(
        &'a mut self,
        mut set: impl FnMut(usize, &mut RowSlot<'_, 'a>) -> Result<()>,
    ) -> Result<&'a [Column]> {
        for &argument in &self.given {
            let column = &mut self.columns[argument];
            let mut is_replaced = false;
            set(
                argument,
                &mut RowSlot { column, is_replaced: &mut is_replaced, text: PhantomData },
            )?;
            if !is_replaced {
                column.clear();
            }
        }
        Ok(&self.columns)
    }
}

/// The place of one argument in a [`RowBuffer`], which may borrow a string for `'a`.
pub struct RowSlot<'s, 'a> {
    column: &'s mut Column,
    is_replaced: &'s mut bool,
    /// Invariant in `'a`, so that a shorter borrow cannot pass for it.
    text: PhantomData<fn(&'a ()) -> &'a ()>,
}

impl<'a> RowSlot<'_, 'a> {
    /// The argument's type.
    #[inline(always)]
    pub fn sql_type(&self) -> &SqlType {
        self.column.sql_type()
    }

    /// Sets a value as [`Column::values`] has it. Panics if the type's values have another size.
    #[inline(always)]
    pub fn set_fixed<T: Pod>(&mut self, value: T) {
        self.column.storage.lanes_mut().typed::<T>().set(value);
        self.column.validity.clear();
        *self.is_replaced = true;
    }

    /// Sets a string, the first `len` of `bytes`. It is not copied if 64 more bytes follow it.
    /// What is not UTF-8 becomes U+FFFD.
    #[inline(always)]
    pub fn set_text(&mut self, bytes: &'a [u8], len: usize) -> Result<()> {
        // SAFETY: `fill` shows the column for no longer than `'a`, and replaces it before showing it again.
        if !unsafe { self.column.strings_of(Tag::Text)?.borrow_one(bytes, len) } {
            return self.copy_text(&bytes[..len]);
        }
        self.column.validity.clear();
        *self.is_replaced = true;
        Ok(())
    }

    #[inline(never)]
    fn copy_text(&mut self, bytes: &[u8]) -> Result<()> {
        self.cleared().strings_of(Tag::Text)?.push_str(&String::from_utf8_lossy(bytes))
    }

    /// The column, emptied, for pushing any one value or a NULL.
    #[inline(always)]
    pub fn cleared(&mut self) -> &mut Column {
        self.column.clear();
        *self.is_replaced = true;
        self.column
    }
}
