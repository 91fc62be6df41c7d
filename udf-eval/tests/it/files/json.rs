//! STORED AS JSONFILE.

use super::{ALL, Fixture, LENIENT};

fn json(columns: &str, content: &str) -> Fixture {
    Fixture::new(&format!("({columns}) STORED AS JSONFILE"), content)
}

#[test]
fn keys_match_in_any_case_and_order() {
    let lines = "\u{feff}{\"ID\":1,\"s\":{\"Y\":\"é\\u00e9\",\"x\":2},\"other\":[{}]}\r\n\r\n{\"s\":null}\n{\"id\":\"3\"}";
    json("id BIGINT, s STRUCT<x:INT,y:STRING>", lines)
        .gives(ALL, &[r#"1 | {"x":2,"y":"éé"}"#, "NULL | NULL", "3 | NULL"])
        .gives("SELECT count(*) FROM t", &["3"]);
}

#[test]
fn a_key_in_the_columns_own_case_beats_one_in_another() {
    for object in [r#"{"e":1,"E":2}"#, r#"{"E":2,"e":1}"#, r#"{"e":2,"e":1,"E":2}"#] {
        json("e INT", object).gives(ALL, &["1"]);
        json("s STRUCT<e:INT>", &format!(r#"{{"s":{object}}}"#)).gives("SELECT s.e FROM t", &["1"]);
    }
}

#[test]
fn pythons_nan_and_infinity_are_read() {
    json("x ARRAY<DOUBLE>", r#"{"x":[NaN,-Infinity]}"#).gives(ALL, &["[NaN,-Infinity]"]);
}

#[test]
fn reads_collections_and_exact_values() {
    let columns = "a ARRAY<INT>, m MAP<INT,STRING>, d DECIMAL(22,2), ts TIMESTAMP, b BOOLEAN";
    let line = r#"{"a":[1,null],"m":{"1":"x","2":5,"1":"y"},"d":12345678901234567890.12,"ts":"2020-01-02T03:04:05","b":true}"#;
    json(columns, line).gives(
        ALL,
        &[r#"[1,null] | {1:"y",2:"5"} | 12345678901234567890.12 | 2020-01-02 03:04:05 | true"#],
    );
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    json("n INT", "{\"n\":1}\n\n{\"n\":1.9}\n{\"n\":[]}\n")
        .refuses(ALL, &["line 3, column 1 (n)", "not a valid int"])
        .gives(LENIENT, &["1", "1", "NULL"]);
    json("n INT", "{\"n\":{}}").refuses(ALL, &["an object cannot be read as int"]);
}

#[test]
fn a_line_must_be_one_object() {
    for (content, part) in [
        ("[{\"n\":1}]", "not a JSON object"),
        ("{\n\"n\":1\n}", "does not end on its line"),
        ("{\"n\":1}{\"n\":2}", "not valid JSON"),
        ("{'n':1}", "not valid JSON"),
        (r#"{"n":1 "m":2}"#, "not valid JSON"),
        (r#"{"n":1,,"m":NaN}"#, "not valid JSON"),
        (r#"{"n":1,"m":[1 2]}"#, "not valid JSON"),
    ] {
        json("n INT", content).refuses(ALL, &["line 1", part]);
    }
}

#[test]
fn an_absent_key_is_null_whatever_the_other_keys() {
    json("id INT, `date` DATE", r#"{"id":1,"data":"a"}"#).gives(ALL, &["1 | NULL"]);
}

#[test]
fn an_instant_is_shown_in_the_sessions_zone() {
    json("ts TIMESTAMP", r#"{"ts":"2024-01-02T03:04:05.000Z"}"#)
        .gives(ALL, &["2024-01-02 03:04:05"])
        .gives("SET hive.local.time.zone=Asia/Tokyo; SELECT * FROM t", &["2024-01-02 12:04:05"]);
}

#[test]
fn an_object_or_an_array_reads_as_its_text() {
    json("o STRING, a STRING", r#"{ "o" : {"k": [1.50, "}\"\\"]} , "a":[] }"#)
        .gives(ALL, &[r#"{"k": [1.50, "}\"\\"]} | []"#]);
}

#[test]
fn a_lone_surrogate_matters_only_where_it_is_read() {
    json("n INT, s STRING", r#"{"\ud800":0,"s":"\ud83d","n":1}"#)
        .gives("SELECT n FROM t", &["1"])
        .refuses(ALL, &["column 2 (s)", "surrogate"]);
}

#[test]
fn deep_nesting_needs_no_stack() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    json("n INT, a ARRAY<INT>", &format!("{{\"n\":1,\"a\":{deep}}}"))
        .gives("SELECT n FROM t", &["1"])
        .refuses(ALL, &["an array cannot be read as int"]);
}
