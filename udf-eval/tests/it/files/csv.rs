//! OpenCSVSerde.

use super::{ALL, Fixture, LENIENT};

const CSV: &str = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'";

fn csv(content: &str) -> Fixture {
    Fixture::new(&format!("(n INT, s STRING) {CSV}"), content)
}

#[test]
fn quotes_protect_separators_quotes_and_line_ends() {
    csv("\u{feff}\"1\",\"a,b\"\r\n2,\"x\"\"y\"\r\n\r\n3,\"p\r\nq\"\r\n\"\",\"\"\r\n5,5\" c:\\d\r\n6,\\N")
        .gives(ALL, &["1 | a,b", "2 | x\"y", "3 | p\r\nq", "NULL | ", "5 | 5\" c:\\d", "6 | NULL"]);
}

#[test]
fn the_special_characters_can_be_named() {
    let properties =
        r#"WITH SERDEPROPERTIES ('separatorChar'='\t', 'quoteChar'="'", 'escapeChar'='\\')"#;
    Fixture::new(&format!("(n INT, s STRING) {CSV} {properties}"), "1\t'it\\'s, \"so\"\\\\'\n")
        .gives(ALL, &[r#"1 | it's, "so"\"#]);
}

#[test]
fn broken_quoting_is_refused() {
    csv("1,a\n2,\"b\n3,c\n")
        .refuses(ALL, &["line 2", "never closed"])
        .refuses(LENIENT, &["never closed"]);
    csv("1,\"a\n2,\"b\"\n").refuses(ALL, &["line 1", "closing quote"]);
    csv("1,\"a\\\"b\"\n").refuses(ALL, &["escapeChar"]);
    csv("\"1\";\"a\"\n").refuses(ALL, &["'separatorChar'=';'"]);
    csv("1;a\n").refuses(ALL, &["'separatorChar'=';'"]);
}

#[test]
fn errors_count_lines_and_not_records() {
    csv("1,\"a\nb\"\n\"x\",c\n").refuses(ALL, &["line 3, column 1 (n)"]);
}

#[test]
fn a_lenient_read_pads_and_drops() {
    csv("\"1\"\n2,\"b\",c\n").gives(LENIENT, &["1 | NULL", "2 | b"]);
}

#[test]
fn a_split_never_starts_inside_quotes() {
    let record = format!("1,\"{}\"\n", format!("2,{}\n", "x".repeat(997)).repeat(100));
    csv(&record.repeat(90)).gives("SELECT count(*), sum(n) FROM t", &["90 | 90"]);
}

#[test]
fn a_blank_line_is_a_row_of_one_column() {
    Fixture::new(&format!("(s STRING) {CSV}"), "\n\"a\"\r\n\r\n\"\"\nb\r\"c\"")
        .gives(ALL, &["", "a", "", "", "b", "c"]);
    csv("\"1\",").gives(ALL, &["1 | "]);
}

#[test]
fn an_error_shows_the_line_as_it_is_written() {
    let error = csv("1,\"a\r\nb\"\r\n\"x\",\"c,d\"\r\n").run(ALL).unwrap_err();
    assert_eq!(error.row_values(), Some("\"x\",\"c,d\""));
}

#[test]
fn a_quoted_header_is_compared_without_its_quotes() {
    let table = format!("(a STRING, b STRING) {CSV} TBLPROPERTIES ('skip.header.line.count'='1')");
    Fixture::new(&table, "\"b\",\"a\"\n1,2\n").refuses(ALL, &["another order"]);
    Fixture::new(&table, "\"a\",\"b\"\n1,2\n\"a\",\"b\"\n").refuses(ALL, &["line 3", "repeats"]);
}
