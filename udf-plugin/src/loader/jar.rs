//! Loads the JAR that `udfkit package` writes for Hive and Spark.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use tempfile::TempDir;
use udfkit_core::{Argument, Bound, Context, Error, Function, FunctionInfo, Result};
use zip::ZipArchive;

use crate::{Library, jar};

type Jar<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn is_jar(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

pub(super) fn load(bytes: &[u8]) -> Result<Library> {
    let mut archive = Jar::new(Cursor::new(bytes)).map_err(damaged)?;
    check_layout(&mut archive)?;
    let names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
    let package = names
        .iter()
        .find_map(|name| name.strip_suffix("/native.list"))
        .ok_or_else(|| damaged("no library"))?;
    let platform = jar::this_platform();
    let Some(native) = read(&mut archive, &format!("{package}/native/{platform}"))? else {
        let built: Vec<_> = names
            .iter()
            .filter_map(|name| name.strip_prefix(package)?.strip_prefix("/native/"))
            .collect();
        return Err(Error::new(format_args!(
            "this host is {platform}, and the JAR was built for {}: run `udfkit package` here, or with --target for this host",
            built.join(", ")
        )));
    };
    let mut library = Library::load_bytes(&native)?;
    let folder = Arc::new(unpack(&mut archive, &format!("{package}/resources/"))?);
    for function in &mut library.functions {
        *function =
            Arc::new(WithResources { function: Arc::clone(function), folder: Arc::clone(&folder) });
    }
    Ok(library)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the JAR is truncated or damaged ({cause})"))
}

fn read(archive: &mut Jar<'_>, name: &str) -> Result<Option<Vec<u8>>> {
    let Some(index) = archive.index_for_name(name) else { return Ok(None) };
    let mut bytes = Vec::new();
    archive.by_index(index).map_err(damaged)?.read_to_end(&mut bytes).map_err(damaged)?;
    Ok(Some(bytes))
}

fn check_layout(archive: &mut Jar<'_>) -> Result<()> {
    let manifest = read(archive, jar::MANIFEST)?.unwrap_or_default();
    let manifest = String::from_utf8_lossy(&manifest);
    match manifest.lines().find_map(|line| line.strip_prefix(jar::LAYOUT_KEY)?.strip_prefix(": ")) {
        Some(layout) if layout.parse() == Ok(jar::LAYOUT) => Ok(()),
        Some(layout) => Err(Error::new(format_args!(
            "the JAR has layout version {layout}, and this host reads version {}: package it with this udfkit",
            jar::LAYOUT
        ))),
        None => Err("`udfkit package` did not write this JAR, and functions in Java run only in Hive and Spark".into()),
    }
}

fn unpack(archive: &mut Jar<'_>, prefix: &str) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("udfkit-").tempdir()?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.enclosed_name().filter(|_| entry.is_file());
        // An enclosed name may still hold `..`, which could leave the prefix.
        let name = name.filter(|name| name.iter().all(|part| part != ".."));
        if let Some(path) =
            name.and_then(|name| Some(folder.path().join(name.strip_prefix(prefix).ok()?)))
        {
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            io::copy(&mut entry, &mut File::create(path)?)?;
        }
    }
    Ok(folder)
}

/// A function that finds its JAR's resources, unless the session has added a file of the name.
struct WithResources {
    function: Arc<dyn Function>,
    folder: Arc<TempDir>,
}

impl Function for WithResources {
    fn info(&self) -> &FunctionInfo {
        self.function.info()
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let mut context = context.clone();
        context.files.insert(0, self.folder.path().to_owned());
        self.function.bind(arguments, &context)
    }
}
