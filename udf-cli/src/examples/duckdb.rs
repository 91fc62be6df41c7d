//! Examples in DuckDB. It takes settings only as it loads an extension, so each statement gets a
//! process of its own, which first repeats the block's earlier definitions.

use std::collections::{BTreeMap, HashSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use udfkit_core::{Error, Result};
use udfkit_eval::Session;
use udfkit_plugin::Manifest;

use super::Engine;
use super::respell::{OwnFunction, Respeller, quote_text};
use crate::trial::Failure;

/// Gives the table `udfkit_result` columns that Parquet holds as they are. A sum's HUGEINT would become a double.
const EXPORTED: &str = "SET VARIABLE udfkit_columns = (
    SELECT string_agg(format('CAST(#{} AS {}) AS c{}', cid + 1, replace(type, 'HUGEINT', 'DECIMAL(38,0)'), cid), ', ' ORDER BY cid)
    FROM pragma_table_info('udfkit_result'));
    COPY (FROM query('SELECT ' || getvariable('udfkit_columns') || ' FROM udfkit_result'))";

pub struct Duckdb {
    folder: PathBuf,
    result_file: PathBuf,
    load: String,
    /// What the names of the extension's environment variables start with.
    prefix: String,
    calls: Vec<String>,
    respeller: Respeller,
    settings: BTreeMap<String, String>,
    definitions: String,
}

impl Duckdb {
    pub fn find(
        extension: &Path,
        manifest: &Manifest,
        folder: &Path,
        scratch: &Path,
    ) -> Result<Self> {
        let prefix = manifest.name.to_uppercase();
        let mut calls = list_in(&format!("{prefix}_CALLS"));
        let taken =
            execute(Command::new("duckdb"), "SELECT function_name FROM duckdb_functions();")?
                .map_err(Error::new)?;
        let taken: HashSet<_> = taken.lines().collect();
        let mut functions = BTreeMap::new();
        for function in &manifest.functions {
            for name in function.names() {
                // Under its own name, an example would test DuckDB's function.
                let mut sql_name = new_name(&calls, name);
                if sql_name.is_none() && taken.contains(name) {
                    sql_name = Some(format!("udfkit_{name}"));
                    calls.push(format!("{name} AS udfkit_{name}"));
                }
                let own = OwnFunction {
                    sql_name: sql_name.unwrap_or(name.to_owned()),
                    kind: function.kind,
                };
                functions.insert(name.to_owned(), own);
            }
        }
        let engine = Self {
            folder: folder.to_owned(),
            result_file: scratch.join("result.parquet"),
            load: format!("LOAD {};", quote_text(&extension.to_string_lossy())),
            prefix,
            calls,
            respeller: Respeller { functions },
            settings: BTreeMap::new(),
            definitions: String::new(),
        };
        engine
            .execute("")?
            .map_err(|failure| Error::new(failure).context("DuckDB cannot load the extension"))?;
        Ok(engine)
    }

    fn execute(&self, sql: &str) -> Result<Result<String, Failure>> {
        let variable = format!("{}_SETTINGS", self.prefix);
        let mut settings = list_in(&variable);
        settings.extend(self.settings.iter().map(|(key, value)| format!("{key}={value}")));
        let zone = self.settings.get("hive.local.time.zone").map_or("UTC", String::as_str);
        let mut command = Command::new("duckdb");
        command.current_dir(&self.folder).env("TZ", zone).env(variable, settings.join(";"));
        command.env(format!("{}_CALLS", self.prefix), self.calls.join(";"));
        execute(command, &format!("{}\n{}{sql}\n", self.load, self.definitions))
    }

    /// The evaluator reads the rows, and so prints them as the test kit does.
    fn query(&self, sql: &str) -> Result<Result<String, Failure>> {
        let file = self.result_file.to_string_lossy();
        let script = format!(
            "CREATE TEMPORARY TABLE udfkit_result AS {sql};\n{EXPORTED} TO {};",
            quote_text(&file)
        );
        if let Err(failure) = self.execute(&script)? {
            return Ok(Err(failure));
        }
        let mut session = Session::new()?;
        let rows = session
            .add_table_of_files("result", &file)
            .and_then(|()| session.sql("SELECT * FROM result"));
        let text = rows.map(|rows| rows.to_hive_text());
        fs::remove_file(&self.result_file)?;
        Ok(text.map_err(|error| {
            Failure::Unreadable(format!("its result has no text in Hive: {error}"))
        }))
    }
}

impl Engine for Duckdb {
    fn begin_block(&mut self, _: &str) -> Result<()> {
        self.settings.clear();
        self.definitions.clear();
        Ok(())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<Result<(), Failure>> {
        if key.starts_with("hivevar:") || value.contains(';') {
            return Ok(Err(Failure::Unreadable(
                "DuckDB takes no variable, and no setting with a `;`".into(),
            )));
        }
        self.settings.insert(key.trim_start_matches("hiveconf:").to_owned(), value.to_owned());
        Ok(Ok(()))
    }

    fn run(&mut self, statement: &str) -> Result<Result<String, Failure>> {
        let sql = match self.respeller.statement(statement) {
            Ok(sql) => sql,
            Err(error) => return Ok(Err(Failure::Unreadable(error.to_string()))),
        };
        let verb =
            sql.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        let answer = if ["create", "drop", "insert"].contains(&&*verb) {
            let definition = format!("{sql};\n");
            self.execute(&definition)?
                .map(|_| self.definitions += &definition)
                .map(|()| String::new())
        } else {
            self.query(&sql)?
        };
        Ok(answer.map_err(|failure| match failure {
            Failure::Unreadable(why) => Failure::Unreadable(format!("{why}\nIt was run as: {sql}")),
            other => other,
        }))
    }
}

fn list_in(variable: &str) -> Vec<String> {
    let text = env::var(variable).unwrap_or_default();
    text.split(';').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// What a call such as `mean AS my_mean` renames the function to.
fn new_name(calls: &[String], name: &str) -> Option<String> {
    calls.iter().find_map(|call| {
        match call.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [old, "as", new] if old == name => Some(new.to_owned()),
            _ => None,
        }
    })
}

fn execute(mut duckdb: Command, script: &str) -> Result<Result<String, Failure>> {
    // Without -no-init, the user's ~/.duckdbrc could change the output.
    duckdb.args(["-no-init", "-unsigned", "-batch", "-bail", "-list", "-noheader"]);
    let mut input = tempfile::tempfile()?;
    input.write_all(script.as_bytes())?;
    input.rewind()?;
    let output = duckdb.stdin(Stdio::from(input)).output().map_err(|error| {
        Error::new(error)
            .context("cannot run duckdb")
            .with_note("`pip install duckdb-cli` installs it. It must be 2.0 or later.")
    })?;
    if output.status.success() {
        return Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned()));
    }
    let message = String::from_utf8_lossy(&output.stderr);
    // From there on it quotes the statement.
    let message = message.split("\nLINE ").next().unwrap_or_default().trim().to_owned();
    Ok(Err(match message.split_once(" Error: ").map(|(kind, _)| kind) {
        Some("Parser") => Failure::Unreadable(message),
        Some("Binder" | "Catalog" | "Not implemented") => Failure::Refused(message),
        None if message.is_empty() => {
            Failure::Failed(format!("DuckDB ended with {}", output.status))
        }
        _ => Failure::Failed(message),
    }))
}
