//! Dates, timestamps and instants.

use std::ops::Range;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};

use super::numbers::lane_type;
use super::{UdfType, returnable};
use crate::column::Tag;
use crate::{Column, Days, Form, Moment, Result, Shape};

lane_type!(Days, Date, i32, Days, |days: Days| days.0);
lane_type!(Moment, Timestamp, i128, Moment::from_bits, Moment::bits);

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
