//! Functions for the tests of Hive.
