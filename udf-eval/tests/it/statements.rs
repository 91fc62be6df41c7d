use udfkit_eval::Session;

use crate::support::{check, check_errors, error, run, session};

#[test]
fn scripts_have_comments_settings_and_variables() {
    check(&[
        ("\u{feff}-- it's; a comment\r\nSELECT /* ; */ 1;; -- ${hivevar:unset}", "1"),
        (
            "SET hivevar:n = 1 + 1; SET a.b=--x/*y; SELECT ${n}, ${hivevar:n}, '${hiveconf:a.b}'",
            "2 2 --x/*y",
        ),
        ("SELECT '${group} ${'", "${group} ${"),
        ("SET a=b c -- why\n; SET a", "a=b c"),
        ("SET nothing", "nothing is undefined"),
    ]);
    check_errors(&[
        ("SELECT '${hivevar:day}'", "${hivevar:day} is not set"),
        ("SET udfkit.threads=0", "udfkit.threads must be"),
        ("SELECT twelfth(0); SELECT 1", "zero"),
        ("SELECT 1 /* open", "comment"),
    ]);
}

#[test]
fn tables_are_created_listed_and_dropped() {
    let create = "CREATE EXTERNAL TABLE U (A int COMMENT 'c', b struct<date:array<array<string>>>)";
    check(&[
        (&format!("{create}; DESC u"), "a int|b struct<date:array<array<string>>>"),
        (&format!("{create}; SHOW TABLES"), "t|u"),
        (&format!("{create}; SELECT count(*) FROM default.u"), "0"),
        ("CREATE TABLE IF NOT EXISTS t (a int); SELECT count(*) FROM t", "6"),
        ("DROP TABLE t; DROP TABLE IF EXISTS t; SHOW TABLES", ""),
    ]);
    check_errors(&[("CREATE TABLE t (a int)", "exists already")]);
}

#[test]
fn functions_are_described_in_hives_layout() {
    check(&[
        ("SHOW FUNCTIONS LIKE 'TWEL*|*zenth|try'", "dozenth|try|twelfth"),
        ("SHOW FUNCTIONS LIKE 't%%f.*h|tw?lfth|[t]ry|<=>'", "<=>|twelfth"),
        ("DESCRIBE FUNCTION nothing", "Function 'nothing' does not exist."),
        ("DESCRIBE FUNCTION pick", "There is no documentation for function 'pick'"),
    ]);
    let text = session().sql("DESCRIBE FUNCTION EXTENDED twelfth").unwrap().to_hive_text();
    let expected = "\
twelfth(x) - Divides 12 by `x`.
Synonyms: dozenth
It fails on zero.
Example:
  > SELECT twelfth(4);
  3
Signatures:
  twelfth(x int) -> int
Function class:com.example.Twelfth
Function type:TEMPORARY
";
    assert_eq!(text, expected);
    assert!(!run(&mut session(), "DESCRIBE FUNCTION <=>").contains("does not exist"));
}

#[test]
fn explain_shows_pruning_overloads_and_conversions() {
    let plan = run(&mut session(), "EXPLAIN SELECT twelfth(cast(x AS tinyint)) FROM t LIMIT 2");
    for part in ["Scan t (x)|Limit 2|", "uses twelfth(x int) -> int", "from tinyint to int"] {
        assert!(plan.contains(part), "{plan}");
    }
}

#[test]
fn explain_shows_each_conversion_once() {
    check(&[(
        "EXPLAIN SELECT twelfth(cast(x AS tinyint)) a, nvl(x, k) b FROM t",
        "Scan t (k, x)|Compute twelfth(cast(x as tinyint)): int\
         |  twelfth(cast(x as tinyint)) uses twelfth(x int) -> int\
         |    converts cast(x as tinyint) from tinyint to int\
         |Compute nvl(x, k): string|  converts x from int to string|Output a int, b string",
    )]);
}

#[test]
fn a_prompt_waits_for_a_semicolon_outside_quotes() {
    assert!(Session::is_complete("SELECT 1; -- one") && !Session::is_complete("SELECT ';"));
}

#[test]
fn what_is_not_implemented_is_refused_by_name() {
    check_errors(&[
        ("SELECT 1 FROM t JOIN t u ON true", "Hive, Spark or DataFusion"),
        ("SELECT 1 FROM t, t u", "joins"),
        ("SELECT rank() OVER (ORDER BY x) FROM t", "window functions"),
        ("SELECT sum(x) OVER (PARTITION BY x ROWS 1 PRECEDING) FROM t", "window functions"),
        ("SELECT 'a' LIKE ANY ('a', 'b')", "LIKE ANY is not supported"),
        ("SELECT 'a' not like all ('a')", "LIKE ALL is not supported"),
        ("SELECT (SELECT 1)", "a sub-query outside FROM"),
        ("SELECT 1 IN (SELECT 1)", "a sub-query outside FROM"),
        ("SELECT sum(x) FILTER (WHERE x > 1) FROM t", "FILTER"),
        ("SELECT collect_list(x ORDER BY x) FROM t", "ORDER BY"),
        ("SELECT k FROM t GROUP BY k WITH ROLLUP", "WITH ROLLUP"),
        ("SELECT 1 FROM t TABLESAMPLE (1 ROWS)", "TABLESAMPLE"),
        ("SELECT 1 EXCEPT SELECT 1", "EXCEPT"),
        ("SELECT 'a' LIKE 'a' ESCAPE '!'", "ESCAPE"),
        ("SELECT date '2020-01-01' + INTERVAL '1' DAY", "INTERVAL"),
        ("INSERT INTO t VALUES (1)", "INSERT is not supported"),
        ("SELECT * FROM (VALUES (1)) v", "SELECT stack("),
        ("CREATE VIEW v AS SELECT 1", "CREATE VIEW"),
        ("CREATE TABLE u AS SELECT 1", "CREATE TABLE … AS"),
        ("CREATE TABLE u (a int) SKEWED BY (a) ON (1)", "SKEWED BY"),
        ("SELEC 1", "expected a statement"),
        ("SELECT 1, FROM t", "expected an expression, found FROM"),
        ("SELECT 1 +", "found the end of the statement"),
    ]);
}

#[test]
fn errors_point_into_the_script() {
    for (script, place) in [
        (
            "SELECT 1;\n\nSELECT k,\n  '日本', y FROM t",
            "at line 4, column 9:\n    '日本', y FROM t\n            ^",
        ),
        (
            "SELECT 1; SELECT twelfth(x) FROM t",
            "at line 1, column 18:\n  SELECT twelfth(x) FROM t\n         ^",
        ),
        ("SELECT 1 + 2 * ((true))", "at line 1, column 14:"),
        ("SELECT pick(false, 1, twelfth(x)) FROM t", "at line 1, column 23:"),
        ("SELECT (1", "at line 1, column 10:"),
    ] {
        let message = error(script);
        assert!(message.contains(place), "{message}");
        assert_eq!(message.matches("at line").count(), 1, "{message}");
    }
}

#[test]
fn rows_print_as_a_table() {
    let rows = Session::new().unwrap().sql("SELECT 7 AS total, '日本\\n' AS s").unwrap();
    let expected = "\
+-------+--------+
| total | s      |
+-------+--------+
|     7 | 日本\\n |
+-------+--------+";
    assert_eq!(rows.to_string(), expected);
}

#[test]
fn batches_have_arrows_timestamps() {
    use arrow_schema::{DataType, TimeUnit};
    let mut session = session();
    let mut type_of =
        |sql: &str| session.sql(sql).unwrap().batches()[0].column(0).data_type().clone();
    let nanoseconds = DataType::Timestamp(TimeUnit::Nanosecond, None);
    let list = DataType::new_list(nanoseconds.clone(), true);
    assert_eq!(type_of("SELECT timestamp '2020-01-01 00:00:00' FROM t WHERE false"), nanoseconds);
    assert_eq!(type_of("SELECT array(timestamp '2020-01-01 00:00:00')"), list);
    let far = "SELECT timestamp '9999-12-31 00:00:00'";
    assert_eq!(type_of(far), DataType::Timestamp(TimeUnit::Microsecond, None));
    assert!(session.stream(far).unwrap().next().unwrap().is_err());
}

#[test]
fn the_evaluators_own_errors_have_kinds() {
    use udfkit::ErrorKind::*;
    for (sql, kind) in [
        ("SELECT 1 +", Syntax),
        ("ADD JAR", Syntax),
        ("SELECT * FROM t JOIN t", Unsupported),
        ("CREATE TABLE u (n INT) STORED AS ORC", Unsupported),
        ("SELECT y FROM t", InvalidQuery),
        ("SELECT k, sum(x) FROM t", InvalidQuery),
        ("CREATE TABLE t (n INT)", InvalidQuery),
        ("SELECT nosuch(1)", UnknownFunction),
        ("SELECT if(1, 2, 3)", WrongArguments),
        ("SELECT twelfth(x) FROM t", Failed),
    ] {
        assert_eq!(session().sql(sql).unwrap_err().kind(), kind, "{sql}");
    }
}
