//! What Hive would misread in silence stops the query, with its place, cause and remedy.

use super::{ALL, COMMAS, Fixture, LENIENT, VERBATIM};

const COUNT: &str = "SELECT count(*) FROM t";

fn typed(content: impl AsRef<[u8]>) -> Fixture {
    Fixture::new(&format!("(id INT, name STRING, mark DOUBLE) {COMMAS}"), content)
}

fn strings(content: impl AsRef<[u8]>) -> Fixture {
    Fixture::new(&format!("(id STRING, name STRING, mark STRING) {COMMAS}"), content)
}

#[test]
fn the_shape_of_a_file_is_checked_whatever_the_types_and_the_query() {
    for (content, parts) in [
        ("ID,Name,Mark\n1,a,2\n", ["data, line 1", "'skip.header.line.count'='1'"]),
        ("Marks\n\nid,name,mark\n1,a,2\n", ["line 1", "'skip.header.line.count'='3'"]),
        ("Term marks,,\n,,\nid,name,mark\n1,a,2\n", ["line 1", "'skip.header.line.count'='3'"]),
        ("1,a,2\n,Total,2\n\n", ["line 2", "'skip.footer.line.count'='1'"]),
        ("1;a;2,5\n", ["line 1, column 3 (mark)", "FIELDS TERMINATED BY ';'"]),
        ("1\ta\t2\n", ["has 1 field, but the table has 3 columns", r"BY '\t'"]),
        ("1,a,2\n2,\"b, c\",3\n", ["line 2", "OpenCSVSerde"]),
        ("\"1\",\"a\",\"2\"\n", ["line 1", "OpenCSVSerde"]),
        ("1,a,2,\n", ["line 1", "has 4 fields"]),
        ("1,a\\,b,2\n", ["line 1", "ESCAPED BY"]),
        ("1,a,2\r\n2,b,3\r\n3,c", ["line 3, column 3 (mark)", "cut short"]),
        ("1,a,2\n,,\n", ["line 2", "empty row"]),
        ("1,a,2\n\u{feff}2,b,3\n", ["line 2", "joined"]),
        ("{\"id\":1,\"name\":\"a\"}\n", ["line 1", "STORED AS JSONFILE"]),
    ] {
        for mut table in [typed(content), strings(content)] {
            table.refuses(ALL, &parts).refuses(COUNT, &parts);
        }
    }
}

#[test]
fn a_bad_value_is_explained() {
    for (ty, value, advice) in [
        ("INT", "1.5", "DOUBLE or DECIMAL"),
        ("INT", "1.000", "DOUBLE or DECIMAL"),
        ("INT", "3000000000", "wider type"),
        ("TINYINT", "128", "wider type"),
        ("DECIMAL(3,1)", "99.96", "wider type"),
        ("INT", " 1", "spaces"),
        ("INT", "NULL", "'serialization.null.format'='NULL'"),
        ("DOUBLE", "1,5", "decimal comma"),
        ("DOUBLE", "1.2.3", "decimal point"),
        ("DOUBLE", "72F", "unit"),
        ("FLOAT", "5d", "unit"),
        ("FLOAT", "1e50", "wider type"),
        ("DOUBLE", "-1e400", "wider type"),
        ("INT", "-", "serialization.null.format"),
        ("BOOLEAN", "yes", "true, false"),
        ("DATE", "31/12/2020", "yyyy-MM-dd"),
        ("DATE", "2021-02-29", "real day"),
        ("DATE", "2020-01-02 03:04:05", "TIMESTAMP"),
        ("TIMESTAMP", "2020-01-02T03:04", "yyyy-MM-dd HH:mm:ss"),
        ("VARCHAR(2)", "abc", "too long"),
        ("BINARY", "a b", "base64"),
        ("ARRAY<INT>", "1,2", "COLLECTION ITEMS"),
        ("STRUCT<a:INT,b:INT>", "1", "COLLECTION ITEMS"),
    ] {
        let lines = format!("\\N\x01padding\n{value}\x01padding\n");
        Fixture::new(&format!("(v {ty}, s STRING)"), lines)
            .refuses(ALL, &["data, line 2, column 1 (v)", advice]);
    }
}

#[test]
fn a_doubtful_line_can_be_read_without_forgiving_bad_values() {
    for line in ["id,name,mark", "1,\"a\",2", "Total,,2", ",,", "\u{feff}1,a,2"] {
        let content = format!("{}{line}\n", if line.starts_with('\u{feff}') { "\n" } else { "" });
        strings(content)
            .refuses(ALL, &["SET udfkit.files.verbatim=true"])
            .gives(VERBATIM, &[&line.replace(',', " | ")]);
    }
    typed("id,name,mark\n").refuses(VERBATIM, &["not a valid int"]);
    let table = "(name STRING) TBLPROPERTIES ('udfkit.files.verbatim'='true')";
    Fixture::new(table, "name\n").gives(ALL, &["name"]);
}

#[test]
fn a_total_is_no_row_even_where_its_column_is_not_read() {
    let lines = "1,a,2\n".repeat(3000) + "Total,,6000\n";
    typed(lines).refuses(COUNT, &["line 3001", "skip.footer.line.count"]);
}

#[test]
fn a_column_that_is_not_read_is_checked_alike_in_every_row() {
    for above in [0, 1500, 3000] {
        let rows = |count| "1,a,2\n".repeat(count);
        let with = |line: &str| typed(rows(above) + line + &rows(3000 - above));
        let line = format!("line {}", above + 1);
        with("Subtotal,a,2\n").refuses(COUNT, &[&line, "column 1 (id)"]);
        with("1.5,a,2\n").gives(COUNT, &["3001"]).refuses(ALL, &[&line]);
        with("\\N,a,NaN\n").gives(COUNT, &["3001"]);
    }
}

#[test]
fn a_total_is_found_even_if_it_is_alone_in_the_last_block() {
    let lines = "1,abc,2\n".repeat((256 << 10) / 8) + "Total,,6000\n";
    strings(lines).refuses(ALL, &["line 32769", "labelled total"]);
}

#[test]
fn a_skipped_header_must_agree_and_appear_once() {
    let table = format!(
        "(first STRING, last STRING) {COMMAS} TBLPROPERTIES ('skip.header.line.count'='1')"
    );
    Fixture::new(&table, "last,first\na,b\n")
        .refuses(ALL, &["another order", "Column 1 is its field 2"]);
    Fixture::new(&table, "x,y\na,b\nx,y\nc,d\n").refuses(ALL, &["line 3", "repeats the header"]);
    Fixture::new(&table, "x,y,z\na,b,c\n").refuses(ALL, &["line 2", "has 3 fields"]);
    Fixture::new(&table, "x,y\na,b\n,\n,\n").refuses(ALL, &["line 4", "empty row"]);
    Fixture::new(&table, "x, y\na, b\n").refuses(ALL, &["a space follows every separator"]);
}

#[test]
fn a_header_that_names_only_some_columns_must_have_them_in_place() {
    let table = format!(
        "(lat DOUBLE, lon DOUBLE, name STRING) {COMMAS} TBLPROPERTIES ('skip.header.line.count'='1')"
    );
    Fixture::new(&table, "lon,lat,Name of place\n1,2,a\n").refuses(ALL, &["another order"]);
    Fixture::new(&table, "Place,Lat,Lon\n3,1,2\n").refuses(ALL, &["another order"]);
    Fixture::new(&table, "lat,lng,Name of place\n1,2,a\n").gives(ALL, &["1.0 | 2.0 | a"]);
}

#[test]
fn a_header_of_single_letters_is_no_row() {
    Fixture::new(&format!("(x STRING, y STRING) {COMMAS}"), "x,y\na,b\n")
        .refuses(COUNT, &["line 1", "skip.header.line.count"]);
}

#[test]
fn javas_suffixes_and_overflow_pass_only_in_a_lenient_read() {
    Fixture::new("(x FLOAT)", "72F\n1e50\n").gives(LENIENT, &["72.0", "Infinity"]);
    Fixture::new("(x FLOAT)", "NaN\n-Infinity\n1.\n").gives(ALL, &["NaN", "-Infinity", "1.0"]);
}

#[test]
fn data_that_only_resembles_a_misread_is_read() {
    let pairs = format!("(a STRING, b STRING) {COMMAS}");
    let tabs = r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'";
    Fixture::new(&pairs, "a,c\n,\n5\" disk,\"x\"\n")
        .gives(ALL, &["a | c", " | ", "5\" disk | \"x\""]);
    Fixture::new(&pairs, "Toronto,M5V\nBerlin,10115\nParis,75001\nRome,00118\n")
        .gives(COUNT, &["4"]);
    Fixture::new(&pairs, "x, y\n").gives(ALL, &["x |  y"]);
    Fixture::new(&format!("(s STRING, tags ARRAY<STRING>) {tabs}"), "\"q\"\ta,b\n")
        .gives(ALL, &[r#""q" | ["a,b"]"#]);
    Fixture::new(
        "(word STRING) TBLPROPERTIES ('skip.header.line.count'='1')",
        "word\nword\nx\nword\n",
    )
    .gives(ALL, &["word", "x", "word"]);
}

#[test]
fn the_row_stays_out_of_the_message() {
    let error = typed("1,a,2\n2,secret\x1b,x\n").run(ALL).unwrap_err();
    assert!(!error.to_string().contains("secret"));
    assert_eq!(error.row_values(), Some(r"2,secret\u{1b},x"));
}

#[test]
fn a_file_that_is_not_utf8_text_is_named() {
    typed(b"1,a,2\n2,P\xe9rec,3\n").refuses(COUNT, &["line 2", "UTF-8", "serialization.encoding"]);
    for (content, kind) in [
        (&b"\xff\xfe1\0,\0"[..], "UTF-16"),
        (b"1\0,\0a\0,\0", "UTF-16"),
        (b"PK\x03\x04", "workbook"),
        (b"BZh91AY&SY", "bzip2"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"PAR1\x15\x04", "STORED AS PARQUET"),
    ] {
        Fixture::new("(s STRING)", content).refuses(ALL, &[kind]).refuses(LENIENT, &[kind]);
    }
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let mut lines = b"short\n".to_vec();
    lines.resize(65 << 20, b'x');
    Fixture::new("(s STRING)", lines).refuses(COUNT, &["line 2", "limit of 64 MiB"]);
}
