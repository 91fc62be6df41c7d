//! A folder of functions, laid out as HetuEngine deploys one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use udfkit_core::Result;
use udfkit_plugin::Library;

use super::Session;
use crate::paths::cannot_read;

impl Session {
    /// Registers the functions that `udf.properties` lists as lines of `name class`. Their libraries
    /// are in `data/externalFunctions`, and their files in `data`.
    ///
    /// A file that does not load, a malformed line and a missing class are logged and skipped. A name
    /// that another function has is an error.
    pub fn load_function_folder(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        let (properties, data) =
            (folder.as_ref().join("udf.properties"), folder.as_ref().join("data"));
        let bytes = fs::read(&properties).map_err(|cause| cannot_read(&properties, cause))?;
        self.add_libraries(&data.join("externalFunctions"))?;
        self.add_file(data)?;
        // The decoder follows a byte order mark.
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            self.register_line(line, &format!("{}, line {number}", properties.display()))?;
        }
        Ok(())
    }

    fn add_libraries(&mut self, folder: &Path) -> Result<()> {
        let entries = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|cause| cannot_read(folder, cause))?;
        paths.sort();
        let mut owners = BTreeMap::new();
        for path in paths {
            let Ok(library) =
                Library::load(&path).inspect_err(|error| log::warn!("{error}; it is skipped"))
            else {
                continue;
            };
            // Two libraries with one class are an error, unless one is only a link to the other.
            for function in library.functions() {
                let class = function.info().class.clone().unwrap_or_default();
                let (owner, first) =
                    owners.entry(class.clone()).or_insert((path.clone(), function.clone()));
                if !Arc::ptr_eq(first, function) {
                    let (owner, path) = (owner.display(), path.display());
                    bail!(InvalidQuery, "the class {class} is in both {owner} and {path}");
                }
            }
            self.add_library(&path, library)?;
        }
        Ok(())
    }

    fn register_line(&mut self, line: &str, place: &str) -> Result<()> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let entry = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => return Ok(()),
            [comment, ..] if comment.starts_with('#') => return Ok(()),
            [name, class] if is_name(name) => {
                self.class(class).map(|function| (name.to_lowercase(), function))
            }
            _ => Err("expected a function's name, a space and its class".into()),
        };
        match entry {
            Err(error) => log::warn!("{place}: {error}; the line is skipped"),
            Ok((name, function)) => match self.registry.find(&name) {
                Some(existing) if Arc::ptr_eq(existing, &function) => {}
                Some(_) => bail!(InvalidQuery, "{place}: there is a function `{name}` already"),
                None => self.define(&name, function),
            },
        }
        Ok(())
    }
}
