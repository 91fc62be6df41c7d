//! The interactive prompt: history, statements of several lines, and completion.

use std::collections::BTreeSet;
use std::time::Instant;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};
use udfkit_core::{Error, Result};
use udfkit_eval::Session;

use crate::console::{self, Console};

pub fn run(session: &mut Session, console: &Console, is_silent: bool) -> Result<()> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?;
    let mut editor = Editor::with_config(config.build())?;
    let mut history = std::env::home_dir().map(|home| home.join(".udfkit_history"));
    if let Some(path) = &history {
        // The first run has no history to load.
        editor.load_history(path).ok();
    }
    eprintln!("End each statement with `;`. Tab completes names, and Ctrl-D leaves.");
    loop {
        editor.set_helper(Some(Names::of(session)));
        let input = match editor.readline("udfkit> ") {
            Ok(input) if is_exit(&input) => return Ok(()),
            Ok(input) => input,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        editor.add_history_entry(&input)?;
        if let Some(Err(cause)) = history.as_ref().map(|path| editor.append_history(path)) {
            console::report(&Error::new(format!("cannot save the history: {cause}")));
            history = None;
        }
        let mut started = Instant::now();
        let outcome = session.run_script(&input, |rows| {
            let count = console.show(rows)?;
            if !is_silent {
                let rows = if count == 1 { "row" } else { "rows" };
                eprintln!("{count} {rows} in {:.3} s", started.elapsed().as_secs_f64());
            }
            started = Instant::now();
            Ok(())
        });
        if let Err(error) = outcome {
            console::report(&error);
        }
    }
}

fn is_exit(input: &str) -> bool {
    matches!(input.trim().trim_end_matches(';').to_lowercase().as_str(), "exit" | "quit")
}

/// What Tab offers: tables, columns, and functions with their opening parenthesis.
struct Names(BTreeSet<String>);

impl Names {
    fn of(session: &Session) -> Self {
        let functions = session.registry().names().map(|name| format!("{name}("));
        let tables = session.tables().flat_map(|(table, columns)| {
            columns.iter().map(|(name, _)| name.clone()).chain([table.to_owned()])
        });
        Self(functions.chain(tables).collect())
    }

    /// Where the last word of `before` starts, and the names that it could become.
    fn completing(&self, before: &str) -> (usize, Vec<String>) {
        let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let word = before[start..].to_lowercase();
        let names = self.0.iter().filter(|name| !word.is_empty() && name.starts_with(&word));
        (start, names.cloned().collect())
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completing(&line[..at]))
    }
}

impl Validator for Names {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(match is_exit(context.input()) || Session::is_complete(context.input()) {
            true => ValidationResult::Valid(None),
            false => ValidationResult::Incomplete,
        })
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}

impl Helper for Names {}

#[test]
fn completes_functions_tables_and_columns() -> Result<()> {
    let mut session = Session::new()?;
    session.sql("CREATE TABLE explorers (explored INT)")?;
    let expected = ["explode(", "explored", "explorers"].map(String::from).to_vec();
    assert_eq!(Names::of(&session).completing("SELECT é+EXPLO"), (10, expected));
    Ok(())
}
