//! The header, and a host in C that uses it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_what_the_source_generates() {
    let config = cbindgen::Config::from_file(format!("{CRATE}/cbindgen.toml")).unwrap();
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(format!("{CRATE}/src/abi.rs"));
    let (mut generated, path) = (Vec::new(), format!("{CRATE}/include/udfkit.h"));
    builder.generate().unwrap().write(&mut generated);
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read(&path).unwrap() == generated,
        "{path} is stale: run this test with UPDATE_HEADER=1, and see whether the interface needs a new version"
    );
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [printed, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{printed}{errors}", output.status);
    printed.into_owned()
}

/// The scripts for other machines and for the memory checker name a compiler, and a command that runs the program.
fn compile_and_run(source: &str, program: &Path) -> String {
    let mut compiler = Command::new(env::var_os("UDFKIT_TEST_CC").unwrap_or("cc".into()));
    compiler.current_dir(CRATE).args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-Iinclude"]);
    output_of(compiler.args([source, "-ldl", "-o"]).arg(program));
    let runner = env::var("UDFKIT_TEST_RUNNER").unwrap_or_default();
    output_of(
        Command::new("env")
            .args(runner.split_whitespace())
            .arg(program)
            .arg(crate::fixture("probes")),
    )
}

#[test]
#[cfg(unix)]
fn a_host_in_c_runs_each_kind_of_function() {
    let folder = tempfile::tempdir().unwrap();
    let printed = compile_and_run("tests/c/host.c", &folder.path().join("host"));
    let expected = include_str!("../c/expected.txt");
    assert!(printed == expected, "tests/c/expected.txt differs from what was printed:\n{printed}");
}
