//! `udfkit package --for duckdb`: the library, with the footer by which DuckDB knows an extension.

use std::fs;
use std::path::PathBuf;

use udfkit_core::Result;
use udfkit_plugin::{Manifest, jar};

use super::Libraries;
use super::archive::Files;
use super::output::Output;
use crate::build::Crate;

/// The version of DuckDB's C API that `udfkit-duckdb` asks for.
const API_VERSION: &str = "v1.5.6";
const FIELD_BYTES: usize = 32;
const SIGNATURE_BYTES: usize = 256;

/// DuckDB takes the entry's name from the file's, so another machine's extension gets a folder of its own.
pub fn write(output: &mut Output, manifest: &Manifest, libraries: &Libraries) -> Result<PathBuf> {
    let name = file_name(manifest)?;
    for (platform, library) in libraries {
        let folder =
            if *platform == jar::this_platform() { String::new() } else { format!("{platform}/") };
        output.add_bytes(&(folder + &name), extension(library, platform, manifest))?;
    }
    Ok(output.folder().join(name))
}

pub fn file_name(Manifest { name, .. }: &Manifest) -> Result<String> {
    if *name != name.to_lowercase() {
        return Err(format!(
            "DuckDB needs a library's name in lower case: put `name = \"{}\"` under [lib]",
            name.to_lowercase()
        )
        .into());
    }
    Ok(format!("{name}.duckdb_extension"))
}

pub fn extension(library: &[u8], platform: &str, manifest: &Manifest) -> Vec<u8> {
    let platform =
        platform.replace("macos", "osx").replace("-x86_64", "_amd64").replace("-aarch64", "_arm64");
    // The last is the footer's own version.
    let fields = ["", "", "", "C_STRUCT", &manifest.version, API_VERSION, &platform, "4"];
    let padded =
        fields.iter().flat_map(|field| field.bytes().chain([0; FIELD_BYTES]).take(FIELD_BYTES));
    library.iter().copied().chain(padded).chain([0; SIGNATURE_BYTES]).collect()
}

/// Writes the list from which `udfkit-duckdb` compiles the resources in. One that is up to date is left
/// alone, or cargo would build everything again.
pub fn list_resources(source: &Crate, resources: &Files) -> Result<PathBuf> {
    let mut list = String::new();
    for (name, file) in resources {
        list += &format!(
            "{name}\0{}\0",
            file.to_str().ok_or("the crate's folder has a name that is not UTF-8")?
        );
    }
    let path = source.target_folder().join(format!("udfkit-resources-{}", source.name()));
    if fs::read_to_string(&path).ok().as_ref() != Some(&list) {
        fs::create_dir_all(source.target_folder())?;
        fs::write(&path, list)?;
    }
    Ok(path)
}
