//! Hive's built-in functions, written with udfkit.
