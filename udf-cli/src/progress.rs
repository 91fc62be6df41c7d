//! One line on the terminal that follows a long scan.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use udfkit_eval::Monitor;

/// How long a query runs before its progress is shown.
const QUIET: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<LineState>>);

#[derive(Default)]
struct LineState {
    started: Option<Instant>,
    is_drawn: bool,
}

impl LineState {
    fn erase(&mut self) {
        self.is_drawn = self.is_drawn && write!(io::stderr(), "{ERASE_LINE}").is_err();
    }
}

impl Progress {
    pub fn new(monitor: Monitor, is_shown: bool) -> Self {
        let progress = Self::default();
        if is_shown {
            let drawn = progress.clone();
            thread::spawn(move || {
                loop {
                    thread::sleep(TICK);
                    drawn.draw(&monitor);
                }
            });
        }
        progress
    }

    pub fn start(&self) {
        self.state().started = Some(Instant::now());
    }

    pub fn stop(&self) {
        self.erased().started = None;
    }

    /// Stops without waiting for a `print`, which a full pipe may block for ever.
    pub fn abandon(&self) {
        if let Ok(mut state) = self.0.try_lock() {
            state.started = None;
            state.erase();
        }
    }

    /// Keeps the line off the screen while `print` runs.
    pub fn hidden<T>(&self, print: impl FnOnce() -> T) -> T {
        let _state = self.erased();
        print()
    }

    fn draw(&self, monitor: &Monitor) {
        let mut state = self.state();
        if let Some(elapsed) = state.started.map(|at| at.elapsed()).filter(|time| *time > QUIET) {
            let (read, total) = monitor.progress();
            state.is_drawn =
                write!(io::stderr(), "{ERASE_LINE}{}", line(read, total, elapsed)).is_ok();
        }
    }

    fn erased(&self) -> MutexGuard<'_, LineState> {
        let mut state = self.state();
        state.erase();
        state
    }

    fn state(&self) -> MutexGuard<'_, LineState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn line(read: u64, total: u64, elapsed: Duration) -> String {
    let time = format!("{:.1} s", elapsed.as_secs_f64());
    match (100 * read).checked_div(total) {
        Some(percent) => format!("{percent}% of {} MB read, {time}", total.div_ceil(1_000_000)),
        None => format!("running, {time}"),
    }
}

#[test]
fn the_line_shows_a_share_only_of_a_known_size() {
    let elapsed = Duration::from_millis(1240);
    assert_eq!(line(500_000_000, 2_000_000_000, elapsed), "25% of 2000 MB read, 1.2 s");
    assert_eq!(line(0, 0, elapsed), "running, 1.2 s");
}
