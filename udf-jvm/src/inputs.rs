//! Decodes one row of a call's arguments, without copying its strings.

use udfkit_core::{Argument, Column, Result, RowBuffer, SqlType};

use crate::wire::Reader;

/// A column of one value for each argument. Those that rows leave out stay empty.
pub struct RowInputs(RowBuffer);

impl RowInputs {
    /// Rows hold every argument but the constants and those that are `deferred`.
    pub fn new(arguments: &[Argument], deferred: &[bool]) -> Self {
        Self(RowBuffer::new(arguments.iter().enumerate().map(|(index, argument)| {
            let is_sent = argument.constant.is_none() && deferred.get(index) != Some(&true);
            is_sent.then_some(&argument.ty)
        })))
    }

    /// The columns of one row. Its strings stay in the request, so the result borrows that too.
    #[inline(always)]
    pub fn read<'a>(&'a mut self, mut request: Reader<'a>) -> Result<&'a [Column]> {
        self.0.fill(
            #[inline(always)]
            |_, slot| {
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
            },
        )
    }
}

/// Takes and returns the request by value, so that the caller can keep it in registers.
#[inline(never)]
fn read_value<'a>(column: &mut Column, mut request: Reader<'a>) -> Result<Reader<'a>> {
    request.value(column).map(|()| request)
}
