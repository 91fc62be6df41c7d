//! `udfkit docs`: a library's reference.

use std::path::PathBuf;

use clap::Args;
use udfkit_core::Result;
use udfkit_plugin::{Library, Manifest};

use crate::console;

#[derive(Args)]
pub struct Docs {
    /// The library, such as target/release/libmy_udfs.so
    library: PathBuf,
}

impl Docs {
    pub fn run(self) -> Result<()> {
        let library = Library::load(self.library)?;
        let Manifest { name, version, functions } = library.manifest();
        console::print(&udfkit_eval::function_reference(&format!("{name} {version}"), functions))
    }
}
