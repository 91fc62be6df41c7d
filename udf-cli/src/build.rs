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

/// The crate in the current folder.
pub struct Crate {
    workspace: Metadata,
    package: Package,
}

impl Crate {
    pub fn here() -> Result<Self> {
        let workspace = MetadataCommand::new().no_deps().exec()?;
        let [package] = workspace.workspace_default_packages()[..] else {
            return Err(
                "this folder is a workspace: run the command in the folder of one crate".into()
            );
        };
        if !package.targets.iter().any(|target| target.is_cdylib()) {
            return Err(Error::new(format_args!(
                "{} builds no library that a JVM can load: put `crate-type = [\"cdylib\", \"lib\"]` under [lib] in {}",
                package.name, package.manifest_path
            )));
        }
        Ok(Self { package: package.clone(), workspace })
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

    /// Cargo turns on the features of direct dependencies only, and the JNI entry is one.
    pub fn require_udfkit(&self) -> Result<()> {
        self.udfkit_name().map(drop).ok_or_else(|| {
            Error::new(format_args!(
                "{} must depend on udfkit itself: add it under [dependencies] in {}",
                self.package.name, self.package.manifest_path
            ))
        })
    }

    /// Returns the library's bytes. Cargo's progress and messages go to the terminal.
    pub fn build(&self, target: Option<&Target>, profile: &str) -> Result<Vec<u8>> {
        let (mut command, missing) = match target {
            None => {
                (Command::new(env::var_os("CARGO").unwrap_or("cargo".into())), "cannot run cargo")
            }
            Some(_) => (
                Command::new("cargo-zigbuild"),
                "--target needs cargo-zigbuild (`pip install cargo-zigbuild`), which cannot be run",
            ),
        };
        command.args(
            target.map_or(vec!["build"], |target| vec!["zigbuild", "--target", &target.triple]),
        );
        command.args(["--lib", "--profile", profile, "--message-format=json-render-diagnostics"]);
        command.args(self.udfkit_name().map(|udfkit| format!("--features={udfkit}/jvm")));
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
}
