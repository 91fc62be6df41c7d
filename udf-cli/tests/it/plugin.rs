//! `--load`, `--udf-dir`, `udfkit docs` and `udfkit new`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;

use crate::{folder, udfkit};

/// Cargo builds the plugins that are this test's dependencies into the test's own folder.
pub fn library(name: &str) -> String {
    let file = format!("{DLL_PREFIX}{name}{DLL_SUFFIX}");
    std::env::current_exe().unwrap().with_file_name(file).to_str().unwrap().to_owned()
}

pub fn tutorial() -> String {
    library("udfkit_tutorial")
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[test]
fn the_tutorial_runs_from_its_library() {
    let folder = repository().join("examples/tutorial");
    let expected = fs::read_to_string(folder.join("expected.txt")).unwrap();
    let jar = format!("jar={}", tutorial());
    udfkit(&folder, &["--hivevar", &jar, "-i", "register.sql", "-f", "tutorial.sql"], "")
        .prints(&expected);
    udfkit(&folder, &["--load", &tutorial(), "-f", "tutorial.sql"], "").prints(&expected);
}

#[cfg(unix)]
#[test]
fn what_a_function_prints_is_no_row() {
    let load = ["--load", &library("udfkit_noisy_plugin")];
    for arguments in [&["transform", "-c", "n INT", "noisy(n)"][..], &["-e", "SELECT noisy(7)"]] {
        let outcome = udfkit(repository(), &[arguments, &load].concat(), "7\n");
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("7\n", "saw 7\n"));
    }
}

#[cfg(unix)]
#[test]
fn a_function_cannot_swallow_the_input_of_a_transform() {
    let folder = folder(&[("first.sql", "SELECT noisy(0)")]);
    let load = library("udfkit_noisy_plugin");
    let arguments = ["transform", "--load", &load, "-i", "first.sql", "-c", "n INT", "sum(n)"];
    assert_eq!(udfkit(folder.path(), &arguments, "1\n2\n").stdout, "3\n");
}

#[test]
fn a_library_that_does_not_load_stops_start_up() {
    udfkit(folder(&[]).path(), &["--load", "libnone.so", "-e", "SELECT 1"], "")
        .fails(1, &["cannot load libnone.so"]);
}

#[test]
fn a_function_folder_warns_of_the_lines_that_it_skips() {
    let folder = folder(&[("udf.properties", "plus com.test.udf.AutoAddOne\nmalformed\n")]);
    let libraries = folder.path().join("data/externalFunctions");
    fs::create_dir_all(&libraries).unwrap();
    fs::copy(tutorial(), libraries.join("libtutorial.so")).unwrap();
    let outcome = udfkit(folder.path(), &["--udf-dir", ".", "-e", "SELECT plus(1)"], "");
    assert_eq!((outcome.code, &*outcome.stdout), (Some(0), "2\n"));
    assert!(
        outcome.stderr.starts_with("warning: ./udf.properties, line 2: "),
        "{}",
        outcome.stderr
    );
}

#[test]
fn docs_prints_a_librarys_reference() {
    let page = udfkit(repository(), &["docs", &tutorial()], "").stdout;
    for part in [
        "# udfkit_tutorial 0.",
        "computeshipping(zip int, weight double) -> double",
        "Cost of shipping",
        "`hiveudfs.Mean`",
    ] {
        assert!(page.contains(part), "no `{part}` in: {page}");
    }
    assert!(!page.contains("concat"), "{page}");
}

#[test]
fn a_new_crate_depends_on_this_source_unless_told_otherwise() {
    let folder = folder(&[]);
    let manifest = |arguments: &[&str]| {
        assert_eq!(udfkit(folder.path(), arguments, "").code, Some(0));
        fs::read_to_string(folder.path().join(arguments[1]).join("Cargo.toml")).unwrap()
    };
    let written = manifest(&["new", "team/my-udfs"]);
    let source = format!("path = {:?}", repository().canonicalize().unwrap());
    assert!(written.contains("name = \"my-udfs\"") && written.contains(&source), "{written}");
    let written = manifest(&["new", "other", "--git", "file:///NAME/a\"b"]);
    assert!(written.contains(r#"{ git = "file:///NAME/a\"b", "#), "{written}");
}

#[test]
fn a_new_crate_has_a_workflow_ignores_sparks_files_and_says_what_comes_next() {
    let folder = folder(&[]);
    let printed = udfkit(folder.path(), &["new", "my_udfs"], "").stdout;
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let steps = printed.lines().skip(1).map(|line| line.split('#').next().unwrap().trim());
    assert_eq!(steps.filter(|step| readme.contains(step)).count(), 4, "{printed}");
    let file = |name: &str| fs::read_to_string(folder.path().join("my_udfs").join(name)).unwrap();
    assert!(file(".gitignore").contains("derby.log\nmetastore_db/"));
    assert!(file(".github/workflows/ci.yml").contains("- run: cargo test\n"));
}

#[test]
fn new_refuses_what_would_not_build_and_overwrites_nothing() {
    let folder = folder(&[("taken", "mine")]);
    let new = |arguments: &[&str]| udfkit(folder.path(), &[&["new"], arguments].concat(), "");
    new(&["taken"]).fails(1, &["exists already"]);
    new(&["my udfs"]).fails(1, &["no name for a crate"]);
    new(&["udfkit"]).fails(1, &["reserved"]);
    new(&["fine", "--path", "."]).fails(1, &["does not hold the crate udfkit"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path().join("taken")).unwrap(), "mine");
}
