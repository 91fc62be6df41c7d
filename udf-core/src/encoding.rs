//! One value of a known type as bytes, as stored aggregate states hold it. This is a stored format.
//!
//! Numbers are little-endian. A value is the byte 0 for NULL, or 1 and then:
//!
//! | type | bytes |
//! |---|---|
//! | boolean, number, date | the value as its column holds it |
//! | decimal | the unscaled `i128`, and its scale as a `u8` |
//! | string, binary | a `u32` length, and the bytes |
//! | timestamp | a `Moment`'s 16 bytes; in version 1, `i64` seconds and `u32` nanoseconds |
//! | array, map | a `u32` count, and the values; a map's keys and values alternate |
//! | struct | each field's value |
//! | uniontype | a `u8` tag, and the value |

use crate::column::{ByteReader, Storage, Tag, with_lane_type};
use crate::data::write_union;
use crate::{Column, Decimal, Error, ErrorKind, Moment, Result, SqlType};

/// Appends the value at `row`.
pub(crate) fn encode(column: &Column, row: usize, out: &mut Vec<u8>) {
    out.push((!column.is_null(row)).into());
    match &column.storage {
        _ if column.is_null(row) => {}
        Storage::Lanes(lanes) => {
            with_lane_type!(lanes.width(), T => out.extend(lanes.values::<T>()[row].to_le_bytes()));
            if let SqlType::Decimal(_, scale) = *column.sql_type() {
                out.push(scale);
            }
        }
        Storage::Strings(strings) => {
            encode_bytes(ByteReader::<false>::new(strings).bytes(row), out)
        }
        Storage::Ranges(_) => {
            encode_count(column.item_range(row).len(), out);
            for item in column.item_range(row) {
                column.children().iter().for_each(|child| encode(child, item, out));
            }
        }
        Storage::Fields(_) if column.tag() == Tag::Union => {
            let tag = column.union_tag(row);
            out.push(tag as u8);
            encode(&column.children()[tag + 1], row, out);
        }
        Storage::Fields(_) => column.children().iter().for_each(|field| encode(field, row, out)),
    }
}

pub(crate) fn encode_count(count: usize, out: &mut Vec<u8>) {
    out.extend((count as u32).to_le_bytes());
}

pub(crate) fn encode_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    encode_count(bytes.len(), out);
    out.extend_from_slice(bytes);
}

/// The bytes of a stored state that are still to be read.
pub(crate) struct Decoder<'a> {
    pub(crate) rest: &'a [u8],
    /// The version of the stored format.
    pub(crate) version: u8,
}

impl<'a> Decoder<'a> {
    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.rest.split_first_chunk().ok_or_else(damaged)?;
        self.rest = rest;
        Ok(*head)
    }

    pub(crate) fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(crate) fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.rest.split_off(..length).ok_or_else(damaged)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| damaged())
    }

    /// Appends the one value that is left to `column`.
    pub(crate) fn last_value(mut self, column: &mut Column) -> Result<()> {
        self.value(column)?;
        if self.rest.is_empty() { Ok(()) } else { Err(damaged()) }
    }

    fn value(&mut self, column: &mut Column) -> Result<()> {
        match (self.byte()?, column.tag()) {
            (0, _) => column.push(()),
            (2.., _) | (_, Tag::Void) => Err(damaged()),
            (_, Tag::Decimal) => {
                column.push(Decimal::new(i128::from_le_bytes(self.array()?), self.byte()?))
            }
            (_, Tag::Timestamp) if self.version == 1 => {
                let seconds = i64::from_le_bytes(self.array()?);
                column.push(
                    Moment::new(seconds, u32::from_le_bytes(self.array()?)).ok_or_else(damaged)?,
                )
            }
            (_, Tag::Text) => column.push(self.text()?),
            (_, Tag::Binary) => column.push(self.bytes()?),
            (_, Tag::Array | Tag::Map) => {
                let count = self.count()?;
                column.push_nested(|children| (0..count).try_for_each(|_| self.each(children)))
            }
            (_, Tag::Struct) => column.push_nested(|fields| self.each(fields)),
            (_, Tag::Union) => {
                write_union(column, self.byte()?.into(), |chosen| self.value(chosen))
            }
            _ => {
                let lanes = column.storage.lanes_mut();
                with_lane_type!(lanes.width(), T => lanes.bytes.push(T::from_le_bytes(self.array()?)));
                Ok(())
            }
        }
    }

    fn each(&mut self, columns: &mut [Column]) -> Result<()> {
        columns.iter_mut().try_for_each(|column| self.value(column))
    }
}

#[cold]
pub(crate) fn damaged() -> Error {
    Error::new("a stored state is damaged").with_kind(ErrorKind::StoredState)
}
