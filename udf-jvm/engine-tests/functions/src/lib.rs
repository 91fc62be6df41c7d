//! The functions that the tests in Hive and Spark call and the built-ins, all with the prefix `rs_`.

mod aggregates;
mod process;
mod scalars;
mod tables;

udfkit::export_plugin!(builtins, prefix = "rs_");
