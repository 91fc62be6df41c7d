//! Columns from Arrow arrays, and back.

mod export;
mod flat;
mod import;
mod timestamps;

use arrow_cast::CastOptions;

pub use self::flat::FlatBuffers;

/// Makes a value that does not fit an error, and not a NULL.
const STRICT: CastOptions<'static> =
    CastOptions { safe: false, format_options: arrow_cast::display::FormatOptions::new() };
