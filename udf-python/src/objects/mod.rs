//! Between Python's own values and Arrow arrays.

mod read;
mod write;

pub use self::read::{holds_rows, to_array};
pub use self::write::to_objects;
