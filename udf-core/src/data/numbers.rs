//! Numbers, booleans and decimals.

use std::ops::Range;

use super::{ColumnReader, Ret, UdfType, returnable};
use crate::column::{Lane, Tag, TextReader};
use crate::{Column, Decimal, Error, Form, Result, Shape, SqlType};

/// Implements both traits for a type that is held as one `$lane`.
macro_rules! lane_type {
    ($ty:ty, $sql:ident, $lane:ty, $from_lane:expr, $to_lane:expr $(, $item:item)*) => {
        impl $crate::data::UdfType for $ty {
            type At<'a> = Self;
            type Reader<'a> = &'a [$lane];
            const IS_LANE: bool = true;
            $($item)*

            fn shape() -> $crate::Shape {
                $crate::Shape::exact($crate::SqlType::$sql)
            }

            #[inline(always)]
            fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
                column.lanes_of(Tag::$sql)
            }

            #[inline(always)]
            fn window<'a>(reader: Self::Reader<'a>, rows: Range<usize>) -> (Self::Reader<'a>, Range<usize>) {
                let lanes = &reader[rows];
                (lanes, 0..lanes.len())
            }

            #[inline(always)]
            fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
                $from_lane(reader[row])
            }

            #[inline(always)]
            fn write(&self, out: &mut Column) -> Result<()> {
                out.push_lane::<$lane>(Tag::$sql, $to_lane(*self))
            }
        }

        impl $crate::data::Ret for $ty {
            type Lane = $lane;
            const HAS_LANE: bool = true;

            fn result_shape() -> $crate::Shape {
                Self::shape()
            }

            #[inline(always)]
            fn put(self, out: &mut Column) -> Result<()> {
                self.write(out)
            }

            #[inline(always)]
            fn lane(self) -> Option<Option<$lane>> {
                Some(Some($to_lane(self)))
            }
        }
    };
}
pub(super) use lane_type;

macro_rules! numbers {
    ($($ty:ty: $sql:ident),*) => {$(
        lane_type!($ty, $sql, $ty, std::convert::identity, std::convert::identity,
            #[inline(always)]
            fn search<'a>(reader: Self::Reader<'a>, rows: Range<usize>, needle: &Self::At<'a>) -> Option<bool> {
                Some(search_lanes(reader, rows, *needle))
            }
        );

        impl UdfType for &[$ty] {
            type At<'a> = &'a [$ty];
            type Reader<'a> = (&'a [i32], &'a [$ty]);

            fn shape() -> Shape {
                Shape::array(<$ty>::shape())
            }

            #[inline(always)]
            fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
                (column.item_offsets(), <$ty>::reader(&column.children()[0]))
            }

            #[inline(always)]
            fn read<'a>((offsets, values): Self::Reader<'a>, row: usize) -> Self::At<'a> {
                &values[offsets[row] as usize..offsets[row + 1] as usize]
            }

            #[inline]
            fn write(&self, out: &mut Column) -> Result<()> {
                let [items] = out.parts(Tag::Array)?;
                items.expect(Tag::$sql)?;
                items.storage.lanes_mut().bytes.extend(self);
                out.end_items()
            }
        }
    )*};
}

numbers!(i8: TinyInt, i16: SmallInt, i32: Int, i64: BigInt, f32: Float, f64: Double);
lane_type!(bool, Boolean, u8, |lane| lane != 0, u8::from);

/// Compares whole blocks and masks off what lies past the list, so that its length costs no branch.
#[inline(always)]
fn search_lanes<T: Lane + PartialEq>(values: &[T], mut rows: Range<usize>, needle: T) -> bool {
    const BLOCK: usize = 16;
    while let Some(block) = values[rows.start..].first_chunk::<BLOCK>() {
        let equal = block
            .iter()
            .enumerate()
            .fold(0_u16, |bits, (bit, value)| bits | u16::from(*value == needle) << bit);
        if rows.len() <= BLOCK {
            return u32::from(equal) & ((1 << rows.len()) - 1) != 0;
        }
        if equal != 0 {
            return true;
        }
        rows.start += BLOCK;
    }
    values[rows].contains(&needle)
}

/// A decimal column, or the text that keeps all of a decimal's digits in an aggregate's state.
#[derive(Clone, Copy)]
pub enum DecimalReader<'a> {
    Unscaled(&'a [i128], u8),
    Spelt(TextReader<'a>),
}

impl ColumnReader for DecimalReader<'_> {}

impl UdfType for Decimal {
    type At<'a> = Self;
    type Reader<'a> = DecimalReader<'a>;

    fn shape() -> Shape {
        Form::Decimal.into()
    }

    #[inline(always)]
    fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
        match *column.sql_type() {
            SqlType::Decimal(_, scale) => DecimalReader::Unscaled(column.values(), scale),
            _ => DecimalReader::Spelt(TextReader::new(column.storage.strings())),
        }
    }

    #[inline(always)]
    fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
        match reader {
            DecimalReader::Unscaled(values, scale) => Self::new(values[row], scale),
            DecimalReader::Spelt(texts) => parse_spelt(texts, row),
        }
    }

    #[inline]
    fn write(&self, out: &mut Column) -> Result<()> {
        if out.tag() == Tag::Text { write_spelt(*self, out) } else { out.push_decimal(*self) }
    }
}

returnable!([] Decimal);

#[inline(never)]
fn parse_spelt(texts: TextReader<'_>, row: usize) -> Decimal {
    texts
        .text(row)
        .parse()
        .unwrap_or_else(|_| crate::panic::raise(Error::new("a state's decimal is damaged")))
}

#[inline(never)]
fn write_spelt(decimal: Decimal, out: &mut Column) -> Result<()> {
    decimal.to_string().put(out)
}
