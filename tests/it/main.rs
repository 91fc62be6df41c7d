//! udfkit as its users see it. SQL names must be unique across these modules.

#![forbid(unsafe_code)]

mod aggregates;
mod arrow_faults;
mod errors;
mod guide;
mod hooks;
mod instants;
mod kit;
mod kit_examples;
mod macros;
mod parameters;
mod shared_files;
mod stored_states;
mod support;
mod tables;
mod types;
