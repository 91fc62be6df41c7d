//! udfkit as its users see it. SQL names must be unique across these modules.

#![forbid(unsafe_code)]

mod kit;
mod kit_examples;
mod support;
