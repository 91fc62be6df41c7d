//! Hive's and Java's spellings of values, both ways.
//!
//! The `parse_` functions read what `CAST` reads, and give `None` where it gives NULL.

mod number;
mod time;
mod value;

pub use crate::context::long_zone_name;
pub(crate) use number::{parse_boolean, whole_digits};
pub use number::{
    parse_decimal, parse_double, parse_float, parse_integer, write_double, write_float,
};
pub use time::{parse_date, parse_timestamp, write_date, write_timestamp};
pub use value::{write_json, write_value};
