//! Functions by name.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use crate::error::bail;
use crate::{Argument, Bound, Context, Error, ErrorKind, Function, Result};

/// Functions by their SQL names, in any case.
///
/// ```
/// use udfkit::{Kind, Registry};
/// use udfkit::prelude::*;
///
/// /// Twice the number.
/// #[udf(aliases = ["times_two"])]
/// fn doubled(x: f64) -> f64 {
///     x * 2.0
/// }
///
/// let registry = Registry::linked()?;
/// let info = registry.get("TIMES_TWO")?.info();
/// assert_eq!((info.kind, &*info.summary()), (Kind::Scalar, "Twice the number."));
/// assert_eq!(info.signatures[0].to_string(), "(x double) -> double");
/// # Ok::<(), udfkit::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Registry {
    functions: BTreeMap<String, Arc<dyn Function>>,
}

impl Registry {
    /// Every function that is linked into the program. A user's function shadows a built-in; two
    /// users' functions of one name are an error.
    pub fn linked() -> Result<Self> {
        static LINKED: LazyLock<Result<Registry>> =
            LazyLock::new(|| Registry::of(Registry::linked_functions()?));
        LINKED.clone()
    }

    /// Every function that is linked into the program, shadowed built-ins included.
    pub fn linked_functions() -> Result<Vec<Arc<dyn Function>>> {
        static FUNCTIONS: LazyLock<Result<Vec<Arc<dyn Function>>>> =
            LazyLock::new(crate::bind::linked_functions);
        FUNCTIONS.clone()
    }

    fn of(mut functions: Vec<Arc<dyn Function>>) -> Result<Self> {
        functions.sort_by_key(|function| !function.info().builtin);
        let mut registry = Self::default();
        for function in functions {
            let info = function.info();
            for name in info.names() {
                if let Some(other) = registry
                    .insert_as(name, function.clone())
                    .filter(|other| other.info().builtin == info.builtin)
                {
                    bail!(
                        "two functions are named `{name}`: {} and {}. Give one another `name`",
                        other.info().origin,
                        info.origin
                    );
                }
            }
        }
        Ok(registry)
    }

    /// The function of this name, if there is one.
    pub fn find(&self, name: &str) -> Option<&Arc<dyn Function>> {
        self.functions.get(&name.to_lowercase())
    }

    /// The function of this name, or an error that suggests the nearest.
    pub fn get(&self, name: &str) -> Result<&Arc<dyn Function>> {
        self.find(name).ok_or_else(|| {
            match nearest(name, self.names()) {
                Some(nearest) => Error::new(format_args!(
                    "Invalid function `{name:.100}`. Did you mean `{nearest}`?"
                )),
                None => Error::new(format_args!(
                    "Invalid function `{name:.100}`. SHOW FUNCTIONS lists them all"
                )),
            }
            .with_kind(ErrorKind::UnknownFunction)
        })
    }

    /// Binds a call of the function of this name.
    pub fn bind(&self, name: &str, arguments: &[Argument], context: &Context) -> Result<Bound> {
        self.get(name)?.bind(arguments, context)
    }

    /// Adds a function under its name and aliases, in place of any that had them.
    pub fn insert(&mut self, function: Arc<dyn Function>) {
        function.info().names().for_each(|name| drop(self.insert_as(name, function.clone())));
    }

    /// Adds a function under `name` alone, and returns the one that had that name.
    pub fn insert_as(
        &mut self,
        name: &str,
        function: Arc<dyn Function>,
    ) -> Option<Arc<dyn Function>> {
        self.functions.insert(name.to_lowercase(), function)
    }

    /// Removes one name, and returns its function.
    pub fn remove(&mut self, name: &str) -> Option<Arc<dyn Function>> {
        self.functions.remove(&name.to_lowercase())
    }

    /// Every name and alias, in lower case and in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.keys().map(String::as_str)
    }

    /// Every name and alias with its function, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<dyn Function>)> {
        self.functions.iter().map(|(name, function)| (name.as_str(), function))
    }

    /// Each function once, in the order of their first names.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<dyn Function>> {
        let mut seen = foldhash::HashSet::default();
        self.functions.values().filter(move |function| seen.insert(Arc::as_ptr(function).addr()))
    }
}

/// The candidate that `name` is most likely a slip for, if any is close.
///
/// ```
/// assert_eq!(udfkit::nearest("lowr", ["upper", "lower"]), Some("lower"));
/// assert_eq!(udfkit::nearest("a", ["!"]), None);
/// ```
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| {
        name.chars().take(100).filter(|&c| c != '_').collect::<String>().to_lowercase()
    };
    let name = plain(name);
    let scored = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &plain(candidate)), candidate));
    scored
        .min()
        .filter(|(distance, _)| *distance <= name.len().div_ceil(3) && *distance < name.len())
        .map(|(_, candidate)| candidate)
}
