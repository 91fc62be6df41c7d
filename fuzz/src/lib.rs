//! What the fuzz targets share.

use std::sync::LazyLock;

use udfkit_core::{Registry, Result};
use udfkit_eval::Session;

/// A fresh session with Hive's functions.
pub fn session() -> Session {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::linked().unwrap());
    Session::with_registry(REGISTRY.clone())
}

/// A script's result as text. It may fail, but not by a panic that the session contained.
pub fn run(session: &mut Session, script: &str) -> Result<String> {
    let outcome = session.sql(script).map(|rows| rows.to_hive_text());
    if let Err(error) = &outcome {
        let cause = error.to_string();
        assert!(script.contains("panic") || !cause.contains("panic"), "{cause}");
    }
    outcome
}
