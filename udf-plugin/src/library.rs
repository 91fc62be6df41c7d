//! A set of functions that ship together.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use udfkit_core::{Activity, Function, FunctionInfo};

use crate::abi::UdfkitActivity;

/// What a library holds. It crosses the C interface as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The name of the crate that it was built from, as Rust spells it.
    pub name: String,
    /// That crate's version.
    pub version: String,
    /// Its functions, by name. Each has a class, and no two share a class or a name.
    pub functions: Vec<FunctionInfo>,
}

/// The functions that a plugin exports, seen from inside it or from a host that loaded it.
#[derive(Clone)]
pub struct Library {
    pub(crate) manifest: Manifest,
    pub(crate) functions: Vec<Arc<dyn Function>>,
    pub(crate) activity: extern "C" fn() -> UdfkitActivity,
}

impl Library {
    /// The names, classes, signatures and documentation.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The functions, in the manifest's order.
    pub fn functions(&self) -> &[Arc<dyn Function>] {
        &self.functions
    }

    /// The function that `CREATE FUNCTION … AS 'class'` names.
    pub fn class(&self, class: &str) -> Option<&Arc<dyn Function>> {
        self.functions.iter().find(|function| function.info().class.as_deref() == Some(class))
    }

    /// What the calling thread has done so far in this library.
    pub fn activity(&self) -> Activity {
        let UdfkitActivity { allocations, batched_rows, vectorised_rows, reused_rows } =
            (self.activity)();
        Activity { allocations, batched_rows, vectorised_rows, reused_rows }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {} ({} functions)",
            self.manifest.name,
            self.manifest.version,
            self.functions.len()
        )
    }
}
