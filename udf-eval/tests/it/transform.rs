//! `SELECT TRANSFORM … USING`, with the programs that every Unix has.

use udfkit_eval::Session;

/// A hundred thousand rows: far more than a pipe holds.
fn many() -> String {
    let digits = "explode(array(0, 1, 2, 3, 4, 5, 6, 7, 8, 9))";
    let views: String =
        ["b", "c", "d", "e"].map(|n| format!(" LATERAL VIEW {digits} {n} AS {n}")).concat();
    format!("(SELECT {digits} AS a) t{views}")
}

fn run(sql: &str) -> Result<String, String> {
    let mut session = Session::new().unwrap();
    session.allow_programs();
    session.sql(sql).map(|rows| rows.to_hive_text()).map_err(|error| error.to_string())
}

#[test]
fn rows_pass_through_a_program() {
    for (sql, expected) in [
        ("SELECT TRANSFORM('a', NULL, 1.5) USING 'tr a b' AS (x, y, z DOUBLE)", "b\tNULL\t1.5\n"),
        ("SELECT TRANSFORM('a') USING 'cat'", "a\tNULL\n"),
        ("SELECT value FROM (SELECT TRANSFORM(1, 2, 3) USING 'cat') t", "2\t3\n"),
        ("SELECT TRANSFORM(map(1, 'a\tb')) USING 'cat' AS m", "{1:\"a\\tb\"}\n"),
        ("SELECT TRANSFORM(cast('hi' AS BINARY)) USING 'cat' AS b", "aGk=\n"),
        (r#"SELECT TRANSFORM(2, 3) USING 'awk "{print $1 * $2}"' AS n INT"#, "6\n"),
        (r"SELECT TRANSFORM('1,2') USING 'tr , \\002' AS (xs ARRAY<INT>)", "[1,2]\n"),
        ("SELECT TRANSFORM('\"q\"', ' x') USING 'cat' AS (q, x)", "\"q\"\t x\n"),
        (
            "FROM (SELECT explode(array(1, 2, 10, 9)) AS n) t
             SELECT TRANSFORM(*) USING 'cat' AS m INT WHERE n > 1 ORDER BY m DESC LIMIT 2",
            "10\n9\n",
        ),
        (r"SELECT TRANSFORM(array('a\rb')) USING 'cat' AS a", "[\"a\\rb\"]\n"),
        // Hadoop ends a line of a program's output at a CR too.
        (r#"SELECT TRANSFORM(1) USING 'printf "a\\r\\nb\\rc"' AS s"#, "a\nb\nc\n"),
        ("SELECT TRANSFORM(count(*)) USING 'cat' AS n FROM (SELECT 1 AS a) t GROUP BY a", "1\n"),
    ] {
        assert_eq!(run(sql).as_deref(), Ok(expected), "{sql}");
    }
}

#[test]
fn a_row_format_with_an_escape_carries_any_value() {
    let format = r"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '|'";
    let values = r"'a,b\nc\\', '\\N', array('x|y', NULL), map('k', named_struct('n', 1, 'd', DATE '2020-01-02'))";
    let columns = "s, t, a ARRAY<STRING>, m MAP<STRING,STRUCT<n:INT,d:DATE>>";
    let through =
        run(&format!("SELECT TRANSFORM({values}) {format} USING 'cat' AS ({columns}) {format}"));
    assert_eq!(through.unwrap(), run(&format!("SELECT {values}")).unwrap());
}

#[test]
fn no_full_pipe_blocks_another() {
    let many = many();
    for (program, count) in
        [("cat", 100_000), ("sort", 100_000), ("head -3", 3), ("tee /dev/stderr", 100_000)]
    {
        let sql = format!(
            "SELECT count(*) FROM (SELECT TRANSFORM(a, b, c, d, e) USING '{program}' FROM {many}) u"
        );
        assert_eq!(run(&sql).unwrap(), format!("{count}\n"), "{program}");
    }
}

#[test]
fn a_limit_ends_an_endless_program() {
    assert_eq!(run("SELECT TRANSFORM(1) USING 'yes' AS y LIMIT 2").unwrap(), "y\ny\n");
}

#[test]
fn failures_name_their_cause() {
    for (sql, parts) in [
        (
            r#"SELECT TRANSFORM(1) USING 'sh -c "echo oh no >&2; exit 3"'"#,
            ["exit status: 3", "oh no"],
        ),
        (
            r#"SELECT TRANSFORM(1) USING 'sh -c "printf x; echo half >&2; exit 1"' AS (a, b)"#,
            ["status: 1", "half"],
        ),
        ("SELECT TRANSFORM(1) USING 'no-such-program'", ["cannot run", "no-such-program"]),
        ("SELECT TRANSFORM(1) USING 'cat | sort'", ["no shell", "sh -c"]),
        (
            "SELECT TRANSFORM('x') USING 'cat' AS n INT",
            ["the output of `cat`, line 1", "not a valid int"],
        ),
        ("SELECT TRANSFORM(1, 2) USING 'cat' AS n", ["2 fields", "1 column"]),
        ("SELECT TRANSFORM('a\\tb') USING 'cat'", ["separator", "split"]),
        ("SELECT TRANSFORM('a\\rb') USING 'cat'", ["line end", "hex(text)"]),
        (r"SELECT TRANSFORM('\\N') USING 'cat'", ["read as NULL", "hex(text)"]),
        ("SELECT TRANSFORM(1) USING 'echo' AS (a, b)", ["1 field", "2 columns"]),
        (
            "SELECT TRANSFORM(assert_true(n < 2)) USING 'cat' FROM (SELECT explode(array(1, 2)) AS n) t",
            ["assert_true", "line 1"],
        ),
    ] {
        let message = run(sql).unwrap_err();
        assert!(parts.iter().all(|part| message.contains(part)), "{sql}: {message}");
    }
}

#[test]
fn programs_are_off_until_allowed() {
    let error = Session::new().unwrap().sql("SELECT TRANSFORM(1) USING 'cat'").unwrap_err();
    assert!(error.to_string().contains("allow_programs"), "{error}");
}
