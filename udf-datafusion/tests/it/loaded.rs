//! Functions from a library that is loaded at run time.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use datafusion::prelude::SessionContext;
use udfkit::Registry;
use udfkit_plugin::Library;

use crate::{config, fails, rows};

#[tokio::test]
async fn all_three_kinds_run() {
    // Cargo builds the library, which is this test's dependency, into the test's own folder.
    let file = format!("{DLL_PREFIX}udfkit_probes_plugin{DLL_SUFFIX}");
    let library = Library::load(std::env::current_exe().unwrap().with_file_name(file)).unwrap();
    let mut registry = Registry::default();
    library.functions().iter().for_each(|function| registry.insert(function.clone()));
    let ctx = SessionContext::new_with_config(config());
    udfkit_datafusion::register(&ctx, &registry).unwrap();

    let sql = "SELECT stripped(CAST(value % 2 AS STRING) || ' ') AS parity, unique(n), half(8)
               FROM range(600) LATERAL VIEW below(value) b GROUP BY parity ORDER BY parity";
    assert_eq!(rows(&ctx, sql).await, ["0 598 4", "1 599 4"]);
    fails(&ctx, "SELECT half(3)", "an odd number").await;
}
