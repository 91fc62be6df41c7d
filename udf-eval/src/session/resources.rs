//! A session's libraries, files and temporary functions.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use udfkit_core::{Error, Function, Registry, Result, nearest};
use udfkit_plugin::Library;

use super::Session;
use crate::paths::local;
use crate::settings::setting_flag;
use crate::sql::ast::{Resource, ResourceStatement};
use crate::{Rows, help};

#[derive(Default)]
pub(super) struct Resources {
    may_load: bool,
    /// The loaded libraries, newest last. Of two with one class, the newer is used.
    libraries: Vec<(PathBuf, Library)>,
    /// Each temporary function's name, with the function that it hides.
    hidden: BTreeMap<String, Option<Arc<dyn Function>>>,
}

impl Session {
    /// Lets SQL load libraries, by ADD JAR and USING JAR. Whoever writes the SQL can then run any
    /// native code that is on this machine.
    pub fn allow_libraries(&mut self) {
        self.resources.may_load = true;
    }

    /// Loads a plugin, and registers each of its functions under its own names, as a temporary
    /// function. They shadow built-ins, and replace those of an earlier load of the same path. A name
    /// that another user's function has is an error.
    pub fn load_library(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, library) = (path.as_ref(), Library::load(&path)?);
        let absolute = path::absolute(path)?;
        let earlier = self.resources.libraries.iter().find(|(other, _)| *other == absolute);
        let earlier = earlier.iter().flat_map(|(_, earlier)| earlier.functions());
        let own: Vec<_> = earlier.chain(library.functions()).collect();
        let is_foreign = |other: &&Arc<dyn Function>| {
            !other.info().builtin && !own.iter().any(|own| Arc::ptr_eq(own, other))
        };
        let functions = || library.functions().iter();
        let named = || functions().flat_map(|f| f.info().names().map(move |name| (name, f)));
        for (name, function) in named() {
            if let Some(other) = self.registry.find(name).filter(is_foreign) {
                let (first, second) = (&other.info().origin, &function.info().origin);
                let path = path.display();
                bail!(
                    InvalidQuery,
                    "two functions are named `{name}`: {first}, and {second} in {path}"
                );
            }
        }
        named().for_each(|(name, function)| self.define(name, function.clone()));
        self.add_library(path, library)
    }

    /// Offers a file, or a folder's files, to [`Call::shared`](udfkit_core::Call::shared), as ADD FILE
    /// does. Of two with one name, the later is found.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let found = path.metadata().and_then(|_| path::absolute(path));
        let path = found.map_err(|error| {
            Error::new(error).context(format_args!("cannot add {}", path.display()))
        })?;
        self.context.files.retain(|other| *other != path);
        self.context.files.push(path);
        Ok(())
    }

    pub(super) fn run_resource_statement(&mut self, statement: ResourceStatement) -> Result<Rows> {
        match statement {
            ResourceStatement::Add(resource, paths) => {
                split(&paths)?.into_iter().try_for_each(|path| self.add(resource, path))?
            }
            ResourceStatement::Delete(resource, paths) => self.delete(resource, &paths)?,
            ResourceStatement::List(resource) => {
                let paths: Vec<_> = match resource {
                    Resource::Jar => {
                        self.resources.libraries.iter().map(|(path, _)| path).collect()
                    }
                    Resource::File => self.context.files.iter().collect(),
                };
                let paths = paths.into_iter().map(|path| path.display().to_string());
                return help::lines("resource", paths);
            }
            ResourceStatement::CreateFunction { name, class, using } => {
                using.iter().try_for_each(|(resource, path)| self.add(*resource, path))?;
                self.define(&name, self.class(&class)?);
            }
            ResourceStatement::DropFunction { name, if_exists } => {
                self.drop_function(&name, if_exists)?
            }
        }
        Ok(Rows::none())
    }

    fn add(&mut self, resource: Resource, uri: &str) -> Result<()> {
        let path = Path::new(local(uri)?);
        match resource {
            Resource::File => self.add_file(path),
            Resource::Jar if self.resources.may_load => {
                self.add_library(path, Library::load(path)?)
            }
            Resource::Jar => bail!(
                InvalidQuery,
                "this session may not load libraries: its program must call `Session::allow_libraries`"
            ),
        }
    }

    pub(super) fn add_library(&mut self, path: &Path, library: Library) -> Result<()> {
        let path = path::absolute(path)?;
        self.resources.libraries.retain(|(other, _)| *other != path);
        self.resources.libraries.push((path, library));
        Ok(())
    }

    /// DELETE JAR or FILE. As in Hive, no path means all, and functions already created stay.
    fn delete(&mut self, resource: Resource, paths: &str) -> Result<()> {
        let paths = split(paths)?.into_iter().map(|path| Ok(path::absolute(local(path)?)?));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let stays = |path: &PathBuf| !paths.is_empty() && !paths.contains(path);
        match resource {
            Resource::Jar => self.resources.libraries.retain(|(path, _)| stays(path)),
            Resource::File => self.context.files.retain(stays),
        }
        Ok(())
    }

    /// The function of a class, from a library or else linked into the program.
    pub(super) fn class(&self, class: &str) -> Result<Arc<dyn Function>> {
        let loaded =
            self.resources.libraries.iter().rev().flat_map(|(_, library)| library.functions());
        let linked = Registry::linked_functions()?;
        let classes = loaded
            .chain(&linked)
            .filter_map(|function| Some((function.info().class.as_deref()?, function)));
        if let Some((_, function)) = classes.clone().find(|(known, _)| *known == class) {
            return Ok(Arc::clone(function));
        }
        let advice = match nearest(class, classes.map(|(known, _)| known)) {
            Some(nearest) => format!("Did you mean {nearest}?"),
            None => "ADD JAR loads a library, and `udfkit docs` lists its classes".to_owned(),
        };
        bail!(UnknownFunction, "Class {class} not found. {advice}")
    }

    pub(super) fn define(&mut self, name: &str, function: Arc<dyn Function>) {
        let hidden = self.registry.insert_as(name, function);
        self.resources.hidden.entry(name.to_owned()).or_insert(hidden);
    }

    fn drop_function(&mut self, name: &str, if_exists: bool) -> Result<()> {
        let is_strict = !setting_flag(&self.context, "hive.exec.drop.ignorenonexistent", true)?;
        match self.resources.hidden.remove(name) {
            Some(Some(hidden)) => drop(self.registry.insert_as(name, hidden)),
            Some(None) => drop(self.registry.remove(name)),
            None if self.registry.find(name).is_some_and(|function| function.info().builtin) => {
                bail!(InvalidQuery, "`{name}` is a built-in function, and cannot be dropped")
            }
            None if is_strict && !if_exists => {
                bail!(UnknownFunction, "there is no temporary function `{name}`")
            }
            None => {}
        }
        Ok(())
    }
}

/// Splits the paths of ADD or DELETE. A path with spaces needs quotes, unless it stands alone.
fn split(mut text: &str) -> Result<Vec<&str>> {
    if Path::new(text).exists() {
        return Ok(vec![text]);
    }
    let mut paths = Vec::new();
    while let Some(first) = text.chars().next() {
        let (path, rest) = match first {
            '\'' | '"' => {
                text[1..].split_once(first).ok_or("syntax error: a path's quote is not closed")?
            }
            _ => text.split_once(char::is_whitespace).unwrap_or((text, "")),
        };
        paths.push(path);
        text = rest.trim_start();
    }
    Ok(paths)
}
