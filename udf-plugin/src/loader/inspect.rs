//! Says why a file is not a plugin for this host, before any of its code runs. The system's loader
//! cannot be asked: a truncated library crashes it.

use object::{Architecture, BinaryFormat, File, FileKind, Object};
use udfkit_core::{Error, Result};

use crate::abi::UDFKIT_INTERFACE_VERSION as VERSION;

/// The name of the function that a plugin exports, less the version that ends it.
pub(super) const ENTRY_PREFIX: &str = "udfkit_plugin_v";

pub(super) fn check(bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    if bytes.starts_with(b"!<arch>") {
        return Err(
            "it is a static library: load the shared one, which `crate-type = [\"cdylib\"]` builds"
                .into(),
        );
    }
    FileKind::parse(bytes).map_err(|_| "it is not a shared library")?;
    let file = File::parse(bytes).map_err(damaged)?;
    check_platform(&file)?;
    match interface_version(&file).map_err(damaged)? {
        Some(VERSION) => Ok(()),
        Some(version) => Err(Error::new(format_args!(
            "it has version {version} of the plugin interface, and this host (udfkit {}) has version {VERSION}: {}",
            env!("CARGO_PKG_VERSION"),
            if version > VERSION {
                "upgrade the host"
            } else {
                "rebuild it with the host's udfkit"
            },
        ))),
        None => {
            Err("it is not a udfkit plugin: its crate must call `udfkit::export_plugin!();`".into())
        }
    }
}

fn damaged(error: object::Error) -> Error {
    Error::new(format_args!("the file is truncated or damaged ({error})"))
}

fn check_platform(file: &File<'_>) -> Result<()> {
    use std::env::consts::{ARCH, OS};
    let system = match file.format() {
        format if format == BinaryFormat::native_object() => OS,
        BinaryFormat::MachO => "macos",
        BinaryFormat::Pe | BinaryFormat::Coff => "windows",
        _ => "linux",
    };
    let processor = match file.architecture() {
        Architecture::I386 => "x86".to_owned(),
        other => format!("{other:?}").to_lowercase(),
    };
    if (system, processor.as_str()) == (OS, ARCH) {
        return Ok(());
    }
    Err(Error::new(format_args!(
        "it was built for {system} on {processor}, and this host is {OS} on {ARCH}"
    )))
}

fn interface_version(file: &File<'_>) -> object::Result<Option<u32>> {
    let exports = file.exports()?.collect::<object::Result<Vec<_>>>()?;
    let names = exports.iter().filter_map(|export| str::from_utf8(export.name().into_name()?).ok());
    // Mach-O puts an underscore before each name.
    Ok(names
        .filter_map(|name| name.trim_start_matches('_').strip_prefix(ENTRY_PREFIX)?.parse().ok())
        .max())
}
