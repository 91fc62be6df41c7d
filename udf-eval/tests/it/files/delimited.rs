//! Hive's delimited text. The lenient answers are Apache Hive's.

use std::fmt::Write;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{ALL, COMMAS, Fixture, LENIENT};

const NESTED: &str = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' \
                      COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':'";

#[test]
fn reads_every_primitive_type() {
    let columns = "(a TINYINT, b SMALLINT, c INT, d BIGINT, e FLOAT, f DOUBLE, g DECIMAL(5,2), \
                   h BOOLEAN, i BINARY, j DATE, k TIMESTAMP, l CHAR(3), m VARCHAR(3), n STRING)";
    let lines = "-128,+7,12.0,9223372036854775807,0.1,1e3,1.005,TRUE,YWJj,2020-1-2,\
                 9999-12-31 23:59:59.123456789,é ,ab ,x\n\
                 ,,,,,,,,,,,,,y\n\
                 \\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N\n";
    let first = "-128 | 7 | 12 | 9223372036854775807 | 0.1 | 1000.0 | 1.01 | true | abc | \
                 2020-01-02 | 9999-12-31 23:59:59.123456789 | é   | ab  | x";
    let empty = "NULL | ".repeat(8) + " | NULL | NULL |     |  | y";
    Fixture::new(&format!("{columns} {COMMAS}"), lines)
        .gives(ALL, &[first, &empty, &["NULL"; 14].join(" | ")]);
}

#[test]
fn reads_the_spellings_of_other_programs() {
    let lines = "1,inf,2024-01-02T03:04:05\n0,-inf,2024-01-02T03:04:05.5Z\n\
                 t,nan,2024-01-02 03:04:05+02\nF,-Infinity,2024-01-02T03:04:05-00:30\n";
    Fixture::new(&format!("(b BOOLEAN, d DOUBLE, ts TIMESTAMP) {COMMAS}"), lines).gives(
        "SET hive.local.time.zone=Asia/Tokyo; SELECT * FROM t",
        &[
            "true | Infinity | 2024-01-02 03:04:05",
            "false | -Infinity | 2024-01-02 12:04:05.5",
            "true | NaN | 2024-01-02 10:04:05",
            "false | -Infinity | 2024-01-02 12:34:05",
        ],
    );
}

#[test]
fn reads_nested_types() {
    let columns =
        "(a ARRAY<INT>, m MAP<STRING,INT>, s STRUCT<x:INT,y:STRING>, u UNIONTYPE<INT,STRING>)";
    let lines = "1||\\N,a:1|a:2|b,1|z,1|a|b\n,,,\n\\N,\\N,\\N,\\N\n";
    Fixture::new(&format!("{columns} {NESTED}"), lines).gives(
        ALL,
        &[
            r#"[1,null,null] | {"a":1,"b":null} | {"x":1,"y":"z"} | {1:"a|b"}"#,
            r#"[] | {} | {"x":null,"y":null} | NULL"#,
            "NULL | NULL | NULL | NULL",
        ],
    );
}

#[test]
fn each_depth_has_its_default_separator() {
    let columns =
        "(a ARRAY<ARRAY<INT>>, m MAP<STRING,ARRAY<INT>>, s ARRAY<STRUCT<x:INT,y:MAP<INT,INT>>>)";
    let line = "1\x032\x023\x01a\x031\x042\x02b\x033\x011\x032\x053\x044\x055\n";
    Fixture::new(columns, line)
        .gives(ALL, &[r#"[[1,2],[3]] | {"a":[1,2],"b":[3]} | [{"x":1,"y":{2:3,4:5}}]"#]);
}

#[test]
fn an_escape_protects_the_next_character() {
    let table = r"(a STRING, b STRING, c ARRAY<STRING>) ROW FORMAT DELIMITED
                  FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '|'";
    Fixture::new(table, "a\\,b,c\\nd\\te\\\\,x\\|y|z\n\\N,\\\\N,\\N|q\n")
        .gives(ALL, &["a,b | c\ndte\\ | [\"x|y\",\"z\"]", r#"NULL | \N | [null,"q"]"#]);
}

#[test]
fn null_may_be_spelt_otherwise() {
    Fixture::new(&format!("(a STRING, b INT) {COMMAS} NULL DEFINED AS ''"), ",\n\\N,1\n")
        .gives(ALL, &["NULL | NULL", r"\N | 1"]);
    Fixture::new(&format!("(a INT, b DOUBLE) {COMMAS} NULL DEFINED AS '-1'"), "-1,-1\n-10,-1.0\n")
        .gives(ALL, &["NULL | NULL", "-10 | -1.0"]);
}

#[test]
fn a_separator_may_be_a_number_or_a_property() {
    Fixture::new("(a INT, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '9'", "1\t9\n")
        .gives(ALL, &["1 | 9"]);
    let serde = "(a INT, b STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' \
                 WITH SERDEPROPERTIES ('field.delim'='|', 'serialization.last.column.takes.rest'='true')";
    Fixture::new(serde, "1|x|y\n").gives(ALL, &["1 | x|y"]);
}

#[test]
fn line_ends_a_bom_and_blank_lines_change_nothing() {
    for content in [
        "1,a\n2,b",
        "1,a\r\n2,b\r\n",
        "1,a\r2,b\r",
        "\u{feff}1,a\r\n2,b\n",
        "\n1,a\n\n  \r\n2,b\n\r\n\n",
    ] {
        Fixture::new(&format!("(n INT, s STRING) {COMMAS}"), content)
            .gives(ALL, &["1 | a", "2 | b"]);
    }
}

#[test]
fn a_blank_line_is_a_row_of_one_column() {
    Fixture::new("(s STRING)", "a, \"b\"\r\n\r\n\"c\"\n").gives(ALL, &["a, \"b\"", "", "\"c\""]);
    Fixture::new("(s STRING)", "").gives("SELECT count(*) FROM t", &["0"]);
}

#[test]
fn headers_and_footers_are_skipped() {
    let table = format!(
        "(id INT, name STRING) {COMMAS} \
         TBLPROPERTIES ('skip.header.line.count'='3', 'skip.footer.line.count'='2')"
    );
    Fixture::new(&table, "\u{feff}Title\r\n\r\nid,name\r\n1,a\r\n2,b\r\nTotal\r\n3\r\n\r\n")
        .gives(ALL, &["1 | a", "2 | b"]);
    Fixture::new(&table, "Title\n").gives(ALL, &[]);
}

#[test]
fn another_encoding_can_be_named() {
    let table = "(s STRING) TBLPROPERTIES ('serialization.encoding'='ISO-8859-1')";
    Fixture::new(table, b"P\xe9rec\n").gives(ALL, &["Pérec"]);
}

#[test]
fn a_lenient_read_forgives_what_hive_forgives() {
    let table = format!("(i INT, b BOOLEAN, v VARCHAR(3), y BINARY) {COMMAS}");
    Fixture::new(&table, b"1.9,yes,abcd,YQ,extra\n 1,true\n3000000000,false,\xff,a!\n\n").gives(
        LENIENT,
        &[
            "1 | NULL | abc | a",
            "NULL | true | NULL | NULL",
            "NULL | false | \u{fffd} | a!",
            "NULL | NULL | NULL | NULL",
        ],
    );
    Fixture::new("(i INT) TBLPROPERTIES ('udfkit.text.lenient'='true')", "x\n")
        .gives(ALL, &["NULL"]);
}

#[test]
fn numbers_read_as_their_casts_do() {
    let mut random = StdRng::seed_from_u64(1);
    let mut lines = String::new();
    for _ in 0..5000 {
        let mut digits = |most| -> String {
            (0..random.random_range(1..=most)).map(|_| random.random_range('0'..='9')).collect()
        };
        let (whole, fraction) = (digits(10), digits(7));
        let sign = ["", "-", "+"][random.random_range(0..3)];
        let (integer, real) = (format!("{sign}{whole}"), format!("{sign}{whole}.{fraction}"));
        writeln!(lines, "{integer},{integer},{real},{real},{real}").unwrap();
    }
    let columns = "(whole STRING, i BIGINT, real STRING, d DOUBLE, m DECIMAL(14,3))";
    let mut table = Fixture::new(&format!("{columns} {COMMAS}"), lines);
    let casts =
        "SELECT cast(whole AS BIGINT), cast(real AS DOUBLE), cast(real AS DECIMAL(14,3)) FROM t";
    assert_eq!(table.run("SELECT i, d, m FROM t").unwrap(), table.run(casts).unwrap());
}

/// The first split ends at each place in and around a CRLF.
#[test]
fn a_file_of_several_splits_is_read_once_and_in_order() {
    const SPLIT: usize = 4 << 20;
    for shift in 0..3 {
        let mut lines = format!("0,{}\r\n", "x".repeat(SPLIT - 5 + shift));
        (1..40).for_each(|n| write!(lines, "{n},{}\r\n", "y".repeat(n * 7001)).unwrap());
        let expected: Vec<_> = (0..40).map(|n| n.to_string()).collect();
        let table = format!("(n INT, s STRING) {COMMAS}");
        Fixture::new(&table, &lines)
            .gives("SELECT n FROM t", &expected.iter().map(String::as_str).collect::<Vec<_>>());
        if shift == 1 {
            Fixture::new(&table, lines + "x,y\r\n")
                .refuses("SELECT n FROM t", &["line 41, column 1"]);
        }
    }
}
