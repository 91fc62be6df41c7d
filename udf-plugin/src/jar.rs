//! Where things are in a packaged JAR.
//!
//! The manifest gives the layout's version. Each function has a class under its own name; all else
//! is in the crate's [`package`]: the shim's classes, `native/<platform>` for each library, and
//! `resources/…`. `native.list` and `resources.list` name those, each name ended by a NUL,
//! and `build` holds a hash of the contents.

/// The entry that has the [`LAYOUT_KEY`].
pub const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// The manifest's attribute whose value is the [`LAYOUT`].
pub const LAYOUT_KEY: &str = "Udfkit-Layout";

/// The version of this layout.
pub const LAYOUT: u32 = 1;

/// The folder, and Java package, of a crate's shim. Its name keeps two crates' JARs apart.
pub fn package(crate_name: &str) -> String {
    format!("udfkit/{crate_name}")
}

/// The name of this machine's library in a JAR, such as `linux-x86_64`.
pub fn this_platform() -> String {
    format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH)
}
