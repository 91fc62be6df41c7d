//! Files that appear together, and only once all are whole. An engine may have the old ones open.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use udfkit_core::{Error, Result};

pub struct Output {
    folder: PathBuf,
    /// In `folder`, so that a file moves into place by one rename. Dropping it removes the unfinished files.
    staging: TempDir,
    /// Where each file goes. Until then it is in `staging`, under its number here.
    paths: Vec<PathBuf>,
}

impl Output {
    pub fn new(folder: PathBuf) -> Result<Self> {
        let staging = fs::create_dir_all(&folder)
            .and_then(|()| tempfile::Builder::new().prefix(".unfinished-").tempdir_in(&folder))
            .map_err(|error| cannot_write(error, &folder))?;
        Ok(Self { folder, staging, paths: Vec::new() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Writes the file `name` of the folder, and returns the path that it will have.
    pub fn add(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
    ) -> Result<PathBuf> {
        let path = self.folder.join(name);
        let stage = || {
            if path.is_dir() {
                return Err("it is a folder".into());
            }
            let mut file = BufWriter::new(File::create(self.staged(self.paths.len()))?);
            write(&mut file)?;
            Ok(file.flush()?)
        };
        stage().map_err(|error: Error| cannot_write(error, &path))?;
        self.paths.push(path.clone());
        Ok(path)
    }

    pub fn add_bytes(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        self.add(name, |file| Ok(file.write_all(bytes.as_ref())?))
    }

    pub fn finish(self) -> Result<()> {
        for path in &self.paths {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .map_err(|error| cannot_write(error, path))?;
        }
        let mut paths = self.paths.iter().enumerate();
        paths.try_for_each(|(number, path)| {
            fs::rename(self.staged(number), path).map_err(|error| cannot_write(error, path))
        })
    }

    fn staged(&self, number: usize) -> PathBuf {
        self.staging.path().join(number.to_string())
    }
}

fn cannot_write(error: impl Into<Error>, path: &Path) -> Error {
    error.into().context(format_args!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_old_files_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a"), "old").unwrap();
        let mut output = Output::new(folder.path().into()).unwrap();
        output.add_bytes("a", "new").unwrap();
        let error = output.add("b", |_| Err("no space".into())).unwrap_err();
        assert!(error.to_string().ends_with("b: no space"), "{error}");
        drop(output);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(folder.path().join("a")).unwrap(), "old");
    }
}
