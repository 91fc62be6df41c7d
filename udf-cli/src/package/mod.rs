//! `udfkit package`: a crate's functions as one JAR for Hive and Spark, or as a folder for HetuEngine.

mod archive;
mod class_file;
mod functions;
mod glibc;
mod hetu;
mod shim;

use std::collections::BTreeMap;
use std::fs;

use udfkit_core::{Error, Result};
use udfkit_plugin::{Library, jar};

use self::archive::Contents;
use self::shim::Engines;
use crate::build::{Crate, Target};

/// Builds the crate in this folder into a JAR for Hive and Spark, and a script that registers its functions.
///
/// Both go to target/udfkit, and the JAR's path is printed. The crate's `resources` folder is bundled.
#[derive(clap::Args)]
pub struct Package {
    /// The engines to package for.
    #[arg(long = "for", value_name = "ENGINE", default_value = "hive")]
    engines: Engines,
    /// Builds for this target with cargo-zigbuild, such as x86_64-unknown-linux-gnu.2.17 for an old glibc. Repeatable.
    #[arg(long = "target", value_name = "TRIPLE[.GLIBC]", value_parser = Target::parse)]
    targets: Vec<Target>,
    /// The cargo profile.
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
}

impl Package {
    pub fn run(self) -> Result<()> {
        let targets = self.targets_by_platform()?;
        let source = Crate::here()?;
        let mut libraries = BTreeMap::new();
        for (platform, target) in targets {
            libraries.insert(platform, source.build(target, &self.profile)?);
        }
        let library = Library::load_bytes(&libraries[&jar::this_platform()]).map_err(|error| {
            error.context(format_args!("cannot load the library of {}", source.name()))
        })?;
        let manifest = library.manifest();
        if manifest.functions.is_empty() {
            return Err(Error::new(format_args!("{} exports no functions", source.name())));
        }
        source.require_udfkit()?;

        let folder = source.target_folder().join("udfkit");
        fs::create_dir_all(&folder).map_err(|error| Error::new(error).context(folder.display()))?;
        let resources = &source.resources();
        let contents = Contents { crate_name: &manifest.name, libraries: &libraries, resources };
        let written = match self.engines {
            Engines::HiveAndSpark => functions::write(&folder, source.name(), manifest, &contents)?,
            Engines::Hetu => hetu::write(&folder, source.name(), &library, &contents)?,
        };
        for (platform, library) in &libraries {
            let glibc = glibc::needed_glibc(library)
                .map(|version| format!(", which needs glibc {version} or newer"));
            eprintln!("Library for {platform}{}", glibc.unwrap_or_default());
        }
        println!("{}", written.display());
        Ok(())
    }

    /// This machine always gets a library: loading it is how the functions are found.
    fn targets_by_platform(&self) -> Result<BTreeMap<String, Option<&Target>>> {
        let mut targets = BTreeMap::new();
        for target in &self.targets {
            if let Some(Some(other)) = targets.insert(target.platform.clone(), Some(target)) {
                return Err(Error::new(format_args!(
                    "a JAR holds one library for {}, so give only one of {} and {}",
                    target.platform, other.triple, target.triple
                )));
            }
        }
        targets.entry(jar::this_platform()).or_default();
        Ok(targets)
    }
}
