//! Sends the plugin's `log` records to the host, whose `log` crate is another copy.

use std::sync::OnceLock;

use log::{LevelFilter, Metadata, Record};

use crate::abi::Log;

struct HostLogger(Log);

impl log::Log for HostLogger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        (self.0)(
            record.level() as usize,
            record.target().as_bytes().into(),
            record.args().to_string().as_bytes().into(),
        );
    }

    fn flush(&self) {}
}

pub(super) fn forward_to(host: Log) {
    static LOGGER: OnceLock<HostLogger> = OnceLock::new();
    // It fails only where a logger is set already, which then keeps the records.
    let _ = log::set_logger(LOGGER.get_or_init(|| HostLogger(host)));
}

pub(super) fn set_level(level: usize) {
    log::set_max_level(LevelFilter::iter().nth(level).unwrap_or(LevelFilter::Trace));
}
