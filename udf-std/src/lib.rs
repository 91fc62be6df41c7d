//! Hive's built-in functions and operators, written with udfkit's public macros.
//!
//! Linking this crate registers them; it has no API of its own.

#![forbid(unsafe_code)]
#![allow(clippy::tabs_in_doc_comments, reason = "tabs part the cells of an example's answer")]

extern crate udfkit_core as udfkit;

mod aggregate;
mod block;
mod cast;
mod coercion;
mod collection;
mod conditional;
mod datetime;
mod encoding;
mod format;
mod java_text;
mod json;
mod math;
mod needle;
mod operator;
mod order;
mod pattern;
mod replicate;
mod shifter;
mod string;
mod table;
mod type_of;
mod url;
#[cfg(feature = "xml")]
mod xpath;

/// A batch's first argument, unless it is a constant.
fn first_column<'a>(batch: &udfkit::Batch<'a>) -> Option<&'a udfkit::Column> {
    batch.columns.first().filter(|column| column.len() == batch.rows)
}
