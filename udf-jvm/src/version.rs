//! The function by which a query learns which JAR it runs.

use std::fs;
use std::sync::Arc;

use udfkit_core::{Call, Result, udf};

struct Version(Arc<String>);

/// The version of the crate and the hash of its JAR's contents, as in `1.2.0+9f3c5a7e01b4d268`.
#[udf(crate = udfkit_core, name = "udfkit_library_version")]
impl Version {
    fn initialize(call: &Call) -> Result<Self> {
        // `udfkit package` writes this file among the JAR's resources.
        call.shared("udfkit.version", |path| Ok(fs::read_to_string(path)?)).map(Self)
    }

    fn evaluate(&self) -> &str {
        &self.0
    }
}
