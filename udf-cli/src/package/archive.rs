//! Writes the JAR, in the layout that [`udfkit_jvm::jar`] describes. The same inputs give the same bytes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use udfkit_core::{Error, Result};
use udfkit_jvm::jar;
use udfkit_plugin::Manifest;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{class_file, functions};

pub fn write(
    path: &Path,
    manifest: &Manifest,
    libraries: &BTreeMap<String, Vec<u8>>,
    resources: &Path,
) -> Result<()> {
    // A JVM may have the old JAR open, and a failure must not leave half a new one.
    let unfinished = path.with_extension("jar.part");
    let mut archive = Archive(ZipWriter::new(BufWriter::new(File::create(&unfinished)?)));
    let package = jar::package(&manifest.name);
    archive.add(
        jar::MANIFEST,
        format!("Manifest-Version: 1.0\r\n{}: {}\r\n\r\n", jar::LAYOUT_KEY, jar::LAYOUT).as_bytes(),
    )?;
    archive.add_shim(&package)?;
    for function in &manifest.functions {
        let (name, class) = functions::class(function, &package)?;
        archive.add(&format!("{name}.class"), &class)?;
    }
    for (platform, library) in libraries {
        archive.add(&format!("{package}/native/{platform}"), library)?;
    }
    archive.add_list(&format!("{package}/native.list"), libraries.keys())?;
    let resources = files_in(resources)?;
    for (name, file) in &resources {
        archive
            .add_file(&format!("{package}/resources/{name}"), file)
            .map_err(|error| error.context(file.display()))?;
    }
    archive.add_list(&format!("{package}/resources.list"), resources.keys())?;
    archive.0.finish()?.flush()?;
    Ok(fs::rename(unfinished, path)?)
}

/// The files under a folder that may be absent, by their relative names with slashes.
fn files_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    if !folder.exists() {
        return Ok(files);
    }
    for entry in WalkDir::new(folder).min_depth(1).follow_links(true) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder)?.to_str();
            let name = name.ok_or_else(|| {
                Error::new(format_args!("the name of {} is not UTF-8", entry.path().display()))
            })?;
            files.insert(name.replace(std::path::MAIN_SEPARATOR, "/"), entry.into_path());
        }
    }
    Ok(files)
}

struct Archive(ZipWriter<BufWriter<File>>);

impl Archive {
    fn start(&mut self, name: &str, bytes: u64) -> Result<()> {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        Ok(self.0.start_file(name, options.large_file(bytes > i32::MAX as u64))?)
    }

    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.start(name, bytes.len() as u64)?;
        Ok(self.0.write_all(bytes)?)
    }

    fn add_file(&mut self, name: &str, path: &Path) -> Result<()> {
        let mut file = File::open(path)?;
        self.start(name, file.metadata()?.len())?;
        io::copy(&mut file, &mut self.0)?;
        Ok(())
    }

    fn add_list<'a>(&mut self, name: &str, items: impl Iterator<Item = &'a String>) -> Result<()> {
        self.add(name, items.flat_map(|item| [item, "\0"]).collect::<String>().as_bytes())
    }

    fn add_shim(&mut self, package: &str) -> Result<()> {
        let (from, to) = (format!("{}/", jar::SHIM_PACKAGE), format!("{package}/"));
        let mut shim = ZipArchive::new(Cursor::new(jar::SHIM))?;
        for index in 0..shim.len() {
            let mut entry = shim.by_index(index)?;
            let name = entry.name()?.replace(&from, &to);
            if name.ends_with(".class") {
                let mut class = Vec::new();
                entry.read_to_end(&mut class)?;
                self.add(&name, &class_file::relocate(&class, &from, &to)?)?;
            }
        }
        Ok(())
    }
}
