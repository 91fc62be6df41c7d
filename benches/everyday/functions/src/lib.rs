//! Functions as people write them, in a library as `udfkit new` sets one up.

mod respelled;

udfkit::export_plugin!();

// What udfkit's feature `allocator` does. Here that would reach the workspace's other crates too.
#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: udfkit::Allocator = udfkit::Allocator;

/// Declares each body as a udfkit function. The peer has its own macro of this name.
macro_rules! functions {
    ($($signature:literal $peer:literal $function:item)*) => { $(#[udfkit::udf] $function)* };
}

include!("bodies.rs");
