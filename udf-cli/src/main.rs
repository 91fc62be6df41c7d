//! The `udfkit` command. Each subcommand has a file of its own.

#![forbid(unsafe_code)]

mod bench;
mod build;
mod console;
mod diff;
mod docs;
mod examples;
mod new;
mod package;
mod progress;
mod prompt;
mod query;
mod setup;
mod spark;
mod streams;
mod tokens;
mod transform;
mod trial;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use udfkit_core::Result;

/// Runs HiveQL on local files, with Hive's functions and your own.
///
/// With neither -e nor -f, it reads statements from standard input, or prompts for them.
#[derive(Parser)]
#[command(name = "udfkit", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    query: query::QueryCommand,
}

#[derive(Subcommand)]
enum Command {
    /// Writes a crate with one function of each kind, ready to test and build
    New(new::New),
    /// Prints a library's reference, in Markdown
    Docs(docs::Docs),
    Package(package::Package),
    Bench(bench::Bench),
    Diff(diff::Diff),
    Test(examples::Test),
    /// Applies expressions to Hive's tab-separated rows on standard input, as a TRANSFORM program
    Transform(transform::TransformCommand),
}

impl Cli {
    fn run(self) -> Result<()> {
        match self.command {
            Some(Command::Package(package)) => package.run(),
            Some(Command::Bench(bench)) => bench.run(),
            Some(Command::Diff(diff)) => diff.run(),
            Some(Command::Test(test)) => test.run(),
            None => self.query.run(),
            Some(Command::New(new)) => new.run(),
            Some(Command::Docs(docs)) => docs.run(),
            Some(Command::Transform(transform)) => transform.run(),
        }
    }
}

/// Hive also takes `-hiveconf` and `-hivevar`, with one dash, which clap would read as `-h`.
fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(flag @ ("-hiveconf" | "-hivevar")) => format!("-{flag}").into(),
        _ => argument,
    }
}

fn main() -> ExitCode {
    console::start_logging();
    match Cli::parse_from(std::env::args_os().map(with_two_dashes)).run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::report(&error);
            ExitCode::FAILURE
        }
    }
}
