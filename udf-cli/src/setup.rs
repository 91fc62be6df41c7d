//! The flags that prepare a session, for every command that runs SQL.

use std::path::{Path, PathBuf};

use clap::Args;
use udfkit_core::{Error, Result};
use udfkit_eval::{RowStream, Session};

#[derive(Args)]
pub struct Setup {
    /// Loads a library, and registers each of its functions; may be repeated
    #[arg(long, value_name = "LIBRARY")]
    pub load: Vec<PathBuf>,

    /// Registers the functions in DIR/udf.properties, from the libraries in DIR/data/externalFunctions
    #[arg(long, value_name = "DIR")]
    udf_dir: Option<PathBuf>,

    /// Runs a script first; may be repeated
    #[arg(short = 'i', long = "init", value_name = "FILE")]
    init: Vec<PathBuf>,

    /// Defines ${NAME} and ${hivevar:NAME}
    #[arg(short = 'd', long, alias = "define", value_name = "NAME=VALUE", value_parser = pair)]
    hivevar: Vec<(String, String)>,

    /// Changes a setting, as SET does, and defines ${hiveconf:KEY}
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    hiveconf: Vec<(String, String)>,
}

impl Setup {
    /// A session with its functions, settings and variables.
    pub fn session(&self) -> Result<Session> {
        let mut session = Session::new()?;
        session.allow_programs();
        for (key, value) in &self.hiveconf {
            session.set(key, value);
        }
        for (name, value) in &self.hivevar {
            session.set_variable(name, value);
        }
        session.allow_libraries();
        self.load.iter().try_for_each(|path| session.load_library(path))?;
        self.udf_dir.iter().try_for_each(|folder| session.load_function_folder(folder))?;
        Ok(session)
    }

    /// Runs the `-i` scripts, and hands `each` their results.
    pub fn initialize(
        &self,
        session: &mut Session,
        mut each: impl FnMut(RowStream) -> Result<()>,
    ) -> Result<()> {
        self.init.iter().try_for_each(|path| run_file(session, path, &mut each))
    }
}

pub fn run_file(
    session: &mut Session,
    path: &Path,
    each: impl FnMut(RowStream) -> Result<()>,
) -> Result<()> {
    let script = std::fs::read_to_string(path)
        .map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
    let outcome = session.run_script(&with_line_feeds(&script), each);
    outcome.map_err(|error| error.with_note(format!("in {}", path.display())))
}

/// Turns CRLF and CR into LF, so that a string that spans lines does not depend on the editor.
pub fn with_line_feeds(script: &str) -> String {
    script.replace("\r\n", "\n").replace('\r', "\n")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err("expected a name, `=` and a value"),
    }
}
