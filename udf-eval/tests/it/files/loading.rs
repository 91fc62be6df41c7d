//! CREATE TABLE's clauses, LOCATION and LOAD DATA.

use std::fs;

use tempfile::TempDir;

use super::{ALL, Fixture};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

#[test]
fn a_location_is_listed_for_each_query_without_its_hidden_files() {
    let folder = folder(&[
        ("b", "n\n2\n"),
        ("a", "n\n1\n"),
        ("c/d", "n\n3\n"),
        ("_SUCCESS", "\nx"),
        (".a.crc", "\nx"),
    ]);
    let create = format!(
        "CREATE EXTERNAL TABLE e (n INT) LOCATION 'file://{}' TBLPROPERTIES ('skip.header.line.count'='1')",
        folder.path().display()
    );
    let mut table = Fixture::new("(n INT)", "");
    table.gives(&create, &[]).gives("SELECT * FROM e", &["1", "2", "3"]);
    fs::write(folder.path().join("e"), "n\n4\n").unwrap();
    table.gives("SELECT sum(n) FROM e", &["10"]);
}

#[test]
fn folders_give_the_values_of_partitions() {
    let folder = folder(&[
        ("day=2024-01-02/City=S%C3%A3o%2FPaulo/a", "1\n2\n"),
        ("day=__HIVE_DEFAULT_PARTITION__/city=a=b/more/a", "3\n"),
    ]);
    let create = |partitions| {
        let path = folder.path().display();
        format!(
            "DROP TABLE t; CREATE TABLE t (n INT) PARTITIONED BY ({partitions}) LOCATION '{path}'; {ALL}"
        )
    };
    Fixture::new("(n INT)", "")
        .gives(
            &create("day DATE, city STRING"),
            &["1 | 2024-01-02 | São/Paulo", "2 | 2024-01-02 | São/Paulo", "3 | NULL | a=b"],
        )
        .gives("SELECT count(*) FROM t WHERE day = '2024-01-02'", &["2"])
        .gives("SELECT city, n FROM t WHERE day IS NULL", &["a=b | 3"])
        .refuses(&create("day INT"), &["column `day`", "not a valid int"])
        .refuses(&create("hour INT"), &["no folder named hour="])
        .refuses(&create("n INT"), &["two columns are named `n`"]);
}

#[test]
fn a_delta_table_is_refused_but_for_a_file_that_is_named() {
    let folder = folder(&[("d/_delta_log/0.json", "{}"), ("d/day=1/part", "1\n")]);
    let load =
        |path| format!("LOAD DATA INPATH '{}/{path}' INTO TABLE t; {ALL}", folder.path().display());
    let mut table = Fixture::new("(n INT)", "");
    for path in ["", "d", "d/day=1", "d/*/part"] {
        table.refuses(&load(path), &["Delta table"]);
    }
    table.gives(&load("d/day=1/part"), &["1"]);
}

#[test]
fn load_data_adds_or_replaces_and_leaves_the_files_alone() {
    let folder = folder(&[("a.txt", "1\n"), ("b.txt", "2\n"), ("c[1].csv", "3\n")]);
    let load = |name, how| {
        format!("LOAD DATA INPATH '{}/{name}' {how} TABLE t; {ALL}", folder.path().display())
    };
    Fixture::new("(n INT)", "0\n")
        .gives(&load("*.txt", "INTO"), &["0", "1", "2"])
        .gives(&load("c[1].csv", "OVERWRITE INTO"), &["3"])
        .gives(&load("", "OVERWRITE INTO"), &["1", "2", "3"])
        .refuses(&load("*.gz", "OVERWRITE INTO"), &["no files match"])
        .refuses(&load("missing", "INTO"), &["cannot read", "missing"])
        .gives("SELECT count(*) FROM t", &["3"])
        .gives("DROP TABLE t", &[]);
    assert_eq!(fs::read_to_string(folder.path().join("a.txt")).unwrap(), "1\n");
}

#[cfg(unix)]
#[test]
fn a_device_is_no_empty_table() {
    Fixture::new("(n INT)", "")
        .refuses("LOAD DATA INPATH '/dev/null' INTO TABLE t", &["pipe or a device"]);
}

#[test]
fn what_is_not_implemented_is_refused_by_name() {
    let mut table = Fixture::new("(n INT)", "");
    for (clauses, part) in [
        ("STORED AS ORC", "ORC"),
        ("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'", "RegexSerDe"),
        ("ROW FORMAT DELIMITED STORED AS PARQUET", "different formats"),
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY '||'", "one ASCII character"),
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY ','", "escape"),
        ("ROW FORMAT DELIMITED LINES TERMINATED BY '|'", "LINES TERMINATED BY"),
        ("LOCATION 's3://bucket/key'", "s3://"),
        ("TBLPROPERTIES ('skip.header.lines.count'='1')", "skip.header.lines.count"),
        ("TBLPROPERTIES ('skip.header.line.count'='yes')", "number of lines"),
        ("TBLPROPERTIES ('serialization.encoding'='UTF-16')", "UTF-16"),
    ] {
        table.refuses(&format!("CREATE TABLE u (n INT) {clauses}"), &[part]);
    }
    table.refuses("SET udfkit.text.lenient=yes; SELECT * FROM t", &["true or false"]);
}

#[cfg(feature = "formats")]
#[test]
fn gzip_is_unpacked_and_must_be_whole() {
    use std::io::Write;

    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all("\u{feff}n\n1\n2\n".as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    let table = "(n INT) TBLPROPERTIES ('skip.header.line.count'='1')";
    Fixture::new(table, &packed).gives(ALL, &["1", "2"]);
    Fixture::new(table, &packed[..packed.len() - 6]).refuses(ALL, &["data"]);
}
