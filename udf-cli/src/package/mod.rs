//! `udfkit package`: a crate's functions as a JAR, a folder for HetuEngine, a wheel or a DuckDB extension.

mod archive;
mod class_file;
mod duckdb;
mod elf;
mod functions;
mod hetu;
mod output;
mod python;
mod shim;

use std::collections::BTreeMap;
use std::path::PathBuf;

use udfkit_core::{Error, Result};
use udfkit_plugin::{Library, jar};

use self::archive::Contents;
use self::output::Output;
use crate::build::{CargoOptions, Crate, Flavour, Target};

/// Builds the crate in this folder for an engine: by default, into a JAR for Hive and Spark.
///
/// The files go to target/udfkit, and the main one's path is printed. The crate's `resources` folder is bundled.
#[derive(clap::Args)]
pub struct Package {
    /// The engine to package for.
    #[arg(long = "for", value_name = "ENGINE", default_value = "hive")]
    engine: Engine,
    /// Puts the crate's version into the names of the JAR, its classes and its functions, so that two releases can share a session.
    #[arg(long)]
    versioned: bool,
    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Engine {
    /// One JAR for Hive and Spark, and scripts that register its functions.
    #[value(alias = "spark")]
    Hive,
    /// A folder for HetuEngine or openLooKeng.
    Hetu,
    /// A wheel for pandas, Polars, pyarrow, DuckDB and PySpark.
    Python,
    /// An extension for DuckDB.
    Duckdb,
}

/// How the crate is built.
#[derive(clap::Args)]
pub struct Build {
    /// Builds for this target with cargo-zigbuild, such as x86_64-unknown-linux-gnu.2.17 for an old glibc. Repeatable.
    #[arg(long = "target", value_name = "TRIPLE[.GLIBC]", value_parser = Target::parse)]
    targets: Vec<Target>,
    #[command(flatten)]
    cargo: CargoOptions,
}

/// A library's bytes for each platform.
type Libraries = BTreeMap<String, Vec<u8>>;

impl Package {
    pub fn run(self) -> Result<()> {
        if self.versioned && matches!(self.engine, Engine::Python | Engine::Duckdb) {
            return Err(
                "--versioned is for a JAR: a wheel and an extension carry their version already"
                    .into(),
            );
        }
        let written = self.build.package_release(self.engine, self.versioned)?;
        crate::console::print(&format!("{}\n", written.display()))
    }
}

impl Build {
    /// Writes the engine's files, and returns the path of the one for this machine.
    pub fn package(&self, engine: Engine) -> Result<PathBuf> {
        self.package_release(engine, false)
    }

    fn package_release(&self, engine: Engine, is_versioned: bool) -> Result<PathBuf> {
        let targets = self.targets_by_platform()?;
        let source = Crate::find(&self.cargo, is_versioned)?;
        let build = |flavour: Flavour| -> Result<Libraries> {
            let library = |(platform, target): (&String, &Option<&Target>)| {
                Ok((platform.clone(), source.build(*target, flavour)?))
            };
            targets.iter().map(library).collect()
        };
        let resources = archive::files_in(&source.resources())?;
        let libraries = match engine {
            Engine::Duckdb => {
                build(Flavour::Duckdb(&duckdb::list_resources(&source, &resources)?))?
            }
            _ => build(Flavour::Jvm)?,
        };
        let library = load(&source, &libraries)?;
        let manifest = library.manifest();
        let contents = Contents { manifest, libraries: &libraries, resources: &resources };

        let mut output = Output::new(source.target_folder().join("udfkit"))?;
        let written = match engine {
            Engine::Hive => functions::write(&mut output, &source.file_stem(), &contents)?,
            Engine::Hetu => hetu::write(&mut output, &source.file_stem(), &library, &contents)?,
            Engine::Duckdb => duckdb::write(&mut output, manifest, &libraries)?,
            Engine::Python => {
                python::write(&mut output, &source, &contents, &build(Flavour::Python)?)?
            }
        };
        output.finish()?;
        for (platform, library) in &libraries {
            let glibc = elf::needed_glibc(library)
                .map(|version| format!(", which needs glibc {version} or newer"));
            eprintln!("Library for {platform}{}", glibc.unwrap_or_default());
        }
        Ok(written)
    }

    /// This machine always gets a library: loading it is how the functions are found.
    fn targets_by_platform(&self) -> Result<BTreeMap<String, Option<&Target>>> {
        let mut targets = BTreeMap::new();
        for target in &self.targets {
            if let Some(Some(other)) = targets.insert(target.platform.clone(), Some(target)) {
                return Err(Error::new(format_args!(
                    "a package holds one library for {}, so give only one of {} and {}",
                    target.platform, other.triple, target.triple
                )));
            }
        }
        targets.entry(jar::this_platform()).or_default();
        Ok(targets)
    }
}

fn load(source: &Crate, libraries: &Libraries) -> Result<Library> {
    let library = Library::load_bytes(&libraries[&jar::this_platform()]).map_err(|error| {
        error.context(format_args!("cannot load the library of {}", source.name()))
    })?;
    if library.manifest().functions.iter().all(is_version_function) {
        return Err(Error::new(format_args!("{} exports no functions", source.name())));
    }
    source.require_udfkit()?;
    Ok(library)
}

/// Whether it is the `<crate>_version` that udfkit adds to a JAR.
fn is_version_function(function: &udfkit_core::FunctionInfo) -> bool {
    function.origin.starts_with("udfkit_jvm::")
}
