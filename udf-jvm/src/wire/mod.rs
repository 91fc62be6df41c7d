//! How types and values are encoded between Java and Rust; `Wire.java` is the other end.
//!
//! Numbers are little-endian. A value is the byte 0 for NULL, or 1 and then:
//!
//! | type | bytes |
//! |---|---|
//! | boolean, numbers | the number |
//! | decimal | the unscaled `i128`, and its scale as a `u8` |
//! | string, binary | a `u32` length, and the bytes |
//! | date | `i32` days since 1970 |
//! | timestamp, to Rust | `i64` seconds since 1970, `u32` nanoseconds, and a `u32` that is 1 for an instant and 0 for wall-clock time |
//! | timestamp, to Java | `i64` seconds on the wall clock, `u32` nanoseconds, and the `i32` seconds by which that is ahead of UTC |
//! | array, map | a `u32` count, and the values; a map's keys and values alternate |
//! | struct | each field's value |
//! | uniontype | a `u8` tag, and the value |

mod read;
mod types;
mod write;

use udfkit_core::Error;

pub use self::read::Reader;
pub use self::types::JavaType;
pub use self::write::{InPlace, Output, Writer};

/// The most that a Java buffer holds.
const MAX_BYTES: usize = i32::MAX as usize - 8;

#[cold]
pub fn too_large() -> Error {
    Error::new("a value of more than 2 GiB cannot be passed to Java")
}
