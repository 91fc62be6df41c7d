//! Casts to and from string, char and varchar.

use std::cell::RefCell;
use std::fmt::{self, Write};

use chrono::{NaiveDate, NaiveDateTime};

use super::{Step, by_row, share};
use crate::{Column, Decimal, Element, Result, SqlType, text};

pub(super) fn parse(from: &SqlType, to: &SqlType) -> Option<Step> {
    Some(match (from, to) {
        (_, SqlType::Boolean) => by_row!(&str, |x| Some(text::parse_boolean(x))),
        (_, SqlType::TinyInt) => by_row!(&str, integer::<i8>),
        (_, SqlType::SmallInt) => by_row!(&str, integer::<i16>),
        (_, SqlType::Int) => by_row!(&str, integer::<i32>),
        (_, SqlType::BigInt) => by_row!(&str, text::parse_integer),
        (_, SqlType::Float) => by_row!(&str, text::parse_float),
        (_, SqlType::Double) => by_row!(&str, text::parse_double),
        (_, &SqlType::Decimal(precision, scale)) => {
            by_row!(&str, |x| text::parse_decimal(x)?.fit(precision, scale))
        }
        (_, SqlType::Date) => by_row!(&str, text::parse_date),
        (_, SqlType::Timestamp) => by_row!(&str, text::parse_timestamp),
        (&SqlType::Char(length), SqlType::Binary) => {
            by_row!(&str, |x| Some(format!("{x:0$}", usize::from(length)).into_bytes()))
        }
        (_, SqlType::Binary) => by_row!(&str, |x| Some(x.as_bytes())),
        _ => return None,
    })
}

fn integer<T: TryFrom<i64>>(digits: &str) -> Option<T> {
    text::parse_integer(digits)?.try_into().ok()
}

pub(super) fn print(from: &SqlType) -> Option<Step> {
    macro_rules! spelt {
        ($from:ty, $write:expr) => {
            Box::new(|input: &Column, out: &mut Column| spell::<$from>(input, out, $write)) as Step
        };
    }
    let unlimited = match from {
        SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => share(),
        SqlType::Binary => spelt!(&[u8], |x, out| out.write_str(&String::from_utf8_lossy(x))),
        SqlType::Boolean => by_row!(bool, |x| Some(if x { "TRUE" } else { "FALSE" })),
        SqlType::TinyInt => spelt!(i8, write_integer),
        SqlType::SmallInt => spelt!(i16, write_integer),
        SqlType::Int => spelt!(i32, write_integer),
        SqlType::BigInt => spelt!(i64, write_integer),
        SqlType::Float => spelt!(f32, text::write_float),
        SqlType::Double => spelt!(f64, text::write_double),
        SqlType::Decimal(..) => spelt!(Decimal, |x, out| write!(out, "{}", x.normalized())),
        SqlType::Date => spelt!(NaiveDate, text::write_date),
        SqlType::Timestamp => spelt!(NaiveDateTime, text::write_timestamp),
        _ => return None,
    };
    Some(Box::new(move |input, out| {
        unlimited(input, out)?;
        out.fit_length();
        Ok(())
    }))
}

fn write_integer(value: impl itoa::Integer, out: &mut String) -> fmt::Result {
    out.write_str(itoa::Buffer::new().format(value))
}

fn spell<'a, T: Element<'a>>(
    input: &'a Column,
    out: &mut Column,
    write: impl Fn(T, &mut String) -> fmt::Result,
) -> Result<()> {
    thread_local!(static SPELLING: RefCell<String> = const { RefCell::new(String::new()) });
    out.clear();
    SPELLING.with_borrow_mut(|spelling| {
        input.iter::<T>().try_for_each(|value| {
            let Some(value) = value else {
                return out.push(None::<&str>);
            };
            spelling.clear();
            write(value, spelling)?;
            out.push(spelling.as_str())
        })
    })
}
