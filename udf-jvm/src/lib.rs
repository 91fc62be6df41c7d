//! Runs udfkit functions in Hive and Spark.
//!
//! A thin Java shim writes rows into direct buffers; this crate decodes them into columns for the
//! host layer. `udfkit package` links it into a library, and puts that and the shim into a JAR.

#![deny(unsafe_code)]

mod aggregate;
mod batch;
mod call;
mod describe;
mod inputs;
#[allow(unsafe_code)]
mod jni;
mod kernel;
mod scalar;
mod table;
#[cfg(test)]
mod tests;
mod version;
mod wire;

pub use jni::on_load;
