//! Functions for the tests of Spark's native expressions.
