//! The classic Hive walk-throughs, written with udfkit.
