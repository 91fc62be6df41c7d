//! Functions for the tests of batches.
