//! The default command: runs statements from a flag, a file, a pipe or the prompt.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use udfkit_core::{Error, Result};

use crate::console::Console;
use crate::setup::{Setup, run_file, with_line_feeds};
use crate::{prompt, streams};

#[derive(Args)]
pub struct QueryCommand {
    /// Runs these statements
    #[arg(short = 'e', long = "execute", value_name = "SQL", allow_hyphen_values = true)]
    sql: Option<String>,

    /// Runs the statements in a file
    #[arg(short, long, value_name = "FILE", conflicts_with = "sql")]
    file: Option<PathBuf>,

    /// Shows no progress and no timings
    #[arg(short = 'S', long)]
    silent: bool,

    #[command(flatten)]
    setup: Setup,
}

impl QueryCommand {
    pub fn run(self) -> Result<()> {
        let is_interactive = self.sql.is_none() && self.file.is_none() && io::stdin().is_terminal();
        let shows_tables = io::stdout().is_terminal();
        if !shows_tables {
            streams::reserve_stdout()?;
        }
        let mut session = self.setup.session()?;
        let console = Console::open(session.monitor(), is_interactive, self.silent, shows_tables)?;
        let show = |rows| console.show(rows).map(drop);
        self.setup.initialize(&mut session, show)?;
        match (self.sql, self.file) {
            (Some(sql), _) => session.run_script(&sql, show),
            (_, Some(path)) => run_file(&mut session, &path, show),
            _ if is_interactive => prompt::run(&mut session, &console, self.silent),
            _ => {
                let script = io::read_to_string(io::stdin())
                    .map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))?;
                session.run_script(&with_line_feeds(&script), show)
            }
        }
    }
}
