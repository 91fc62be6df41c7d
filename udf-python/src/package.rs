//! What the package's Python half has told the library, and how an error goes back to it.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::prelude::*;
use udfkit_core::{Context, Error, Function, Registry, Result};

use crate::{Exported, logger};

/// The module `_values`, which converts the rarer types and makes the exceptions.
static HELPERS: OnceLock<Py<PyAny>> = OnceLock::new();
static CONTEXT: LazyLock<Mutex<Arc<Context>>> = LazyLock::new(Mutex::default);
static DUCKDB_CALLS: Mutex<String> = Mutex::new(String::new());

/// Runs once, as the package is imported.
#[pyfunction]
pub fn start(helpers: Py<PyAny>, logger: Py<PyAny>) {
    HELPERS.get_or_init(|| helpers);
    logger::forward_to(logger);
    udfkit_duckdb::embed(udfkit_duckdb::Embedder {
        context,
        calls: || lock(&DUCKDB_CALLS).clone(),
        on_plan: || drop(Python::try_attach(logger::refresh_level)),
    });
}

/// Replaces the settings and the files.
#[pyfunction]
pub fn configure(
    config: std::collections::BTreeMap<String, String>,
    files: Vec<std::path::PathBuf>,
) {
    *lock(&CONTEXT) = Arc::new(Context { config, files, ..Context::default() });
}

/// Names the calls for the next database that loads the library.
#[pyfunction]
pub fn request_in_duckdb(calls: String) {
    *lock(&DUCKDB_CALLS) = calls;
}

pub fn context() -> Arc<Context> {
    lock(&CONTEXT).clone()
}

pub fn function(name: &str) -> Result<Arc<dyn Function>> {
    static FUNCTIONS: LazyLock<Result<Registry>> = LazyLock::new(|| {
        let exported =
            inventory::iter::<Exported>().next().ok_or("the library exports no functions")?;
        let mut registry = Registry::default();
        exported.0()?.into_iter().for_each(|function| registry.insert(function));
        Ok(registry)
    });
    FUNCTIONS.as_ref().map_err(Error::clone)?.get(name).cloned()
}

pub fn helpers(py: Python<'_>) -> &Bound<'_, PyAny> {
    HELPERS.get().expect("the package has called `start`").bind(py)
}

/// The package's exception for an error. The caller holds no lock, as this may wait for the GIL.
pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let arguments = (error.to_string(), format!("{:?}", error.kind()), error.row());
    Python::attach(|py| {
        helpers(py)
            .call_method1("exception", arguments)
            .map_or_else(|other| other, PyErr::from_value)
    })
}

/// Nothing panics under these locks.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
