//! Sends `log` records to Python's `logging`.

use std::sync::OnceLock;

use log::{Level, LevelFilter, Metadata, Record};
use pyo3::intern;
use pyo3::prelude::*;

/// The logger with the package's name.
struct PythonLogger(Py<PyAny>);

static LOGGER: OnceLock<PythonLogger> = OnceLock::new();

fn python_level(level: Level) -> u32 {
    match level {
        Level::Error => 40,
        Level::Warn => 30,
        Level::Info => 20,
        Level::Debug => 10,
        Level::Trace => 5,
    }
}

pub fn forward_to(logger: Py<PyAny>) {
    // It fails only where a logger is set already, which then keeps the records.
    let _ = log::set_logger(LOGGER.get_or_init(|| PythonLogger(logger)));
}

/// Copies the logger's level, so that a record below it costs no GIL.
pub fn refresh_level(py: Python<'_>) -> PyResult<()> {
    let Some(PythonLogger(logger)) = LOGGER.get() else { return Ok(()) };
    let least: u32 = logger.bind(py).call_method0(intern!(py, "getEffectiveLevel"))?.extract()?;
    let finest = Level::iter().filter(|&level| python_level(level) >= least).last();
    log::set_max_level(finest.map_or(LevelFilter::Off, |level| level.to_level_filter()));
    Ok(())
}

impl log::Log for PythonLogger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        let arguments = (
            record.target().replace("::", "."),
            python_level(record.level()),
            record.args().to_string(),
        );
        Python::try_attach(|py| {
            if let Err(error) = crate::package::helpers(py).call_method1("log", arguments) {
                error.write_unraisable(py, None);
            }
        });
    }

    fn flush(&self) {}
}
