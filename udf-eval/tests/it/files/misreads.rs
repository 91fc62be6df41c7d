//! What Hive would misread in silence stops the query, with its place, cause and remedy.

use super::{ALL, COMMAS, Fixture, LENIENT};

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
        ("No,Who,Score\n1,a,2\n2,b,3\n3,c,4\n", ["line 1", "'skip.header.line.count'='1'"]),
        ("Marks\n\nid,name,mark\n1,a,2\n", ["line 1", "'skip.header.line.count'='3'"]),
        ("Term marks,,\n,,\nid,name,mark\n1,a,2\n", ["line 1", "'skip.header.line.count'='3'"]),
        ("1,a,2\n,Total,2\n\n", ["line 2", "'skip.footer.line.count'='1'"]),
        ("1;a;2,5\n", ["line 1, column 3 (mark)", "FIELDS TERMINATED BY ';'"]),
        ("1\ta\t2\n", ["has 1 field, but the table has 3 columns", r"BY '\t'"]),
        ("1,a,2\n2,\"b, c\",3\n", ["line 2", "OpenCSVSerde"]),
        ("\"1\",\"a\",\"2\"\n", ["line 1, column 1 (id)", "OpenCSVSerde"]),
        ("1,a\\,b,2\n", ["line 1", "ESCAPED BY"]),
        ("1,a,2,\n", ["line 1", "ends with a separator"]),
        ("1,a,2\r\n2,b,3\r\n3,c", ["line 3, column 3 (mark)", "cut short"]),
        ("1,a,2\n,,\n", ["line 2", "empty row"]),
        ("1, a, 2\n", ["line 1", "a space follows every separator"]),
        ("1,a,2\n\u{feff}2,b,3\n", ["line 2", "joined"]),
        ("{\"id\":1,\"name\":\"a\"}\n", ["line 1", "STORED AS JSONFILE"]),
    ] {
        for mut table in [typed(content), strings(content)] {
            table.refuses(ALL, &parts).refuses(COUNT, &parts).refuses(ALL, &["lenient=true"]);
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
        ("INT", "NULL", "NULL DEFINED AS 'NULL'"),
        ("DOUBLE", "1,5", "decimal comma"),
        ("DOUBLE", "1.2.3", "decimal point"),
        ("DOUBLE", "72F", "unit"),
        ("FLOAT", "5d", "unit"),
        ("FLOAT", "1e50", "wider type"),
        ("DOUBLE", "-1e400", "wider type"),
        ("DOUBLE", ".", "order of the columns"),
        ("DOUBLE", "#DIV/0!", "spreadsheet"),
        ("INT", "-", "NULL DEFINED AS"),
        ("BOOLEAN", "1", "true or false"),
        ("DATE", "31/12/2020", "yyyy-MM-dd"),
        ("DATE", "2021-02-29", "real day"),
        ("DATE", "2020-01-02 03:04:05", "TIMESTAMP"),
        ("TIMESTAMP", "2020-01-02T03:04:05Z", "yyyy-MM-dd HH:mm:ss"),
        ("VARCHAR(2)", "abc", "too long"),
        ("BINARY", "a b", "base64"),
        ("ARRAY<INT>", "1,2", "COLLECTION ITEMS"),
        ("MAP<STRING,INT>", "a:1", "MAP KEYS"),
        ("STRUCT<a:INT,b:INT>", "1", "COLLECTION ITEMS"),
    ] {
        let lines = format!("\\N\x01padding\n{value}\x01padding\n");
        Fixture::new(&format!("(v {ty}, s STRING)"), lines)
            .refuses(ALL, &["data, line 2, column 1 (v)", advice]);
    }
}

#[test]
fn a_list_whose_separator_is_not_declared_is_not_one_item() {
    let table = r"(n INT, tags ARRAY<STRING>) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'";
    Fixture::new(table, "1\ta\n2\ta,b\n").refuses(ALL, &["line 2, column 2", "COLLECTION ITEMS"]);
}

#[test]
fn a_total_is_no_row_even_where_its_column_is_not_read() {
    let lines = "1,a,2\n".repeat(3000) + "Total,,6000\n";
    typed(lines).refuses(COUNT, &["line 3001, column 1", "skip.footer.line.count"]);
}

#[test]
fn a_column_that_is_not_read_is_checked_alike_in_every_row() {
    for above in [0, 1500, 3000] {
        let rows = |count| "1,a,2\n".repeat(count);
        let with = |line: &str| typed(rows(above) + line + &rows(3000 - above));
        let line = format!("line {}", above + 1);
        with("Subtotal,a,2\n").refuses(COUNT, &[&line, "column 1 (id)"]);
        with("1,\"a\",2\n").refuses(COUNT, &[&line, "OpenCSVSerde"]);
        with("1.5,a,2\n").gives(COUNT, &["3001"]).refuses(ALL, &[&line]);
        with("\\N,a,NaN\n").gives(COUNT, &["3001"]);
    }
}

#[test]
fn a_total_is_found_even_if_it_is_alone_in_the_last_block() {
    let lines = "1,abc,2\n".repeat((256 << 10) / 8) + "Total,,6000\n";
    strings(lines).refuses(ALL, &["line 32769", "spreadsheet's total"]);
}

#[test]
fn a_skipped_header_must_agree_and_appear_once() {
    let table = format!(
        "(first STRING, last STRING) {COMMAS} TBLPROPERTIES ('skip.header.line.count'='1')"
    );
    Fixture::new(&table, "last,first\na,b\n").refuses(ALL, &["another order", "last, first"]);
    Fixture::new(&table, "x,y\na,b\nx,y\nc,d\n").refuses(ALL, &["line 3", "repeats the header"]);
    Fixture::new(&table, "x,y,z\na,b,c\n").refuses(ALL, &["line 2", "The header has as many"]);
    Fixture::new(&table, "x,y\na,b\n,\n,\n").refuses(ALL, &["line 3", "empty row"]);
}

#[test]
fn a_header_that_names_only_some_columns_must_have_them_in_place() {
    let table = format!(
        "(lat DOUBLE, lon DOUBLE, name STRING) {COMMAS} TBLPROPERTIES ('skip.header.line.count'='1')"
    );
    Fixture::new(&table, "lon,lat,Name of place\n1,2,a\n").refuses(ALL, &["lon, lat, name"]);
    Fixture::new(&table, "Place,Lat,Lon\n3,1,2\n").refuses(ALL, &["name, lat, lon"]);
    Fixture::new(&table, "lat,lng,Name of place\n1,2,a\n").gives(ALL, &["1.0 | 2.0 | a"]);
}

#[test]
fn a_header_of_single_letters_is_no_row() {
    Fixture::new(&format!("(x STRING, y STRING) {COMMAS}"), "x,y\na,b\n")
        .refuses(COUNT, &["line 1", "skip.header.line.count", "name the columns otherwise"]);
}

#[test]
fn javas_suffixes_and_overflow_pass_only_in_a_lenient_read() {
    Fixture::new("(x FLOAT)", "72F\n1e50\n").gives(LENIENT, &["72.0", "Infinity"]);
    Fixture::new("(x FLOAT)", "NaN\n-Infinity\n1.\n").gives(ALL, &["NaN", "-Infinity", "1.0"]);
}

#[test]
fn data_that_only_resembles_a_misread_is_read() {
    Fixture::new(&format!("(a STRING, b STRING) {COMMAS}"), "a,c\n5\" disk,\"x\" y\n,\n")
        .gives(ALL, &["a | c", "5\" disk | \"x\" y", " | "]);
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
