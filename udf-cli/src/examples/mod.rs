//! `udfkit test --on`: the doc comments' examples, in a real engine.

mod duckdb;
mod respell;
mod spark;

use std::path::{Path, PathBuf};

use cargo_metadata::MetadataCommand;
use udfkit_core::{Error, Result};
use udfkit_eval::testing::{self, Example, SqlBlock};
use udfkit_plugin::Library;

use crate::package::{self, Build};
use crate::spark::SparkOptions;
use crate::tokens::{self, Node};
use crate::trial::{Failure, print_report, scratch_folder};

/// Runs the examples in the crate's doc comments in a real engine
///
/// It packages the crate in this folder, and exits with 0 only if every example ran and passed.
#[derive(clap::Args)]
pub struct Test {
    /// The engine
    #[arg(long, value_name = "ENGINE")]
    on: EngineName,

    /// Builds nothing, and runs the examples on the functions of this packaged JAR or extension
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,

    #[command(flatten)]
    build: Build,

    #[command(flatten)]
    spark: SparkOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EngineName {
    /// spark-submit, from SPARK_HOME or the PATH
    Spark,
    /// The duckdb command
    Duckdb,
}

/// An engine's errors are those that end the whole run.
trait Engine {
    /// Forgets the settings and tables of the last block.
    fn begin_block(&mut self, place: &str) -> Result<()>;

    fn set(&mut self, key: &str, value: &str) -> Result<Result<(), Failure>>;

    /// The statement's rows, as Hive prints them.
    fn run(&mut self, statement: &str) -> Result<Result<String, Failure>>;

    /// Makes room for other output.
    fn end_block(&mut self) {}
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Passed,
    Failed(String),
    CannotRun(String),
    Skipped(&'static str),
}

impl Test {
    pub fn run(self) -> Result<()> {
        let (name, packaging) = match self.on {
            EngineName::Spark => ("spark", package::Engine::Hive),
            EngineName::Duckdb => ("duckdb", package::Engine::Duckdb),
        };
        if self.on != EngineName::Spark && !self.spark.submit.is_empty() {
            return Err("the options after `--` are for Spark".into());
        }
        let file = std::path::absolute(
            self.load.clone().map_or_else(|| self.build.package(packaging), Ok)?,
        )?;
        let library = Library::load(&file)?;
        let manifest = library.manifest();
        let (folder, root) = match self.load {
            Some(_) => (".".into(), None),
            None => source_of(&manifest.name).map(|(folder, root)| (folder, Some(root)))?,
        };
        let is_own = |origin: &str| origin.split("::").next() == Some(&manifest.name);
        let functions: Vec<_> =
            manifest.functions.iter().filter(|function| is_own(&function.origin)).collect();
        let blocks = testing::blocks(root.as_deref(), &functions)?;
        if blocks.is_empty() {
            return Err(format!(
                "the doc comments of `{}` have no ```sql block to run",
                manifest.name
            )
            .into());
        }

        let scratch = scratch_folder()?;
        let mut engine: Box<dyn Engine> = match self.on {
            EngineName::Spark => Box::new(spark::Sessions::start(
                &self.spark,
                &file,
                manifest,
                &folder,
                scratch.path(),
            )?),
            EngineName::Duckdb => {
                Box::new(duckdb::Duckdb::find(&file, manifest, &folder, scratch.path())?)
            }
        };
        run_blocks(&mut *engine, name, &blocks)
    }
}

/// The folder of the package that builds this library, and the library's first source file.
fn source_of(library: &str) -> Result<(PathBuf, PathBuf)> {
    let workspace = MetadataCommand::new().no_deps().exec()?;
    let found = workspace.packages.iter().find_map(|package| {
        let target =
            package.targets.iter().find(|target| target.is_cdylib() && target.name == library)?;
        Some((package.manifest_path.parent()?.into(), target.src_path.clone().into()))
    });
    found.ok_or_else(|| format!("no crate of this workspace has the library `{library}`").into())
}

fn run_blocks(engine: &mut dyn Engine, name: &str, blocks: &[SqlBlock]) -> Result<()> {
    let tag = format!("ignore-{name}");
    let here = std::env::current_dir()?;
    let [mut passed, mut failed, mut not_run, mut skipped] = [0; 4];
    for block in blocks {
        let place = Path::new(&block.place);
        let place = place.strip_prefix(&here).unwrap_or(place).display().to_string();
        let outcome = if block.tags.split([' ', ',']).any(|given| given == tag) {
            Outcome::Skipped("as its fence says")
        } else {
            engine.begin_block(&place)?;
            run_block(engine, block)?
        };
        engine.end_block();
        let (count, text) = match outcome {
            Outcome::Passed => (&mut passed, "ok".to_owned()),
            Outcome::Skipped(why) => (&mut skipped, format!("skipped, {why}")),
            Outcome::Failed(why) => (&mut failed, format!("FAILED\n{why}\n")),
            Outcome::CannotRun(why) => (&mut not_run, format!("CANNOT RUN\n{why}\n")),
        };
        *count += 1;
        print_report(&format!("{place}: {text}\n"))?;
    }
    print_report(&format!(
        "{passed} passed, {failed} failed, {not_run} cannot run, {skipped} skipped\n"
    ))?;
    match (passed, failed, not_run) {
        (0, 0, 0) => Err("every example was skipped".into()),
        (_, 0, 0) => Ok(()),
        (_, _, 0) => Err(format!("not every example passed on {name}").into()),
        _ => Err(Error::new(format_args!("not every example passed on {name}")).with_note(
            format_args!("To skip a block that it cannot run, open it with ```sql,{tag}"),
        )),
    }
}

fn run_block(engine: &mut dyn Engine, block: &SqlBlock) -> Result<Outcome> {
    for example in &block.examples {
        let answer = run_example(engine, example)?;
        match judge(example, answer) {
            Outcome::Passed => {}
            Outcome::CannotRun(why) if block.is_conditional && names_a_missing_function(&why) => {
                return Ok(Outcome::Skipped("as it is under a cfg, and a function is missing"));
            }
            other => return Ok(other),
        }
    }
    Ok(Outcome::Passed)
}

fn names_a_missing_function(message: &str) -> bool {
    message.contains("[UNRESOLVED_ROUTINE]") || message.contains("Function with name")
}

fn run_example(engine: &mut dyn Engine, example: &Example) -> Result<Result<String, Failure>> {
    let mut printed = String::new();
    for statement in example.statements() {
        let setting = statement
            .split_once(char::is_whitespace)
            .filter(|(verb, _)| verb.eq_ignore_ascii_case("set"));
        let answer = match setting.and_then(|(_, setting)| setting.split_once('=')) {
            Some((key, value)) => engine.set(key.trim(), value.trim())?.map(|()| String::new()),
            None => engine.run(&statement)?,
        };
        match answer {
            Ok(rows) => printed += &rows,
            failure => return Ok(failure),
        }
    }
    Ok(Ok(printed))
}

fn judge(example: &Example, answer: Result<String, Failure>) -> Outcome {
    let with_sql = |why: &dyn std::fmt::Display| format!("{}\n{why}", example.sql.trim());
    let judged = match &answer {
        // What the engine cannot read has not reached a function, even if it holds the expected words.
        Err(failure @ Failure::Unreadable(_)) => return Outcome::CannotRun(with_sql(failure)),
        Err(failure) => example.judge(Err(Error::new(failure))),
        Ok(printed) if is_ordered(&example.sql) => example.judge(Ok(printed.clone())),
        Ok(printed) => example
            .judge(Ok(printed.clone()))
            .or_else(|_| example.judge(Ok(in_expected_order(example, printed)))),
    };
    match (judged, answer) {
        (Ok(()), _) => Outcome::Passed,
        (Err(_), Err(failure @ Failure::Refused(_))) => Outcome::CannotRun(with_sql(&failure)),
        (Err(error), _) => Outcome::Failed(with_sql(&error)),
    }
}

/// Only an ORDER BY outside all parentheses binds an engine to an order.
fn is_ordered(sql: &str) -> bool {
    tokens::parse(sql).is_ok_and(|nodes| nodes.iter().any(|node: &Node| node.is("order")))
}

fn in_expected_order(example: &Example, printed: &str) -> String {
    let mut left: Vec<_> = printed.split_inclusive('\n').collect();
    let mut ordered = String::new();
    for line in &example.expected {
        let one = Example { sql: String::new(), expected: vec![line.clone()] };
        if let Some(at) = left.iter().position(|&row| one.judge(Ok(row.to_owned())).is_ok()) {
            ordered += left.remove(at);
        }
    }
    ordered + &left.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_may_come_in_any_order_unless_the_query_orders_them() {
        let passes = |sql, printed: &str| {
            judge(&Example::new(sql, "a  1\nb  2\na  1"), Ok(printed.into())) == Outcome::Passed
        };
        assert!(passes("SELECT f(x) OVER (ORDER BY x)", "b\t2\na\t1\na\t1\n"));
        assert!(!passes("SELECT x ORDER BY x", "b\t2\na\t1\na\t1\n"));
        assert!(!passes("SELECT x", "b\t2\nb\t2\na\t1\n"));
        assert!(!passes("SELECT x", "b\t2\na\t1\na\t1\nc\t3\n"));
    }

    #[test]
    fn a_statement_that_never_ran_does_not_pass() {
        let outcome = |failure| judge(&Example::new("SELECT f(0)", "error: zero"), Err(failure));
        assert_eq!(outcome(Failure::Failed("f: zero".into())), Outcome::Passed);
        assert_eq!(outcome(Failure::Refused("f: zero".into())), Outcome::Passed);
        assert!(matches!(outcome(Failure::Unreadable("near zero".into())), Outcome::CannotRun(_)));
        assert!(matches!(outcome(Failure::Refused("no table".into())), Outcome::CannotRun(_)));
        assert!(matches!(outcome(Failure::Failed("other".into())), Outcome::Failed(_)));
    }
}
