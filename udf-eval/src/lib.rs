//! A tiny HiveQL evaluator for udfkit functions.
