//! The settings that the evaluator itself reads.

use std::collections::BTreeMap;
use std::thread::available_parallelism;

use udfkit_core::Result;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub batch_rows: usize,
    pub threads: usize,
    pub fold_constants: bool,
}

impl Settings {
    pub fn read(config: &BTreeMap<String, String>) -> Result<Self> {
        let count = |key: &str, most: usize| match config.get(key).map(|value| value.parse()) {
            None => Ok(None),
            Some(Ok(count)) if (1..=most).contains(&count) => Ok(Some(count)),
            Some(_) => Err(format!("{key} must be a whole number from 1 to {most}")),
        };
        let fold_constants =
            config.get("udfkit.fold.constants").map(|on| on.to_lowercase().parse());
        let cores = || available_parallelism().map_or(1, usize::from);
        Ok(Self {
            batch_rows: count("udfkit.batch.rows", 1 << 20)?.unwrap_or(8192),
            threads: count("udfkit.threads", 1024)?.unwrap_or_else(cores),
            fold_constants: (fold_constants.unwrap_or(Ok(true)))
                .map_err(|_| "udfkit.fold.constants must be true or false")?,
        })
    }
}
