//! Strings and binaries. `store.rs` alone can touch their buffers, and so keeps text UTF-8.

mod borrowed;
mod compare;
mod mask;
mod sources;
mod split;
mod store;
mod views;

pub use self::borrowed::Str;
pub(crate) use self::mask::{mask_of, padded};
pub use self::store::{ByteReader, MAX_VALUE_BYTES};
pub(crate) use self::store::{Strings, TextReader};
