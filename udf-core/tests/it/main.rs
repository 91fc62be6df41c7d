//! Core's tests, through the interface that hosts use.

mod allocation;
mod arrow_types;
mod destructors;
mod layers;
mod layouts;
mod misuse;
mod numbers;
mod overloads;
mod properties;
mod repeats;
mod scans;
mod text_edits;

use udfkit::{Argument, Bound, Context, Registry, Result};

/// Binds a call whose arguments are columns of these types, separated by `;`.
fn bind(name: &str, types: &str) -> Result<Bound> {
    Registry::linked()?.bind(name, &arguments(types), &Context::default())
}

fn arguments(types: &str) -> Vec<Argument> {
    types.split_terminator(';').map(|ty| Argument::column(ty.parse().unwrap())).collect()
}
