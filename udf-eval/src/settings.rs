//! The settings that the evaluator itself reads.

use std::thread::available_parallelism;

use udfkit_core::{Context, Error, Result};

/// The setting, or table property, that makes readers forgive what Hive forgives.
pub(crate) const LENIENT: &str = "udfkit.text.lenient";
/// The setting, or table property, that takes an ambiguous file as it stands. Bad values still stop.
pub(crate) const VERBATIM: &str = "udfkit.files.verbatim";

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub batch_rows: usize,
    pub threads: usize,
    pub fold_constants: bool,
}

impl Settings {
    pub fn read(context: &Context) -> Result<Self> {
        let count = |key: &str, most: usize| match context.config.get(key).map(|n| n.parse()) {
            None => Ok(None),
            Some(Ok(count)) if (1..=most).contains(&count) => Ok(Some(count)),
            Some(_) => Err(format!("{key} must be a whole number from 1 to {most}")),
        };
        let cores = || available_parallelism().map_or(1, usize::from);
        Ok(Self {
            batch_rows: count("udfkit.batch.rows", 1 << 20)?.unwrap_or(8192),
            threads: count("udfkit.threads", 1024)?.unwrap_or_else(cores),
            fold_constants: setting_flag(context, "udfkit.fold.constants", true)?,
        })
    }
}

pub(crate) fn setting_flag(context: &Context, key: &str, default: bool) -> Result<bool> {
    context.config.get(key).map_or(Ok(default), |value| flag(key, value))
}

pub(crate) fn flag(key: &str, value: &str) -> Result<bool> {
    let parsed = value.trim().to_ascii_lowercase().parse();
    parsed.map_err(|_| Error::new(format!("{key} must be true or false, not `{value}`")))
}
