//! Runs the built-ins' doc examples. As unit tests they would register every function twice.

udfkit_eval::test_examples!(udfkit_std);
