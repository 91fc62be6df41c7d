//! What `udfkit package` refuses, and loading JARs. `udf-jvm/test` packages real crates.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use udfkit_plugin::jar;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::plugin::tutorial;
use crate::{folder, udfkit};

const CRATE: &str =
    "[workspace]\n[package]\nname = 'plain'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n";

#[test]
fn a_crate_that_is_no_plugin_is_told_what_it_lacks() {
    let rlib = folder(&[("Cargo.toml", CRATE), ("lib.rs", "")]);
    udfkit(rlib.path(), &["package"], "").fails(1, &["plain builds no library", "cdylib"]);

    let cdylib =
        folder(&[("Cargo.toml", &format!("{CRATE}crate-type = ['cdylib']")), ("lib.rs", "")]);
    udfkit(cdylib.path(), &["package"], "").fails(1, &["udfkit::export_plugin!();"]);

    fs::write(cdylib.path().join("lib.rs"), "fn broken(").unwrap();
    udfkit(cdylib.path(), &["package"], "")
        .fails(1, &["unclosed delimiter", "could not build plain"]);
    assert!(!cdylib.path().join("target/udfkit").exists());

    udfkit(folder(&[]).path(), &["package"], "").fails(1, &["could not find `Cargo.toml`"]);
}

#[test]
fn the_jni_entry_is_turned_on_under_the_name_that_the_crate_gives_udfkit() {
    let dependency = "[dependencies]\nkit = { package = 'udfkit', path = '.kit' }";
    let folder = folder(&[
        ("Cargo.toml", &format!("{CRATE}crate-type = ['cdylib']\n{dependency}")),
        ("lib.rs", ""),
    ]);
    let kit = folder.path().join(".kit");
    fs::create_dir(&kit).unwrap();
    let manifest = "[package]\nname = 'udfkit'\n[lib]\npath = 'lib.rs'\n[features]\njvm = []";
    fs::write(kit.join("Cargo.toml"), manifest).unwrap();
    fs::write(kit.join("lib.rs"), r#"#[cfg(feature = "jvm")] compile_error!("jvm is on");"#)
        .unwrap();
    udfkit(folder.path(), &["package"], "").fails(1, &["jvm is on"]);
}

#[test]
fn cargos_options_reach_cargo() {
    let member = "[package]\nname = 'one'\n[lib]\npath = '../lib.rs'\ncrate-type = ['cdylib']\n\
        [features]\ndefault = ['usual']\nusual = []\nextra = []";
    let code = r#"#[cfg(all(feature = "extra", not(feature = "usual")))] compile_error!("only extra is on");"#;
    let folder =
        folder(&[("Cargo.toml", "[workspace]\nmembers = ['one', 'two']"), ("lib.rs", code)]);
    for name in ["one", "two"] {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("Cargo.toml"), member.replace("one", name))
            .unwrap();
    }
    let package = |options: &[&str]| udfkit(folder.path(), &[&["package"], options].concat(), "");
    package(&[]).fails(1, &["choose one of its crates with -p"]);
    package(&["-p", "three"]).fails(1, &["no crate `three`"]);
    package(&["-p", "two", "--locked"]).fails(1, &["--locked was passed"]);
    package(&["-p", "two", "--features", "extra", "--no-default-features"])
        .fails(1, &["only extra is on", "could not build two"]);
    package(&["--versioned", "--for", "python"]).fails(1, &["--versioned is for a JAR"]);
}

#[test]
fn targets_are_checked_before_any_build() {
    let package =
        |arguments: &[&str]| udfkit(folder(&[]).path(), &[&["package"], arguments].concat(), "");
    package(&["--target", "wasm32-wasip1"]).fails(2, &["expected a target for GNU/Linux"]);
    package(&[
        "--target",
        "aarch64-unknown-linux-gnu.2.17",
        "--target",
        "aarch64-unknown-linux-gnu",
    ])
    .fails(1, &["one library for linux-aarch64"]);
}

fn write_jar(path: &Path, layout: &str, platform: &str, library: &[u8]) {
    let mut archive = ZipWriter::new(File::create(path).unwrap());
    let manifest = format!("Manifest-Version: 1.0\r\n{layout}\r\n");
    let entries = [
        (jar::MANIFEST, manifest.as_bytes()),
        ("udfkit/any/native.list", b""),
        (&format!("udfkit/any/native/{platform}"), library),
    ];
    for (name, bytes) in entries {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap();
}

#[test]
fn a_jar_of_layout_1_loads_from_a_function_folder() {
    let folder = folder(&[("udf.properties", "plus com.test.udf.AutoAddOne\n")]);
    let libraries = folder.path().join("data/externalFunctions");
    fs::create_dir_all(&libraries).unwrap();
    let library = fs::read(tutorial()).unwrap();
    write_jar(&libraries.join("a.jar"), "Udfkit-Layout: 1", &jar::this_platform(), &library);
    udfkit(folder.path(), &["--udf-dir", ".", "-e", "SELECT plus(1)"], "").prints("2\n");
}

#[test]
fn a_jar_that_cannot_run_here_says_why() {
    let folder = folder(&[]);
    let path = folder.path().join("a.jar");
    let load = || udfkit(folder.path(), &["-e", "ADD JAR a.jar"], "");
    for (layout, cause) in [
        ("Created-By: javac", "`udfkit package` did not write this JAR"),
        ("Udfkit-Layout: 2", "layout version 2, and this host reads version 1"),
        ("Udfkit-Layout: 1", "the JAR was built for plan9-mips"),
    ] {
        write_jar(&path, layout, "plan9-mips", b"");
        load().fails(1, &["a.jar", cause]);
    }
    fs::write(&path, &fs::read(&path).unwrap()[..100]).unwrap();
    load().fails(1, &["truncated or damaged"]);
}
