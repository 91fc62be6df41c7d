//! Hive's built-ins, as the JAR that `race.py` runs.

udfkit::export_plugin!(builtins, prefix = "rs_");

// As in a library that `udfkit new` starts.
#[global_allocator]
static ALLOCATOR: udfkit::Allocator = udfkit::Allocator;
