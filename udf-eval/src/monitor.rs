//! Progress and cancellation, from another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use udfkit_core::Result;

/// Watches and cancels a session's queries from any thread.
///
/// ```
/// let mut session = udfkit_eval::Session::new()?;
/// let monitor = session.monitor();
/// let outcome = session.run_script("SELECT 1; SELECT 2", |_| Ok(monitor.cancel()));
/// assert!(outcome.unwrap_err().to_string().contains("cancelled"));
/// # Ok::<(), udfkit_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    cancelled: AtomicBool,
    read: AtomicU64,
    total: AtomicU64,
}

impl Monitor {
    /// Fails the running query at its next batch, and the rest of its script. The session's next
    /// script runs as usual.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether the latest script has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// How many bytes the latest statement has read, and how many its tables hold.
    pub fn progress(&self) -> (u64, u64) {
        (self.0.read.load(Relaxed), self.0.total.load(Relaxed))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err("the query was cancelled".into()) } else { Ok(()) }
    }

    pub(crate) fn start_script(&self) {
        self.0.cancelled.store(false, Relaxed);
    }

    pub(crate) fn start_statement(&self) {
        self.0.read.store(0, Relaxed);
        self.0.total.store(0, Relaxed);
    }

    pub(crate) fn expect(&self, bytes: u64) {
        self.0.total.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.0.read.fetch_add(bytes, Relaxed);
    }
}
