//! Compiles an author's resources into the extension, which is a single file.

use std::path::Path;
use std::{env, fs};

/// Set by `udfkit package` to a file that holds each resource's name and path, each ended by a NUL.
const LIST_VARIABLE: &str = "UDFKIT_RESOURCE_LIST";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed={LIST_VARIABLE}");
    let mut code = String::new();
    if let Ok(list) = env::var(LIST_VARIABLE) {
        println!("cargo::rerun-if-changed={list}");
        let list = fs::read_to_string(list)?;
        for [name, path] in list.split('\0').collect::<Vec<_>>().as_chunks().0 {
            code += &format!("({name:?}, include_bytes!({path:?})),");
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("resources.rs"), format!("&[{code}]"))?)
}
