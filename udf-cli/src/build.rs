//! Builds the crate's libraries with cargo.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::{DependencyKind, Message, Metadata, MetadataCommand, Package};
use udfkit_core::{Error, Result};

/// A `--target`.
#[derive(Clone)]
pub struct Target {
    pub triple: String,
    /// The name of its library in the JAR.
    pub platform: String,
}

impl Target {
    pub fn parse(triple: &str) -> Result<Self, String> {
        let systems =
            [("-linux-gnu", "linux"), ("-apple-darwin", "macos"), ("-windows-", "windows")];
        match (triple.split_once('-'), systems.iter().find(|(mark, _)| triple.contains(mark))) {
            (Some((processor, _)), Some((_, system))) => {
                Ok(Self { triple: triple.to_owned(), platform: format!("{system}-{processor}") })
            }
            _ => Err("expected a target for GNU/Linux, macOS or Windows, such as aarch64-unknown-linux-gnu.2.17".into()),
        }
    }
}

/// The options that go to cargo.
#[derive(Clone, clap::Args)]
pub struct CargoOptions {
    /// The crate to build, in a workspace.
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// The crate's features to turn on, parted by commas or spaces. Repeatable.
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turns the crate's default features off.
    #[arg(long)]
    no_default_features: bool,
    /// Fails if Cargo.lock would change.
    #[arg(long)]
    locked: bool,
    /// The cargo profile.
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
}

/// The host whose entry a library has.
#[derive(Clone, Copy)]
pub enum Flavour<'a> {
    Jvm,
    /// With the list of the resources that are compiled in.
    Duckdb(&'a Path),
    /// It needs Python's own symbols, so nothing else can load it.
    Python,
}

/// The crate to build.
pub struct Crate {
    workspace: Metadata,
    package: Package,
    options: CargoOptions,
    is_versioned: bool,
}

impl Crate {
    /// The one that `options` name, or else the one in the current folder.
    pub fn find(options: &CargoOptions, is_versioned: bool) -> Result<Self> {
        let workspace = MetadataCommand::new().no_deps().exec()?;
        let package = match (&options.package, &workspace.workspace_default_packages()[..]) {
            (Some(name), _) => (workspace.packages.iter().find(|package| package.name == *name))
                .ok_or_else(|| format!("this workspace has no crate `{name}`"))?,
            (None, &[only]) => only,
            _ => return Err("this folder is a workspace: choose one of its crates with -p".into()),
        };
        if !package.targets.iter().any(|target| target.is_cdylib()) {
            return Err(Error::new(format_args!(
                "{} builds no library that an engine can load: put `crate-type = [\"cdylib\", \"lib\"]` under [lib] in {}",
                package.name, package.manifest_path
            )));
        }
        Ok(Self { package: package.clone(), workspace, options: options.clone(), is_versioned })
    }

    /// What the names of its JAR and its scripts start with.
    pub fn file_stem(&self) -> String {
        let Package { name, version, .. } = &self.package;
        if self.is_versioned { format!("{name}-{version}") } else { name.to_string() }
    }

    /// The version as part of a name: `v1_2_0`.
    fn release(&self) -> String {
        format!("v{}", self.package.version).replace(['.', '-', '+'], "_").to_lowercase()
    }

    pub fn description(&self) -> &str {
        self.package.description.as_deref().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        &self.package.name
    }

    /// The folder of the files that `call.shared` finds, which need not exist.
    pub fn resources(&self) -> PathBuf {
        self.package.manifest_path.with_file_name("resources").into()
    }

    pub fn target_folder(&self) -> &Path {
        self.workspace.target_directory.as_std_path()
    }

    /// The name under which the crate depends on udfkit.
    fn udfkit_name(&self) -> Option<&str> {
        let udfkit = self.package.dependencies.iter().find(|dependency| {
            dependency.name == "udfkit" && dependency.kind == DependencyKind::Normal
        })?;
        Some(udfkit.rename.as_ref().unwrap_or(&udfkit.name))
    }

    /// Cargo turns on the features of direct dependencies only, and each host's entry is one.
    pub fn require_udfkit(&self) -> Result<()> {
        self.udfkit_name().map(drop).ok_or_else(|| {
            Error::new(format_args!(
                "{} must depend on udfkit itself: add it under [dependencies] in {}",
                self.package.name, self.package.manifest_path
            ))
        })
    }

    /// Returns the library's bytes. Cargo's progress and messages go to the terminal.
    pub fn build(&self, target: Option<&Target>, flavour: Flavour) -> Result<Vec<u8>> {
        let missing = match target {
            None => "cannot run cargo",
            Some(_) => {
                "--target needs cargo-zigbuild (`pip install cargo-zigbuild`), which cannot be run"
            }
        };
        let mut command = self.command(target, flavour);
        let output = command
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| Error::new(error).context(missing))?;
        if !output.status.success() {
            return Err(Error::new(format_args!("cargo could not build {}", self.name())));
        }
        let files = Message::parse_stream(&*output.stdout).flat_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact))
                if artifact.package_id == self.package.id && artifact.target.is_cdylib() =>
            {
                artifact.filenames
            }
            _ => Vec::new(),
        });
        let mut libraries =
            files.filter(|file| matches!(file.extension(), Some("so" | "dylib" | "dll")));
        let library = libraries
            .next()
            .ok_or_else(|| format!("cargo built no shared library for {}", self.name()))?;
        fs::read(&library).map_err(|error| Error::new(error).context(library))
    }

    fn command(&self, target: Option<&Target>, flavour: Flavour) -> Command {
        let CargoOptions { features, no_default_features, locked, profile, .. } = &self.options;
        let cargo = || env::var_os("CARGO").unwrap_or("cargo".into());
        let mut command = Command::new(target.map_or_else(cargo, |_| "cargo-zigbuild".into()));
        // On macOS, the linker must be told that Python supplies its own symbols.
        let is_for_macos =
            target.map_or(cfg!(target_os = "macos"), |target| target.platform.starts_with("macos"));
        let has_open_symbols = is_for_macos && matches!(flavour, Flavour::Python);
        command.arg(if has_open_symbols {
            "rustc"
        } else {
            target.map_or("build", |_| "zigbuild")
        });
        command.args(target.iter().flat_map(|target| ["--target", &target.triple]));
        command.args(["--lib", "--profile", profile, "--message-format=json-render-diagnostics"]);
        command.arg("--manifest-path").arg(&self.package.manifest_path);
        command.args(features.iter().map(|features| format!("--features={features}")));
        command
            .args(no_default_features.then_some("--no-default-features"))
            .args(locked.then_some("--locked"));
        command.env_remove("UDFKIT_RELEASE").env_remove("UDFKIT_RESOURCE_LIST");
        command.envs(self.is_versioned.then(|| ("UDFKIT_RELEASE", self.release())));
        let entry = match flavour {
            Flavour::Jvm => "jvm",
            Flavour::Duckdb(resources) => {
                command.env("UDFKIT_RESOURCE_LIST", resources);
                "duckdb"
            }
            Flavour::Python => {
                // The library uses Python's stable interface, whichever Python this machine has.
                command.env("PYO3_NO_PYTHON", "1");
                "python"
            }
        };
        command.args(self.udfkit_name().map(|udfkit| format!("--features={udfkit}/{entry}")));
        if has_open_symbols {
            command.args(["--", "-Clink-arg=-undefined", "-Clink-arg=dynamic_lookup"]);
        }
        command
    }
}
