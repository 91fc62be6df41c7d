//! Running statements.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Child;

use super::{Outcome, command, folder, udfkit};

fn run(arguments: &[&str]) -> Outcome {
    udfkit(Path::new("."), arguments, "")
}

#[test]
fn piped_output_is_hives_text() {
    run(&["-e", "-- a comment\nSELECT 1, NULL, array('a'); SELECT 2.50"])
        .prints("1\tNULL\t[\"a\"]\n2.5\n");
    run(&["-S", "-e", "SET hive.cli.print.header=true; SELECT 1 AS n, 2"]).prints("n\t_c1\n1\t2\n");
}

#[test]
fn variables_and_settings_come_from_flags() {
    let sql = "SELECT ${a}, '${hivevar:b}', ${hiveconf:c}, ${hiveconf:d}";
    run(&["--hivevar", "a=1", "-d", "b=x=y", "--hiveconf", "c=3", "-hiveconf", "d=4", "-e", sql])
        .prints("1\tx=y\t3\t4\n");
    run(&["--hivevar", "a", "-e", "SELECT 1"]).fails(2, &["NAME=VALUE"]);
}

#[test]
fn scripts_run_in_order_however_they_were_saved() {
    let folder = folder(&[
        ("first.sql", "\u{feff}CREATE TABLE t (n INT);\r\n"),
        ("second.sql", "-- rows\rLOAD DATA LOCAL INPATH 'n.txt' INTO TABLE t"),
        ("main.sql", "SELECT sum(n), 'a\r\nb' FROM t;\r\n"),
        ("n.txt", "1\n2\n"),
    ]);
    udfkit(folder.path(), &["-i", "first.sql", "-i", "second.sql", "-f", "main.sql"], "")
        .prints("3\ta\nb\n");
    udfkit(folder.path(), &["-i", "first.sql"], "SELECT count(*)\nFROM t;\nSELECT 5")
        .prints("0\n5\n");
    udfkit(folder.path(), &["-f", "none.sql"], "").fails(1, &["cannot read none.sql"]);
    udfkit(folder.path(), &["-f", "main.sql", "-e", "SELECT 1"], "")
        .fails(2, &["cannot be used with"]);
}

#[test]
fn a_failed_statement_ends_the_script_and_is_pointed_at() {
    let folder = folder(&[("a.sql", "SELECT 1;\nSELECT lowre('A');\nSELECT 3;")]);
    let outcome = udfkit(folder.path(), &["-f", "a.sql"], "");
    outcome.fails(1, &["lower", "line 2, column 8", "\n         ^", "in a.sql"]);
    assert_eq!(outcome.stdout, "1\n");
}

#[test]
fn the_failing_row_is_shown() {
    let folder = folder(&[("n.txt", "1\nseven\n")]);
    let sql = "CREATE TABLE t (n INT) LOCATION 'n.txt'; SELECT n FROM t";
    udfkit(folder.path(), &["-e", sql], "").fails(1, &["n.txt, line 2", "row: seven"]);
}

/// Starts a query with a thousand million rows, and reads the first.
fn start_endless() -> (Child, impl BufRead) {
    let numbers = format!("explode(array({}))", ["1"; 1000].join(","));
    let sql = format!(
        "SELECT a FROM (SELECT {numbers} AS a) t LATERAL VIEW {numbers} u AS b LATERAL VIEW {numbers} v AS c"
    );
    let mut child = command(Path::new("."), &["-e", &sql]).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let mut line = String::new();
    stdout.read_line(&mut line).unwrap();
    assert_eq!(line, "1\n");
    (child, stdout)
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let (child, stdout) = start_endless();
    drop(stdout);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_query_even_while_its_output_is_blocked() {
    let (child, _stdout) = start_endless();
    let kill = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cancelled"));
}
