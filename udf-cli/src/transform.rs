//! `udfkit transform`: a program for Hive's TRANSFORM.

use std::io::{self, IsTerminal};

use clap::Args;
use udfkit_core::{Error, Result};

use crate::setup::Setup;
use crate::streams::{self, Stdout};

#[derive(Args)]
pub struct TransformCommand {
    /// The input's columns, as in CREATE TABLE: 'zip INT, weight DOUBLE'
    #[arg(short, long)]
    columns: String,

    /// What to write for each row, as after SELECT: 'zip, round(weight)'
    #[arg(allow_hyphen_values = true)]
    expressions: String,

    #[command(flatten)]
    setup: Setup,
}

impl TransformCommand {
    pub fn run(self) -> Result<()> {
        streams::reserve_stdout()?;
        let input = streams::take_stdin()?;
        let mut session = self.setup.session()?;
        // The results of `-i` scripts are dropped, as Hive would take them for rows.
        self.setup.initialize(&mut session, |mut rows| rows.try_for_each(|rows| rows.map(drop)))?;
        let outcome = session.transform(&self.columns, &self.expressions, input, Stdout);
        // On a cluster, standard error is a log, which must not collect the failing row's values.
        outcome.map_err(|error| if io::stderr().is_terminal() { error } else { Error::new(error) })
    }
}
