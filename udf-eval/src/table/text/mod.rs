//! Files of lines: Hive's delimited text, quoted CSV and JSON.
//!
//! A file is cut into splits for the threads, and a split into blocks of whole lines that stay in
//! the cache while they are indexed and parsed.

mod advice;
mod ambiguous;
mod blocks;
mod delimited;
mod dialect;
mod fast;
mod fields;
mod format;
mod index;
#[cfg(feature = "formats")]
pub(super) mod infer_csv;
#[cfg(feature = "formats")]
pub(super) mod infer_json;
mod json;
mod json_value;
mod lines;
mod nested;
mod quoted;
mod reader;
mod source;
mod splits;
mod value;
mod write;

pub(super) use dialect::Dialect;
pub(super) use format::TextFormat;
pub(super) use lines::LineEnds;
pub(super) use reader::TextReader;
pub(super) use splits::splits;
pub(super) use value::push as push_value;
pub(super) use write::write_lines;
