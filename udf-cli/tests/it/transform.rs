//! `udfkit transform`.

use std::path::Path;

use super::{Outcome, udfkit};

fn transform(columns: &str, expressions: &str, input: &str) -> Outcome {
    udfkit(Path::new("."), &["transform", "--columns", columns, expressions], input)
}

#[test]
fn writes_a_line_for_each_row() {
    transform("s STRING, n INT", "upper(s), n + 1", "a\t1\n\\N\t\\N\n\"b\"\t2")
        .prints("A\t2\n\\N\t\\N\n\"B\"\t3\n");
    transform("n INT", "-n WHERE n > 1", "1\n2\n").prints("-2\n");
    transform("n INT", "n", "").prints("");
}

#[test]
fn nested_values_come_as_json_and_leave_as_hive_reads_them() {
    let columns = "m MAP<INT,ARRAY<STRING>>, s STRUCT<x:DOUBLE,d:DATE>, u UNIONTYPE<INT,STRING>";
    transform(
        columns,
        "m, s, u",
        "{1:[\"a\\\"\",null],2:[]}\t{\"x\":1.5,\"d\":\"2020-01-02\"}\t{1:\"z\"}\n",
    )
    .prints("1\x03a\"\x04\\N\x022\x03\t1.5\x022020-01-02\t1\x02z\n");
    transform("a ARRAY<INT>", "explode(a)", "1\x022\n[3]\n").prints("1\n2\n3\n");
}

#[test]
fn a_bad_line_is_named() {
    let lines = "1\n".repeat(200_000) + "x\n";
    let folder = super::folder(&[("lines", &lines)]);
    let mut command = super::command(folder.path(), &["transform", "-c", "n INT", "sum(n)"]);
    let output =
        command.stdin(std::fs::File::open(folder.path().join("lines")).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 200001, column 1 (n)"));
    transform("a ARRAY<INT>", "a", "[1,\n").fails(1, &["line 1", "not JSON"]);
}

#[cfg(unix)]
#[test]
fn serves_as_the_program_of_a_transform() {
    let program = format!(
        r#"{} transform -c "a ARRAY<INT>" "array(a[1], a[0])""#,
        env!("CARGO_BIN_EXE_udfkit")
    );
    let sql = format!("SELECT TRANSFORM(array(1, 2)) USING '{program}' AS (b ARRAY<INT>)");
    udfkit(Path::new("."), &["-e", &sql], "").prints("[2,1]\n");
}

#[test]
fn only_a_line_feed_ends_a_row() {
    transform("s STRING", "length(s)", "a\rb\nc\r\n\r\n\n").prints("3\n2\n1\n0\n");
    transform("s STRING, t STRING", "hex(s), hex(t)", "\r\t\r\n").prints("0D\t0D\n");
    transform("s STRING, n INT", "n", "a\rb\t1\nc\t2\r\n").fails(1, &["line 2", "CR"]);
}

#[test]
fn a_cr_does_not_end_a_block_of_the_input() {
    let folder = super::folder(&[("lines", &("\r".repeat(99) + "\n").repeat(9000))]);
    let arguments = ["transform", "-c", "s STRING", "count(*), min(length(s))"];
    let input = std::fs::File::open(folder.path().join("lines")).unwrap();
    let output = super::command(folder.path(), &arguments).stdin(input).output().unwrap();
    assert_eq!(output.stdout, b"9000\t99\n");
}

#[test]
fn a_value_that_arrives_split_is_refused() {
    for input in ["k\ta\n\n", "k\ta\n \n", "k\ta\nb\n", "k\ta\tb\n"] {
        transform("k STRING, s STRING", "s", input).fails(1, &["has 2 columns", "hex(text)"]);
    }
}

#[test]
fn a_value_that_would_come_back_changed_is_refused() {
    for (select, cause) in [
        (r"concat(s, '\r')", "split"),
        (r"concat(s, '\n')", "split"),
        (r"concat(s, '\t')", "split"),
        (r"array(concat(s, '\002'))", "split"),
        (r"map(s, '\003')", "split"),
        (r"'\\N'", "read as NULL"),
        ("array(nullif(s, s))", "read as NULL"),
        ("array('')", "read as an empty array"),
    ] {
        let outcome = transform("s STRING", select, "a\n");
        outcome.fails(1, &[cause]);
        assert_eq!(outcome.stdout, "", "{select}");
    }
}

#[test]
fn sparks_arrays_of_json_texts_are_not_taken_for_json() {
    let input = "[1]\x02[2]\n{\"a\":1}\n";
    transform("a ARRAY<STRING>", "size(a), a[0]", input).prints("2\t[1]\n1\t{\"a\":1}\n");
}

#[test]
fn a_log_gets_no_values_of_the_failing_row() {
    let outcome = transform("s STRING, n INT", "n", "secret\tx\n");
    outcome.fails(1, &["line 1"]);
    assert!(!outcome.stderr.contains("secret"), "{}", outcome.stderr);
}
