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
