//! Reads the oracle's lines on standard input, and prints those that the evaluator answers
//! differently, through constants or else through columns.

use std::io;
use std::process::ExitCode;

use udfkit_conformance::{Answer, Case};
use udfkit_core::Result;
use udfkit_eval::Session;

fn main() -> Result<ExitCode> {
    let mut session = Session::new()?;
    let mut ask = |case: &Case| case.mismatch(&Answer::from_session(&mut session, &case.sql));
    let mut status = ExitCode::SUCCESS;
    for line in io::stdin().lines() {
        let case: Case = serde_json::from_str(&line?)?;
        if let Some(mismatch) = ask(&case).or_else(|| ask(&case.through_columns()?)) {
            println!("{mismatch}");
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
