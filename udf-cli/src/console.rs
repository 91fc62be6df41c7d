//! Results on standard output, errors on standard error, and Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::process::exit;

use udfkit_core::{Error, Result};
use udfkit_eval::{Monitor, RowStream};

use crate::progress::Progress;
use crate::streams::Stdout;

/// A table's widths need all its rows, so a long result is shown as several tables.
const TABLE_ROWS: usize = 10_000;
/// What a shell reports for a command that SIGINT ended.
const INTERRUPTED: i32 = 130;

pub struct Console {
    progress: Progress,
    /// Whether results go to a terminal, as tables.
    shows_tables: bool,
}

impl Console {
    /// At the prompt, Ctrl-C cancels the query, and a second one ends a function that never
    /// returns. Elsewhere the first one ends the program.
    pub fn open(
        monitor: Monitor,
        is_interactive: bool,
        is_silent: bool,
        shows_tables: bool,
    ) -> Result<Self> {
        let progress = Progress::new(monitor.clone(), !is_silent && io::stderr().is_terminal());
        let interrupted = progress.clone();
        ctrlc::set_handler(move || {
            if !is_interactive || monitor.is_cancelled() {
                interrupted.abandon();
                report(&Error::new("the query was cancelled"));
                exit(INTERRUPTED);
            }
            monitor.cancel();
        })?;
        Ok(Self { progress, shows_tables })
    }

    /// Prints a result, and counts its rows.
    pub fn show(&self, stream: RowStream) -> Result<usize> {
        self.progress.start();
        let shown = if self.shows_tables { self.tables(stream) } else { self.text(stream) };
        self.progress.stop();
        shown
    }

    fn tables(&self, mut stream: RowStream) -> Result<usize> {
        let mut count = 0;
        loop {
            let rows = stream.next_rows(TABLE_ROWS)?;
            if count == 0 || !rows.is_empty() {
                self.print(&format!("{rows}\n"))?;
            }
            count += rows.len();
            if rows.len() < TABLE_ROWS {
                return Ok(count);
            }
        }
    }

    fn text(&self, stream: RowStream) -> Result<usize> {
        if stream.setting("hive.cli.print.header").is_some_and(|on| on.eq_ignore_ascii_case("true"))
        {
            let names: Vec<_> = stream.columns().iter().map(|(name, _)| name.as_str()).collect();
            self.print(&(names.join("\t") + "\n"))?;
        }
        stream.write_hive_text(|text| self.print(text))
    }

    fn print(&self, text: &str) -> Result<()> {
        self.progress.hidden(|| print(text))
    }
}

pub fn print(text: &str) -> Result<()> {
    Ok(Stdout.write_all(text.as_bytes())?)
}

/// Prints an error, and below it the failing row, which the error's own message leaves out.
pub fn report(error: &Error) {
    let row = error.row_values().map(|values| format!("\nrow: {values}")).unwrap_or_default();
    // With standard error closed, the exit status is all that is left to say.
    writeln!(io::stderr(), "error: {error}{row}").ok();
}

/// Shows `log` records, a library's too: warnings and errors, unless `RUST_LOG` asks for others.
pub fn start_logging() {
    let mut logger =
        env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("warn"));
    logger.format(|out, record| match record.level() {
        log::Level::Warn => writeln!(out, "warning: {}", record.args()),
        level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), record.args()),
    });
    logger.init();
}
