//! Writes the JAR, in the layout that [`udfkit_plugin::jar`] describes. The same inputs give the same bytes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use udfkit_core::{Error, Result};
use udfkit_plugin::{Manifest, jar};
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Libraries;
use super::shim::{self, Engines};

/// The resource that the function `<crate>_version` gives.
const VERSION_FILE: &str = "udfkit.version";

/// Files by their relative names, with slashes.
pub type Files = BTreeMap<String, PathBuf>;

/// What a crate's JAR holds for any engine.
pub struct Contents<'a> {
    pub manifest: &'a Manifest,
    pub libraries: &'a Libraries,
    pub resources: &'a Files,
}

impl Contents<'_> {
    /// Writes a JAR with the shim for `engines`, and the functions' `classes` by their files' names.
    pub fn write(
        &self,
        out: impl Write + Seek,
        engines: Engines,
        classes: &[(String, Vec<u8>)],
    ) -> Result<()> {
        let (Manifest { name, version, .. }, mut archive) = (self.manifest, Archive::new(out));
        let (package, build) = (jar::package(name), build_id(self.libraries, self.resources)?);
        let attributes = [
            ("Manifest-Version", "1.0"),
            (jar::LAYOUT_KEY, &jar::LAYOUT.to_string()),
            ("Implementation-Title", name),
            ("Implementation-Version", version),
            ("Udfkit-Build", &build),
        ];
        let manifest: String =
            attributes.iter().map(|(key, value)| manifest_line(key, value)).collect();
        archive.add(jar::MANIFEST, (manifest + "\r\n").as_bytes())?;
        archive.add(&format!("{package}/build"), build.as_bytes())?;
        for (name, bytes) in shim::entries(&package, &build, engines)?.iter().chain(classes) {
            archive.add(name, bytes)?;
        }
        for (platform, library) in self.libraries {
            archive.add(&format!("{package}/native/{platform}"), library)?;
        }
        archive.add_list(&format!("{package}/native.list"), self.libraries.keys())?;
        for (name, file) in self.resources {
            let name = format!("{package}/resources/{name}");
            archive.add_file(&name, file).map_err(|error| error.context(file.display()))?;
        }
        let separator = if version.contains('+') { '.' } else { '+' };
        archive.add(
            &format!("{package}/resources/{VERSION_FILE}"),
            format!("{version}{separator}{build}").as_bytes(),
        )?;
        let names = self.resources.keys().map(String::as_str).chain([VERSION_FILE]);
        archive.add_list(&format!("{package}/resources.list"), names)?;
        archive.finish()
    }
}

/// Java reads at most 72 bytes of a line, and goes on in the next if that starts with a space.
fn manifest_line(key: &str, value: &str) -> String {
    let (mut text, mut width) = (String::new(), 0);
    for character in format!("{key}: {value}").chars() {
        if width + character.len_utf8() > 70 {
            text += "\r\n ";
            width = 1;
        }
        text.push(character);
        width += character.len_utf8();
    }
    text + "\r\n"
}

/// A hash of all that the JAR is made from, by which the shim tells two versions apart.
fn build_id(libraries: &Libraries, resources: &Files) -> Result<String> {
    let mut hasher = Sha256::new_with_prefix(shim::SHIM);
    libraries.values().for_each(|library| hasher.update(library));
    for (name, path) in resources {
        let contents =
            hash_file(path).map_err(|error| Error::new(error).context(path.display()))?;
        hasher.update([name.as_bytes(), &contents.finalize()].concat());
    }
    Ok(hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}

fn hash_file(path: &Path) -> io::Result<Sha256> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path)?), Sha256::new());
    while !file.fill_buf()?.is_empty() {
        hasher.update(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(hasher)
}

/// The files under a folder that may be absent.
pub fn files_in(folder: &Path) -> Result<Files> {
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

/// A ZIP file without dates, so that the same contents give the same bytes.
pub struct Archive<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Archive<W> {
    pub fn new(out: W) -> Self {
        Self(ZipWriter::new(out))
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.0.finish()?.flush()?)
    }

    fn start(&mut self, name: &str, bytes: u64) -> Result<()> {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        Ok(self.0.start_file(name, options.large_file(bytes > i32::MAX as u64))?)
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.start(name, bytes.len() as u64)?;
        Ok(self.0.write_all(bytes)?)
    }

    fn add_file(&mut self, name: &str, path: &Path) -> Result<()> {
        let mut file = File::open(path)?;
        self.start(name, file.metadata()?.len())?;
        io::copy(&mut file, &mut self.0)?;
        Ok(())
    }

    fn add_list(&mut self, name: &str, items: impl Iterator<Item: AsRef<str>>) -> Result<()> {
        self.add(
            name,
            items.map(|item| format!("{}\0", item.as_ref())).collect::<String>().as_bytes(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_id_follows_the_library_and_the_resources() {
        let folder = tempfile::tempdir().unwrap();
        let id = |library: &str, resource: &str| {
            std::fs::write(folder.path().join("words"), resource).unwrap();
            let libraries = [("linux-x86_64".to_owned(), library.into())].into();
            build_id(&libraries, &files_in(folder.path()).unwrap()).unwrap()
        };
        assert_eq!(id("a", "b"), id("a", "b"));
        assert_ne!(id("a", "b"), id("c", "b"));
        assert_ne!(id("a", "b"), id("a", "c"));
    }
}
