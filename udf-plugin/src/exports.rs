//! Chooses and names the functions that a plugin exports.

use std::collections::BTreeMap;
use std::sync::Arc;

use udfkit_core::{Argument, Bound, Context, Error, Function, FunctionInfo, Registry, Result};

use crate::{Library, Manifest};

/// What `export_plugin!` was told, and by which crate.
#[derive(Clone, Copy, Debug)]
pub struct Exports {
    /// The crate's name, as Rust spells it.
    pub name: &'static str,
    /// The crate's version.
    pub version: &'static str,
    /// Whether Hive's built-ins are exported too.
    pub builtins: bool,
    /// What goes before every name and alias.
    pub prefix: &'static str,
    /// From `udfkit package --versioned`, a word such as `v1_2_0`. It goes into the names of the
    /// library, its functions and their classes, so that two releases can share a session.
    pub release: Option<&'static str>,
}

/// The function that a library for the JVM has to tell its version. It is exported as `<crate>_version`.
const VERSION_FUNCTION: &str = "udfkit_library_version";

impl Exports {
    /// The crate's name, with the release if there is one.
    pub fn library_name(&self) -> String {
        self.with_release(self.name)
    }

    fn with_release(&self, name: &str) -> String {
        self.release.map_or_else(|| name.to_owned(), |release| format!("{name}_{release}"))
    }

    /// The functions of [`library`](Self::library).
    pub fn functions(&self) -> Result<Vec<Arc<dyn Function>>> {
        Ok(self.library()?.functions)
    }

    /// The linked functions that are exported, under their exported names. One without a `class`
    /// gets the crate's name and its own: `my_udfs.ComputeShipping`.
    pub fn library(&self) -> Result<Library> {
        let registry = Registry::linked()?;
        let chosen =
            registry.functions().filter(|function| self.builtins || !function.info().builtin);
        let mut functions: Vec<_> =
            chosen.filter_map(|function| self.rename(function, &registry)).collect();
        functions.sort_by(|a, b| a.info().name.cmp(&b.info().name));
        let infos: Vec<_> = functions.iter().map(|function| function.info().clone()).collect();
        check_classes(&infos)?;
        Ok(Library {
            manifest: Manifest {
                name: self.library_name(),
                version: self.version.into(),
                functions: infos,
            },
            functions,
            activity: crate::guest::activity,
        })
    }

    fn rename(
        &self,
        function: &Arc<dyn Function>,
        registry: &Registry,
    ) -> Option<Arc<dyn Function>> {
        let info = function.info();
        // A user's function may have taken some of a built-in's names.
        let kept = info
            .names()
            .filter(|name| registry.find(name).is_some_and(|owner| Arc::ptr_eq(owner, function)));
        let prefixed = |name: &str| format!("{}{name}", self.prefix.to_lowercase());
        let mut names: Vec<_> = kept.map(prefixed).collect();
        if info.name == VERSION_FUNCTION {
            names = vec![format!("{}_version", self.name.to_lowercase())];
            // The author's own function of that name stays.
            names.retain(|name| registry.names().all(|own| prefixed(own) != *name));
        }
        let own_class = format!("{}.{}", self.name, class_name(names.first()?));
        let mut class = info.class.clone().unwrap_or(own_class);
        if let Some(release) = self.release {
            class.insert_str(class.rfind('.').map_or(0, |dot| dot + 1), &format!("{release}."));
        }
        let mut names = names.iter().map(|name| self.with_release(name));
        let info = FunctionInfo {
            name: names.next()?,
            aliases: names.collect(),
            class: Some(class),
            builtin: false,
            ..info.clone()
        };
        Some(Arc::new(Exported { info, function: Arc::clone(function) }))
    }
}

/// `name` in upper camel case. An underscore that no letter follows stays, and an operator's
/// characters are spelled by number, so that each name has a Java identifier of its own.
fn class_name(name: &str) -> String {
    let mut class = String::new();
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '_' if !class.is_empty() => class.push(
                characters.next_if(char::is_ascii_lowercase).unwrap_or('_').to_ascii_uppercase(),
            ),
            'a'..='z' if class.is_empty() => class.push(character.to_ascii_uppercase()),
            '0'..='9' if !class.is_empty() => class.push(character),
            'a'..='z' | '_' => class.push(character),
            _ => class.push_str(&format!("U{:04X}", u32::from(character))),
        }
    }
    class
}

fn check_classes(functions: &[FunctionInfo]) -> Result<()> {
    let mut owners = BTreeMap::new();
    for (class, origin) in
        functions.iter().filter_map(|info| Some((info.class.as_ref()?, &info.origin)))
    {
        if let Some(first) = owners.insert(class, origin) {
            return Err(Error::new(format_args!(
                "{first} and {origin} both have the class {class}"
            )));
        }
    }
    Ok(())
}

struct Exported {
    info: FunctionInfo,
    function: Arc<dyn Function>,
}

impl Function for Exported {
    fn info(&self) -> &FunctionInfo {
        &self.info
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        self.function.bind(arguments, context)
    }
}

#[cfg(test)]
mod tests {
    use super::class_name;

    #[test]
    fn each_name_has_its_own_class() {
        let names = ["compute_shipping", "log2", "log_2", "_x", "x", "x_", "a__b", "rs_<=", "2d"];
        let classes =
            ["ComputeShipping", "Log2", "Log_2", "_x", "X", "X_", "A_B", "Rs_U003CU003D", "U0032d"];
        assert_eq!(names.map(class_name), classes);
    }
}
