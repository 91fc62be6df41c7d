//! Any bytes, as a file. The first byte picks the table.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use tempfile::TempDir;
use udfkit_fuzz::{run, session};

const COLUMNS: [&str; 6] = [
    "first STRING, second STRING, third STRING",
    "i INT, d DOUBLE, m DECIMAL(9,2)",
    "b BOOLEAN, day DATE, ts TIMESTAMP, y BINARY, c CHAR(2), f FLOAT, t TINYINT",
    "a ARRAY<STRING>, m MAP<INT,ARRAY<BIGINT>>",
    "s STRUCT<x:INT,y:VARCHAR(2)>, u UNIONTYPE<INT,STRING>",
    "line STRING",
];
const COMMAS: &str = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','";
const FORMATS: [&str; 6] = [
    COMMAS,
    r"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'
      COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':' NULL DEFINED AS ''",
    "ROW FORMAT SERDE 'OpenCSVSerde'",
    r"ROW FORMAT SERDE 'OpenCSVSerde' WITH SERDEPROPERTIES ('escapeChar'='\\')",
    "STORED AS JSONFILE",
    "ROW FORMAT SERDE 'LazySimpleSerDe' WITH SERDEPROPERTIES ('field.delim'=',',
     'skip.header.line.count'='1', 'skip.footer.line.count'='1', 'serialization.encoding'='GBK')",
];

fuzz_target!(|input: &[u8]| {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let Some((&choice, content)) = input.split_first() else { return };
    let (columns, format) = (usize::from(choice) % 6, FORMATS[usize::from(choice) / 6 % 6]);
    std::fs::write(FOLDER.path().join("data"), content).unwrap();

    let mut session = session();
    let mut read = |columns: &str, select: &str, lenient: bool| {
        let folder = FOLDER.path().display();
        let script = format!(
            "SET udfkit.text.lenient={lenient}; DROP TABLE t;
             CREATE TABLE t ({columns}) {format} LOCATION '{folder}'; SELECT {select} FROM t"
        );
        run(&mut session, &script)
    };
    let strict = read(COLUMNS[columns], "*", false);
    let lenient = read(COLUMNS[columns], "*", true);
    assert!(lenient.is_ok() || strict.is_err(), "only the lenient read failed: {lenient:?}");

    let (Ok(lenient), Ok(text), COMMAS) = (lenient, str::from_utf8(content), format) else {
        return;
    };
    // The reader takes `inf` and `nan` in any case, and CAST does not.
    let has_word = ["inf", "nan"].iter().any(|word| text.to_lowercase().contains(word));
    if columns == 0 {
        assert_eq!(lenient, split_plainly(text));
    } else if columns == 1 && !has_word && !text.contains(|c: char| c <= ' ' && c != '\n') {
        let casts = "cast(first AS INT), cast(second AS DOUBLE), cast(third AS DECIMAL(9,2))";
        assert_eq!(lenient, read(COLUMNS[0], casts, true).unwrap());
    }
});

/// What Hive makes of three columns of strings.
fn split_plainly(text: &str) -> String {
    let text =
        text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
    let rows = text.lines().map(|line| {
        let fields = line.split(',').chain([r"\N"; 2]).take(3);
        fields
            .map(|field| if field == r"\N" { "NULL" } else { field })
            .collect::<Vec<_>>()
            .join("\t")
            + "\n"
    });
    rows.collect()
}
