//! The evaluator's tests.

extern crate udfkit_core as udfkit;

mod expressions;
mod files;
mod functions;
mod instants;
#[cfg(feature = "testing")]
mod kit;
mod limits;
mod queries;
mod statements;
mod support;
mod threads;
#[cfg(unix)]
mod transform;
