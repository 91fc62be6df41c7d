//! Runs udfkit functions in Hive and Spark.
//!
//! A thin Java shim writes each row into a direct buffer; this crate decodes it into columns and
//! calls the same kernels as every other host. `export_plugin!` links it into a library, and
//! `udfkit package` puts that and the shim into a JAR.

#![deny(unsafe_code)]

mod aggregate;
mod call;
mod describe;
#[allow(unsafe_code)]
mod inputs;
#[allow(unsafe_code)]
mod jni;
mod kernel;
mod scalar;
mod table;
#[cfg(test)]
mod tests;
mod wire;

pub use jni::on_load;
