//! Runs udfkit functions in Python and Polars: the native half of a wheel.
//!
//! The wheel's one library is this module, a Polars plugin and a DuckDB extension, which so share
//! their settings and their logger. The Python half is in `udf-cli/wheel`.

mod column;
mod function;
mod logger;
mod objects;
mod package;
mod polars;
mod prepared;

use std::sync::Arc;

use pyo3::prelude::*;
use udfkit_core::{Function, Result};

/// Gives the functions that a library exports. `udfkit::export_plugin!` submits one.
pub struct Exported(pub fn() -> Result<Vec<Arc<dyn Function>>>);

inventory::collect!(Exported);

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::column::PyColumn;
    #[pymodule_export]
    use crate::function::PyFunction;
    #[pymodule_export]
    use crate::package::{configure, request_in_duckdb, start};
}
