//! `FROM 'path'`.

use std::io::Write;

use flate2::write::GzEncoder;
use tempfile::TempDir;
use udfkit_core::Result;
use udfkit_eval::Session;

/// The columns and the rows of a folder with these files, with ` | ` between the cells.
fn read(files: &[(&str, &[u8])]) -> Result<String> {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let rows = Session::new()?.sql(&format!("SELECT * FROM '{}' t", folder.path().display()))?;
    let columns: Vec<_> = rows.columns().iter().map(|(name, ty)| format!("{name} {ty}")).collect();
    Ok(format!("{}\n{}", columns.join(", "), rows.to_hive_text().replace('\t', " | ")))
}

#[track_caller]
fn refuses(files: &[(&str, &[u8])], part: &str) {
    let message = read(files).unwrap_err().to_string();
    assert!(message.contains(part), "no `{part}` in: {message}");
}

const PEOPLE: &str = "id bigint, name string, paid double, born date, new boolean
1 | Lee, Al | 1.5 | 2001-02-03 | true
2 | Bo | NULL | NULL | false
";

#[test]
fn a_csv_reads_the_same_however_it_was_saved() {
    let clean = "Id,Name,paid,born,new\n1,\"Lee, Al\",1.50,2001-02-03,TRUE\n2,Bo,,,false\n";
    let separated = |by: &str| clean.replace(',', by).replace(&format!("Lee{by}"), "Lee,");
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(clean.as_bytes()).unwrap();
    for (name, content) in [
        ("people.csv", clean.into()),
        ("PEOPLE.CSV", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("people.csv", format!("\n\n{clean}\n\n").into()),
        ("people.csv", separated(";").into()),
        ("people.csv", separated("|").into()),
        ("people.tsv", separated("\t").into()),
        ("people.csv.gz", packed.finish().unwrap()),
    ] {
        assert_eq!(read(&[(name, &content)]).unwrap(), PEOPLE, "{name}");
    }
}

#[test]
fn a_column_whose_text_would_not_survive_is_a_string() {
    let type_of = |late: &str| {
        let content = format!("code\n{}{late}\n", "7\n".repeat(20_000));
        read(&[("a.csv", content.as_bytes())]).unwrap().lines().next().unwrap().to_owned()
    };
    for text in
        ["01234", "+44", "12E3", "7f", " 7", "123456789012345678901", "0.10000000000000000001"]
    {
        assert_eq!(type_of(text), "code string", "{text}");
    }
    for text in ["0.5", "-2.50", "1.5e-7", "1e+20", "0.30000000000000004"] {
        assert_eq!(type_of(text), "code double", "{text}");
    }
    assert_eq!(type_of("-9223372036854775808"), "code bigint");
}

#[test]
fn an_ambiguous_csv_is_refused_with_a_way_out() {
    for (content, cause) in [
        ("Sales report\na;b\n1;2\n", "is it a title?"),
        ("# Sales\n# 2024\na;b\n1;2\n3;4\n", "is it a title?"),
        ("Sales report,,\na,b,c\n1,2,3\n", "is it a title?"),
        ("1,Al\n2,Bo\n", "may be a row and no header"),
        ("a;b|c\n1;2|3\n", "several kinds of separator"),
        ("a,b\n1,2,3\n", "line 2"),
        ("", "the file is empty"),
    ] {
        refuses(&[("a.csv", content.as_bytes())], cause);
        refuses(&[("a.csv", content.as_bytes())], "CREATE TABLE");
    }
}

#[test]
fn a_first_or_last_column_may_have_no_name() {
    let rows = read(&[("a.csv", b",a,b,\n0,x,y,\n")]).unwrap();
    assert_eq!(rows, "_c0 bigint, a string, b string, _c3 string\n0 | x | y | \n");
}

#[test]
fn one_column_may_hold_other_separators() {
    assert_eq!(read(&[("a.csv", b"tags\na|b\nc\n")]).unwrap(), "tags string\na|b\nc\n");
}

#[test]
fn files_must_agree() {
    assert_eq!(
        read(&[("a.csv", b"n\n1\n"), ("b.csv", b"n\n2.5\n")]).unwrap(),
        "n double\n1.0\n2.5\n"
    );
    refuses(&[("a.csv", b"x,y\n1,2\n"), ("b.csv", b"y,x\n1,2\n")], "the header differs");
    refuses(&[("a.csv", b"n\n1\n"), ("b.json", b"{}")], "different formats");
    refuses(&[("a.txt", b"n\n1\n")], "CREATE TABLE");
}

#[test]
fn json_lines_keep_nested_values_and_long_numbers() {
    let lines = "\u{feff}{\"Id\":1,\"big\":1,\"tags\":[\"a\"]}\r\n\r\n\
                 {\"Id\":2.5,\"big\":123456789012345678901,\"at\":{\"zip\":\"01234\"}}";
    assert_eq!(
        read(&[("a.jsonl", lines.as_bytes())]).unwrap(),
        "at struct<zip:string>, big string, id double, tags array<string>\n\
         NULL | 1 | 1.0 | [\"a\"]\n{\"zip\":\"01234\"} | 123456789012345678901 | 2.5 | NULL\n"
    );
    let odd = br#"{"x":NaN,"s":[{"t":1},null],"\ud800":0}"#;
    assert_eq!(
        read(&[("a.json", odd)]).unwrap(),
        "s array<struct<t:bigint>>, x double\n[{\"t\":1},null] | NaN\n"
    );
    refuses(&[("a.json", b"[{\"a\":1}]")], "one JSON object");
    refuses(&[("a.json", b"{\"a\":1}\n{\"a\":")], "line 2");
}

#[test]
fn parquet_is_known_by_its_footer() {
    for name in ["a.parquet", "000000_0"] {
        assert_eq!(
            read(&[(name, &super::parquet::file())]).unwrap(),
            "id bigint, name string, xs array<int>\n1 | a | [1,null]\n2 | NULL | NULL\n3000000000 | c | []\n"
        );
    }
    refuses(&[("a.parquet", &super::parquet::twins())], "two columns are named `ab`");
    refuses(&[("a.parquet", b"PAR1")], "whole Parquet file");
}
