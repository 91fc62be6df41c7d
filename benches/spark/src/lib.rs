//! Hive's built-ins, as the JAR that `race.py` runs.

udfkit::export_plugin!(builtins, prefix = "rs_");
