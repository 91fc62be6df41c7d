//! `udfkit transform`: a program for Hive's TRANSFORM.

use std::io;

use clap::Args;
use udfkit_core::Result;

use crate::console::Stdout;
use crate::setup::Setup;

#[derive(Args)]
pub struct Transform {
    /// The input's columns, as in CREATE TABLE: 'zip INT, weight DOUBLE'
    #[arg(short, long)]
    columns: String,

    /// What to write for each row, as after SELECT: 'zip, round(weight)'
    #[arg(allow_hyphen_values = true)]
    expressions: String,

    #[command(flatten)]
    setup: Setup,
}

impl Transform {
    pub fn run(self) -> Result<()> {
        let mut session = self.setup.session()?;
        // Anything else on standard output would be taken for rows.
        self.setup.initialize(&mut session, |mut rows| rows.try_for_each(|rows| rows.map(drop)))?;
        session.transform(&self.columns, &self.expressions, io::stdin(), Stdout)
    }
}
