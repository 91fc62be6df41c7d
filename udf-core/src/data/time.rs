//! Dates, timestamps and instants.

use std::ops::Range;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};

use super::numbers::lane_type;
use super::{UdfType, returnable};
use crate::column::Tag;
use crate::{Column, Days, Form, Moment, Result, Shape};

lane_type!(Days, Date, i32, Days, |days: Days| days.0);
lane_type!(Moment, Timestamp, [u64; 2], from_halves, |time: Moment| bytemuck::cast(time.bits()));

/// A loop that reads a moment as one `i128` gets vectors of half the length.
#[inline(always)]
fn from_halves([first, second]: [u64; 2]) -> Moment {
    let (low, high) =
        if cfg!(target_endian = "little") { (first, second) } else { (second, first) };
    Moment::from_bits(i128::from(high) << 64 | i128::from(low))
}

/// Implements both traits for one of chrono's types, which is held as a `$held`.
macro_rules! chrono_type {
    ($ty:ty, $held:ty, $shape:expr, $from_held:expr, $to_held:expr) => {
        impl UdfType for $ty {
            type At<'a> = Self;
            type Reader<'a> = <$held as UdfType>::Reader<'a>;

            fn shape() -> Shape {
                $shape
            }

            #[inline(always)]
            fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
                <$held>::reader(column)
            }

            #[inline(always)]
            fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
                $from_held(<$held>::read(reader, row))
            }

            #[inline]
            fn write(&self, out: &mut Column) -> Result<()> {
                $to_held(*self).write(out)
            }
        }

        returnable!([] $ty);
    };
}

chrono_type!(NaiveDate, Days, Days::shape(), NaiveDate::from, Days::from);
chrono_type!(NaiveDateTime, Moment, Moment::shape(), NaiveDateTime::from, Moment::from);
// Binding moves such arguments from the session's zone to UTC, and such results back.
chrono_type!(
    DateTime<Utc>,
    Moment,
    Form::Instant.into(),
    |utc| NaiveDateTime::from(utc).and_utc(),
    |instant: DateTime<Utc>| Moment::from(instant.naive_utc())
);
