//! Sends the plugin's `log` records to the host, whose `log` crate is another copy.

use std::ffi::c_char;
use std::sync::OnceLock;

use log::{LevelFilter, Metadata, Record};

use crate::crossing::c_text;

/// The host's function that takes a record's level, target and message.
pub type Log = unsafe extern "C" fn(u32, *const c_char, *const c_char);

struct HostLogger(Log);

impl log::Log for HostLogger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        let (target, message) = (c_text(record.target()), c_text(&record.args().to_string()));
        // SAFETY: the promise of `forward_to`.
        unsafe { (self.0)(record.level() as u32, target.as_ptr(), message.as_ptr()) };
    }

    fn flush(&self) {}
}

/// # Safety
/// Any thread may call `host` with valid texts for ever.
pub(super) unsafe fn forward_to(host: Log) {
    static LOGGER: OnceLock<HostLogger> = OnceLock::new();
    // It fails only where a logger is set already, which then keeps the records.
    let _ = log::set_logger(LOGGER.get_or_init(|| HostLogger(host)));
}

pub(super) fn set_level(level: Option<usize>) {
    let known = |level| LevelFilter::iter().nth(level).unwrap_or(LevelFilter::Trace);
    log::set_max_level(level.map_or(LevelFilter::Warn, known));
}
