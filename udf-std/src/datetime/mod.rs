//! Dates and times.

mod argument;
mod arithmetic;
mod calendar;
mod clock;
mod floor;
mod parts;
mod pattern;
mod trunc;
mod zone;

pub(crate) use calendar::Civil;
pub(crate) use pattern::DatePattern;
pub(crate) use zone::Zone;
