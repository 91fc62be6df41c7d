//! The columns that a call's rows are decoded into.

use udfkit_core::{Argument, Column, Result, SqlType};

use crate::wire::Reader;

/// A column for each argument. Those that rows leave out stay empty.
pub struct Inputs {
    /// They may point into a past request, so each use first replaces their rows.
    columns: Vec<Column>,
    sent: Vec<usize>,
}

impl Inputs {
    /// Rows hold every argument but the constants and those that are `deferred`.
    pub fn new(arguments: &[Argument], deferred: &[bool]) -> Self {
        let is_sent = |&index: &usize| {
            arguments[index].constant.is_none() && deferred.get(index) != Some(&true)
        };
        Self {
            columns: arguments.iter().map(|argument| Column::new(&argument.ty)).collect(),
            sent: (0..arguments.len()).filter(is_sent).collect(),
        }
    }

    /// The columns of one row. Its strings stay in the request, so the result borrows that too.
    #[inline(always)]
    pub fn row<'a>(&'a mut self, mut request: Reader<'a>) -> Result<&'a [Column]> {
        for &index in &self.sent {
            let (column, mut rest) = (&mut self.columns[index], request);
            let is_set = rest.flag()?
                && match column.sql_type() {
                    SqlType::BigInt | SqlType::Double => {
                        column.set_lane(u64::from_le_bytes(rest.array()?));
                        true
                    }
                    SqlType::Int | SqlType::Date => {
                        column.set_lane(u32::from_le_bytes(rest.array()?));
                        true
                    }
                    SqlType::String => {
                        let with_room = rest.rest.get(size_of::<u32>()..).unwrap_or_default();
                        // SAFETY: the column is lent out for no longer than the request's borrow,
                        // and both methods replace its rows before they lend it again.
                        unsafe { column.borrow_utf8(with_room, rest.bytes()?.len()) }
                    }
                    _ => false,
                };
            request = if is_set { rest } else { replace_rows(column, request)? };
        }
        Ok(&self.columns)
    }

    /// The columns of all the rows in `request`. `read_prefix` reads what comes before each.
    pub fn rows(
        &mut self,
        mut request: Reader,
        mut read_prefix: impl FnMut(&mut Reader) -> Result<()>,
    ) -> Result<&[Column]> {
        self.columns.iter_mut().for_each(Column::clear);
        while !request.rest.is_empty() {
            read_prefix(&mut request)?;
            for &index in &self.sent {
                request.value(&mut self.columns[index])?;
            }
        }
        Ok(&self.columns)
    }
}

/// Takes and returns the request by value, so that the caller can keep it in registers.
#[inline(never)]
fn replace_rows<'a>(column: &mut Column, mut request: Reader<'a>) -> Result<Reader<'a>> {
    column.clear();
    request.value(column).map(|()| request)
}
