//! The udfkit command.
