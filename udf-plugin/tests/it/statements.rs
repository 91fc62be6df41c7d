//! ADD JAR, CREATE TEMPORARY FUNCTION and a function folder.

use std::fs;

use tempfile::TempDir;
use udfkit_eval::Session;

use crate::{fails, fixture, logged, patched_probes, prints};

fn allowing() -> Session {
    let mut session = Session::new().unwrap();
    session.allow_libraries();
    session.set_variable("jar", fixture("probes").to_str().unwrap());
    session
}

#[test]
fn sql_loads_nothing_until_it_is_allowed() {
    let (mut session, path) = (Session::new().unwrap(), fixture("probes"));
    fails(session.sql(&format!("ADD JAR {}", path.display())), &["allow_libraries"]);
    let create =
        format!("CREATE TEMPORARY FUNCTION f AS 'com.example.Echo' USING JAR '{}'", path.display());
    fails(session.sql(&create), &["allow_libraries"]);
    session.allow_libraries();
    prints(&mut session, &format!("{create}; SELECT F(7)"), "7");
}

#[test]
fn a_jar_gives_classes_and_no_names() {
    let mut session = allowing();
    fails(
        session.sql("CREATE TEMPORARY FUNCTION f AS 'com.example.Echo'"),
        &["Class com.example.Echo not found", "ADD JAR"],
    );
    prints(
        &mut session,
        "ADD JAR ${jar}; add jars '${jar}' file://${jar}; LIST JARS",
        fixture("probes").to_str().unwrap(),
    );
    fails(session.sql("SELECT echo(1)"), &["echo"]);
    fails(
        session.sql("CREATE TEMPORARY FUNCTION f AS 'com.example.echo'"),
        &["not found", "com.example.Echo"],
    );
    prints(
        &mut session,
        "CREATE TEMPORARY FUNCTION f AS 'udfkit_probes_plugin.Half'; SELECT f(8)",
        "4",
    );
    assert!(session.sql("DELETE JAR ${jar}; LIST JARS").unwrap().is_empty());
    fails(session.sql("CREATE TEMPORARY FUNCTION g AS 'com.example.Echo'"), &["not found"]);
}

#[test]
fn a_temporary_function_shadows_a_built_in_until_it_is_dropped() {
    let mut session = allowing();
    let create = |class| {
        format!(
            "ADD JAR ${{jar}}; CREATE TEMPORARY FUNCTION Upper AS '{class}'; SELECT upper(' a '), ucase('b')"
        )
    };
    prints(&mut session, &create("com.example.Echo"), " a \tB");
    prints(&mut session, &create("udfkit_probes_plugin.Stripped"), "a\tB");
    prints(&mut session, "DROP TEMPORARY FUNCTION upper; SELECT upper('a')", "A");
    fails(session.sql("DROP TEMPORARY FUNCTION upper"), &["upper", "built-in"]);
}

#[test]
fn dropping_an_unknown_function_follows_hives_setting() {
    let mut session = allowing();
    session.sql("DROP TEMPORARY FUNCTION f; SET hive.exec.drop.ignorenonexistent=false; DROP TEMPORARY FUNCTION IF EXISTS f").unwrap();
    fails(session.sql("DROP TEMPORARY FUNCTION f"), &["no temporary function `f`"]);
}

#[test]
fn what_a_session_cannot_do_is_named() {
    let mut session = allowing();
    fails(session.sql("CREATE FUNCTION f AS 'C'"), &["TEMPORARY"]);
    fails(session.sql("CREATE TEMPORARY FUNCTION db.f AS 'C'"), &["database"]);
    fails(session.sql("ADD JAR hdfs:///udfs.jar"), &["hdfs:///udfs.jar", "local"]);
    fails(session.sql("ADD FILE missing.txt"), &["missing.txt", "No such file"]);
    fails(session.sql("ADD JAR"), &["expected a path"]);
    fails(session.sql("ADD ARCHIVE a.zip"), &["ADD ARCHIVE"]);
}

#[test]
fn a_path_may_have_spaces() {
    let (mut session, folder) = (allowing(), tempfile::tempdir().unwrap());
    let path = folder.path().join("my words.txt");
    fs::write(&path, "").unwrap();
    let path = path.to_str().unwrap();
    prints(
        &mut session,
        &format!("ADD FILE {path}; ADD FILES \"{path}\" '{path}'; LIST FILES"),
        path,
    );
}

#[test]
fn two_libraries_cannot_give_one_name() {
    let (mut session, folder) = (allowing(), tempfile::tempdir().unwrap());
    let other = folder.path().join("libother.so");
    fs::write(&other, patched_probes("edition-one", "edition-two")).unwrap();
    session.load_library(fixture("probes")).unwrap();
    fails(
        session.load_library(other),
        &["`address`", "libother.so", "udfkit_probes_plugin::address"],
    );
    prints(&mut session, "SELECT edition()", "edition-one");
}

fn function_folder(properties: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let libraries = folder.path().join("data/externalFunctions");
    fs::create_dir_all(&libraries).unwrap();
    fs::copy(fixture("probes"), libraries.join("libprobes.so")).unwrap();
    fs::write(libraries.join("README"), "These are the functions of the data team.").unwrap();
    fs::write(folder.path().join("data/sign-off.txt"), ".").unwrap();
    fs::write(folder.path().join("udf.properties"), properties).unwrap();
    folder
}

#[test]
fn a_folder_registers_its_good_lines_and_logs_the_rest() {
    let folder = function_folder(
        "\u{feff}hail udfkit_probes_plugin.Greet\r\n\r\nlonely\r\nghost a.Ghost\r\n\tHAIL  udfkit_probes_plugin.Greet \r\n# com.example.Echo",
    );
    let mut session = Session::new().unwrap();
    logged();
    session.load_function_folder(folder.path()).unwrap();
    prints(&mut session, "SELECT hail('Ada', 'sign-off.txt')", "Hello Ada.");
    fails(session.sql("SELECT echo(1)"), &["echo"]);
    let records: Vec<_> = logged()
        .into_iter()
        .filter(|record| record.contains(folder.path().to_str().unwrap()))
        .collect();
    assert_eq!(records.len(), 3, "{records:?}");
    for (record, part) in
        records.iter().zip(["README", "line 3", "line 4: Class a.Ghost not found"])
    {
        assert!(record.starts_with("WARN") && record.contains(part), "{record}");
    }
}

#[test]
fn a_clash_in_a_folder_names_its_line() {
    let load = |properties: Vec<u8>| {
        Session::new().unwrap().load_function_folder(function_folder(properties).path())
    };
    fails(
        load("f com.example.Echo\nlower com.example.Echo".into()),
        &["udf.properties, line 2", "`lower`"],
    );
    let utf16 = "\u{feff}f com.example.Echo\n\nF udfkit_probes_plugin.Half"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fails(load(utf16.collect()), &["udf.properties, line 3", "`f`"]);
}
