//! Writes the JAR, in the layout that [`udfkit_plugin::jar`] describes. The same inputs give the same bytes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use udfkit_core::{Error, Result};
use udfkit_plugin::jar;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::shim::{self, Engines};

/// What a crate's JAR holds for any engine.
pub struct Contents<'a> {
    /// As Rust spells it.
    pub crate_name: &'a str,
    /// By platform.
    pub libraries: &'a BTreeMap<String, Vec<u8>>,
    pub resources: &'a Path,
}

impl Contents<'_> {
    /// Writes a JAR with the shim for `engines`, and the functions' `classes` by their files' names.
    pub fn write(
        &self,
        path: &Path,
        engines: Engines,
        classes: &[(String, Vec<u8>)],
    ) -> Result<()> {
        // A JVM may have the old JAR open, and a failure must not leave half a new one.
        let unfinished = path.with_extension("jar.part");
        let mut archive = Archive(ZipWriter::new(BufWriter::new(File::create(&unfinished)?)));
        let package = jar::package(self.crate_name);
        let manifest =
            format!("Manifest-Version: 1.0\r\n{}: {}\r\n\r\n", jar::LAYOUT_KEY, jar::LAYOUT);
        archive.add(jar::MANIFEST, manifest.as_bytes())?;
        let resources = files_in(self.resources)?;
        let build = build_id(self.libraries, &resources)?;
        archive.add(&format!("{package}/build"), build.as_bytes())?;
        for (name, bytes) in shim::entries(&package, &build, engines)?.iter().chain(classes) {
            archive.add(name, bytes)?;
        }
        for (platform, library) in self.libraries {
            archive.add(&format!("{package}/native/{platform}"), library)?;
        }
        archive.add_list(&format!("{package}/native.list"), self.libraries.keys())?;
        for (name, file) in &resources {
            let name = format!("{package}/resources/{name}");
            archive.add_file(&name, file).map_err(|error| error.context(file.display()))?;
        }
        archive.add_list(&format!("{package}/resources.list"), resources.keys())?;
        archive.0.finish()?.flush()?;
        Ok(fs::rename(unfinished, path)?)
    }
}

/// A hash of all that the JAR is made from, by which the shim tells two versions apart.
fn build_id(
    libraries: &BTreeMap<String, Vec<u8>>,
    resources: &BTreeMap<String, PathBuf>,
) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    (shim::SHIM, libraries).hash(&mut hasher);
    for (name, path) in resources {
        name.hash(&mut hasher);
        hash_file(path, &mut hasher).map_err(|error| Error::new(error).context(path.display()))?;
    }
    Ok(format!("{:016x}", hasher.finish()))
}

fn hash_file(path: &Path, hasher: &mut impl Hasher) -> io::Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    while !file.fill_buf()?.is_empty() {
        hasher.write(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(())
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_id_follows_the_library_and_the_resources() {
        let folder = tempfile::tempdir().unwrap();
        let id = |library: &str, resource: &str| {
            fs::write(folder.path().join("words"), resource).unwrap();
            let libraries = [("linux-x86_64".to_owned(), library.into())].into();
            build_id(&libraries, &files_in(folder.path()).unwrap()).unwrap()
        };
        assert_eq!(id("a", "b"), id("a", "b"));
        assert_ne!(id("a", "b"), id("c", "b"));
        assert_ne!(id("a", "b"), id("a", "c"));
    }
}
