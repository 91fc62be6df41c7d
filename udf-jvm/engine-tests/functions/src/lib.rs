//! The functions that the tests in Hive and Spark call and the built-ins, all with the prefix `rs_`.

mod aggregates;
mod batch;
mod checkpoints;
mod hetu;
mod hive;
mod process;
mod scalars;
mod spark;
mod tables;

udfkit::export_plugin!(builtins, prefix = "rs_");
