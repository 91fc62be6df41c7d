//! The attribute and derive macros of udfkit.
