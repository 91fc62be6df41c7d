//! Deep and long SQL, on the test harness's threads, whose stacks are 2 MB.

use crate::support::{check_errors, run, session};

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("SELECT {}{middle}{} FROM t LIMIT 1", open.repeat(depth), close.repeat(depth))
}

#[test]
fn deep_expressions_are_refused() {
    for (open, close) in [
        ("(", ")"),
        ("abs(", ")"),
        ("NOT ", ""),
        ("- ", ""),
        ("CASE WHEN true THEN ", " END"),
        ("CAST(", " AS int)"),
        ("1 IN (", ")"),
        ("", " + 1"),
        ("", " IS NULL"),
        ("", "[0]"),
        ("", ".a"),
    ] {
        check_errors(&[(&nested(open, "x", close, 10_000), "nested more than 1000 deep")]);
    }
    check_errors(&[(&nested("", "x", " + 1", 100_000).replace("FROM", "+ FROM"), "expected")]);
}

#[test]
fn deep_queries_and_types_are_refused() {
    let doubling = (1..40)
        .map(|n| format!(", q{n} AS (FROM q{0} SELECT 1 UNION ALL FROM q{0} SELECT 1)", n - 1));
    let doubling =
        format!("WITH q0 AS (SELECT 1){} SELECT 1 FROM q39", doubling.collect::<String>());
    check_errors(&[
        (&nested("* FROM (SELECT ", "1", ") s", 10_000), "nested more than 100 deep"),
        (&doubling, "over 1000 SELECTs"),
        (&nested("array(", "x", ")", 101), "100 deep"),
        (&nested("struct(", "x", ")", 101), "100 deep"),
        (
            &format!("SELECT cast(NULL AS {}int{})", "array<".repeat(10_000), ">".repeat(10_000)),
            "deep",
        ),
        (&format!("SELECT '{}'", "x".repeat(5 << 20)), "longer than 4 MiB"),
    ]);
}

#[test]
fn what_is_within_the_limits_runs() {
    let list: Vec<String> = (3..100_000).map(|n| n.to_string()).collect();
    for (sql, expected) in [
        (nested("", "x", " + 1", 990), "993"),
        (nested("pick(true, ", "x", ", 0)", 990), "3"),
        (nested("x = 0 OR ", "x = 3", "", 10_000), "true"),
        (format!("SELECT count(*) FROM t WHERE x IN ({})", list.join(",")), "2"),
    ] {
        assert_eq!(run(&mut session(), &sql), expected);
    }
}

#[test]
fn a_batch_of_over_2_gib_is_refused_by_name() {
    let sql = "SELECT repeat('x', 1000000) FROM (SELECT naturals(1) LIMIT 8192) s";
    check_errors(&[(&format!("SET udfkit.batch.rows=8192; {sql}"), "2 GiB")]);
}
