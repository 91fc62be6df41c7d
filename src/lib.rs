//! Hive-style user-defined functions in plain Rust.
