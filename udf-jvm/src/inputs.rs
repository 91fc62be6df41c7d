//! The columns that a call's rows are decoded into.

use udfkit_core::{Argument, Column, Result, RowBuffer, SqlType};

use crate::wire::Reader;

/// A column for each argument. Those that rows leave out stay empty.
pub struct Inputs {
    row: RowBuffer,
    columns: Vec<Column>,
    sent: Vec<usize>,
}

impl Inputs {
    /// Rows hold every argument but the constants and those that are `deferred`.
    pub fn new(arguments: &[Argument], deferred: &[bool]) -> Self {
        let is_sent = |&index: &usize| {
            arguments[index].constant.is_none() && deferred.get(index) != Some(&true)
        };
        let sent_types = arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| is_sent(&index).then_some(&argument.ty));
        Self {
            row: RowBuffer::new(sent_types),
            columns: arguments.iter().map(|argument| Column::new(&argument.ty)).collect(),
            sent: (0..arguments.len()).filter(is_sent).collect(),
        }
    }

    /// The columns of one row. Its strings stay in the request, so the result borrows that too.
    #[inline(always)]
    pub fn row<'a>(&'a mut self, mut request: Reader<'a>) -> Result<&'a [Column]> {
        self.row.fill(|_, slot| {
            let mut rest = request;
            let is_present = rest.flag()?;
            match slot.sql_type() {
                SqlType::BigInt | SqlType::Double if is_present => {
                    slot.set_fixed(u64::from_le_bytes(rest.array()?))
                }
                SqlType::Int | SqlType::Date if is_present => {
                    slot.set_fixed(u32::from_le_bytes(rest.array()?))
                }
                SqlType::String if is_present => {
                    let with_room = rest.rest.get(size_of::<u32>()..).unwrap_or_default();
                    slot.set_text(with_room, rest.bytes()?.len())?;
                }
                _ => rest = read_value(slot.cleared(), request)?,
            }
            request = rest;
            Ok(())
        })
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
fn read_value<'a>(column: &mut Column, mut request: Reader<'a>) -> Result<Reader<'a>> {
    request.value(column).map(|()| request)
}
