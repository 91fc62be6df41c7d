//! A hundred functions, for timing the compiler.

#[cfg(feature = "peer")]
use arrow_udf::{function, types::StructType};
#[cfg(not(feature = "peer"))]
use udfkit::prelude::*;

include!(concat!(env!("OUT_DIR"), "/functions.rs"));
