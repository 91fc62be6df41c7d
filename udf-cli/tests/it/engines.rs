//! `udfkit diff` and `udfkit test`, up to the start of an engine. `udf-jvm/test commands` runs real ones.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use udfkit_plugin::jar;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::plugin::tutorial;
use crate::{Outcome, command, folder, udfkit};

/// The tutorial's functions in `port.jar`, with an empty file for each of `classes`.
fn write_port(folder: &Path, classes: &[&str]) {
    let library = format!("udfkit/any/native/{}", jar::this_platform());
    let mut entries = vec![
        (jar::MANIFEST, b"Udfkit-Layout: 1\r\n".to_vec()),
        (&library, fs::read(tutorial()).unwrap()),
    ];
    entries
        .extend(classes.iter().chain(&["udfkit/any/native.list"]).map(|&name| (name, Vec::new())));
    let mut archive = ZipWriter::new(File::create(folder.join("port.jar")).unwrap());
    for (name, bytes) in entries {
        archive
            .start_file(
                name,
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap();
}

/// Runs with `folder` as SPARK_HOME and as the whole PATH.
fn alone(folder: &Path, arguments: &[&str]) -> Outcome {
    let output =
        command(folder, arguments).env("SPARK_HOME", folder).env("PATH", folder).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code(), stdout, stderr }
}

#[test]
fn a_wrong_request_is_refused_before_spark_starts() {
    let (folder, library) = (folder(&[("text.jar", "no archive")]), tutorial());
    let cases: [(&[&str], i32, &str); 11] = [
        (&["--java", "old.jar", "f(x)"], 2, "expected a JAR and a class"),
        (&["--java", "a.B", "f(x) + 1"], 2, "one call of one function"),
        (&["--java", "a.B", "f(x)", "--tolerance", "NaN"], 2, "from 0 to below 1"),
        (&["--java", "a.B", "f(x)", "--input", "a", "--seed", "1"], 2, "cannot be used with"),
        (&["--java", "a.B", "f(x)", "g(x)"], 1, "one --java for each call"),
        (&["--java", "gone.jar:a.B", "f(x)"], 1, "gone.jar"),
        (&["--java", "text.jar:a.B", "f(x)"], 1, "text.jar"),
        (&["--java", "a.B", "f(x)"], 1, "no function `f`. It has"),
        (&["--java", "a.B", "computeshipping()"], 1, "no overload takes 0 arguments"),
        (&["--java", "a.B", "computeshipping(a, b)", "--group-by", "a"], 1, "no call is one"),
        (
            &["--java", "a.B", "computeshipping(a, b)", "--input", "gone"],
            1,
            "no file or folder gone",
        ),
    ];
    for (arguments, code, message) in cases {
        udfkit(folder.path(), &[&["diff", "--load", &library], arguments].concat(), "")
            .fails(code, &[message]);
    }
}

#[test]
fn what_is_missing_is_named_with_the_way_to_get_it() {
    let folder = folder(&[]);
    let test_on = |engine| alone(folder.path(), &["test", "--on", engine, "--load", "port.jar"]);
    write_port(folder.path(), &[]);
    test_on("spark").fails(1, &["older udfkit", "udfkit package"]);
    write_port(folder.path(), &["udfkit/any/spark/shell/Main.class"]);
    test_on("spark").fails(1, &["spark-submit", "SPARK_HOME", "pip install pyspark"]);
    test_on("duckdb").fails(1, &["cannot run duckdb", "pip install duckdb-cli"]);
}

#[cfg(unix)]
#[test]
fn spark_gets_the_users_options_as_they_are_and_its_last_words_are_shown() {
    let folder = folder(&[]);
    write_port(folder.path(), &["udfkit/any/spark/shell/Main.class"]);
    fs::create_dir(folder.path().join("bin")).unwrap();
    let script = folder.path().join("bin/spark-submit");
    fs::write(&script, "#!/bin/sh\nprintf '<%s>' \"$@\" >&2\nexit 3\n").unwrap();
    fs::set_permissions(script, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let diff = ["diff", "--load", "port.jar", "--java", "a.B", "computeshipping(a, b)"];
    alone(folder.path(), &[&diff[..], &["--", "--conf", "a=$b; 'c d'"]].concat())
        .fails(1, &["exit status: 3", "<--conf><a=$b; 'c d'><--deploy-mode><client>"]);
}
