//! `udfkit new`: a crate of functions, ready to test and build.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;
use udfkit_core::{Error, Result};

use crate::console;

/// Names that Rust, or the crate's own code, already uses.
const RESERVED: &str = "abstract alloc as async await become box break const continue core crate do dyn else enum extern \
    false final fn for gen if impl in java let loop macro match mod move mut override priv proc_macro pub ref return self \
    static std struct super test trait true try type typeof udfkit unsafe unsized use virtual where while yield";

#[derive(Args)]
pub struct New {
    /// The crate's folder, whose last part is its name
    name: PathBuf,

    /// Depends on the udfkit in this folder [default: the source that this command was installed from]
    #[arg(long, value_name = "FOLDER")]
    path: Option<PathBuf>,

    /// Depends on the udfkit in this Git repository
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
}

impl New {
    pub fn run(self) -> Result<()> {
        let (folder, name) = (&self.name, crate_name(&self.name)?);
        let source = match (&self.path, &self.git) {
            (Some(path), _) => path_source(path)?,
            (_, Some(url)) => format!("git = {}", quoted(url)),
            _ => installed_git_source().map_or_else(built_source, Ok)?,
        };
        if folder.exists()
            && fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_some())
        {
            return Err(
                format!("{} exists already, and is not an empty folder", folder.display()).into()
            );
        }
        let manifest = include_str!("../template/manifest.toml")
            .replace("NAME", name)
            .replace("path = \"SOURCE\"", &source);
        let workflow = include_str!("../template/workflow.yml").replace("NAME", name);
        let files = [
            ("Cargo.toml", &*manifest),
            ("src/lib.rs", include_str!("../template/lib.rs")),
            (".gitignore", include_str!("../template/gitignore")),
            (".github/workflows/ci.yml", &workflow),
        ];
        (["src", ".github/workflows"].iter())
            .try_for_each(|inner| fs::create_dir_all(folder.join(inner)))
            .and_then(|()| {
                files.iter().try_for_each(|(file, text)| fs::write(folder.join(file), text))
            })
            .map_err(|error| {
                Error::new(error).context(format_args!("cannot write {}", folder.display()))
            })?;
        let steps = include_str!("../template/next-steps.txt").replace("NAME", name);
        console::print(&format!("Created {}. In that folder:\n{steps}", folder.display()))
    }
}

fn crate_name(folder: &Path) -> Result<&str> {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
        return Err(format!(
            "`{}` is no name for a crate: use a letter, then letters, digits, `_` or `-`",
            folder.display()
        )
        .into());
    }
    if RESERVED.split(' ').any(|reserved| reserved == name.replace('-', "_")) {
        return Err(format!("`{name}` is a reserved name: choose another for the crate").into());
    }
    Ok(name)
}

fn path_source(folder: &Path) -> Result<String> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    if !manifest.lines().any(|line| line == "name = \"udfkit\"") {
        return Err(format!("{} does not hold the crate udfkit", folder.display()).into());
    }
    Ok(format!(
        "path = {}",
        quoted(
            fs::canonicalize(folder)?
                .to_str()
                .ok_or("udfkit's folder has a name that is not UTF-8")?
        )
    ))
}

/// The commit that `cargo install --git` built. Cargo's checkout of it is no place to
/// depend on, as cargo may delete that.
fn installed_git_source() -> Option<String> {
    let record = std::env::current_exe().ok()?.parent()?.with_file_name(".crates2.json");
    let record: Value = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
    let start = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (git+");
    let source = record["installs"]
        .as_object()?
        .keys()
        .find_map(|key| key.strip_prefix(start)?.strip_suffix(')'))?;
    let (url, commit) = source.rsplit_once('#')?;
    Some(format!("git = {}, rev = {}", quoted(url.split('?').next()?), quoted(commit)))
}

/// The folder of the `udfkit` crate that this command was built with. That is this crate's parent
/// in the repository, and its sibling among unpacked packages.
fn built_source() -> Result<String> {
    let folders = ["..", concat!("../udfkit-", env!("CARGO_PKG_VERSION"))];
    let found = folders
        .iter()
        .find_map(|folder| path_source(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).ok());
    found.ok_or_else(|| "the source that this command was built from is gone: give udfkit's with --path or --git".into())
}

/// The text as a TOML string, which takes JSON's escapes.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
