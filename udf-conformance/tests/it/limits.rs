//! Input past a stated limit is refused, and input below it works.

use udfkit_eval::Session;

fn run(expression: &str) -> Result<String, String> {
    let rows = Session::new().unwrap().sql(&format!("SELECT {expression}"));
    rows.map(|rows| rows.to_hive_text().trim_end().into()).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(expression: &str, cause: &str) {
    let error = run(expression).expect_err(expression);
    assert!(error.contains(cause), "{expression}: {error}");
}

#[test]
fn huge_strings_are_refused() {
    for expression in [
        "repeat('x', 2000000000)",
        "repeat('abc', 2147483647)",
        "space(2000000000)",
        "lpad('x', 2000000000, 'y')",
        "rpad('x', 2000000000, 'yé')",
        "printf('%2000000000s', 'x')",
        "printf('%-2000000000s', 'x')",
        "printf('%02000000000d', 1)",
        "printf('%.2000000000f', 1.5)",
        "printf('%.2147483647e', 0.001)",
        "replace(space(100000), ' ', space(100000))",
        "regexp_replace(space(100000), ' ', space(100000))",
        "regexp_replace(space(100000), ' +', repeat('$0', 100000))",
        "concat_ws(space(100000), split(space(100000), ' '))",
    ] {
        assert_refused(expression, "limit of 256 MiB");
    }
    assert_eq!(run("length(repeat('', 2000000000))").unwrap(), "0");
    assert_eq!(run("length(format_number(1, 2000000000))").unwrap(), "342");
}

#[test]
fn json_nests_a_thousand_deep() {
    let nested = |depth| format!("concat(repeat('{{\"a\":', {depth}), 1, repeat('}}', {depth}))");
    assert_eq!(run(&format!("length(get_json_object({}, '$'))", nested(1000))).unwrap(), "6001");
    for depth in [1001, 10_000] {
        assert_refused(&format!("get_json_object({}, '$.a')", nested(depth)), "1000 deep");
        assert_refused(&format!("json_tuple({}, 'a')", nested(depth)), "1000 deep");
    }
    let brackets_in_a_string =
        r#"length(get_json_object(concat('["', repeat('[', 5000), '"]'), '$[0]'))"#;
    assert_eq!(run(brackets_in_a_string).unwrap(), "5000");
}

#[test]
fn counted_repeats_are_compiled_up_to_a_size() {
    // A final line break takes the search to the backtracking engine.
    assert_eq!(run(r"'é\n' RLIKE '^\\p{L}{1,255}$'").unwrap(), "true");
    assert_refused("'a' RLIKE '((a{1000}){1000}){1000}'", "too large");
}

#[test]
fn a_runaway_pattern_is_an_error() {
    assert_refused(r"repeat('a', 60) RLIKE '^(a|aa)+\\1(?!a)[^a]'", "backtracks");
    assert_eq!(run("concat(repeat('a', 60), '!') RLIKE '^(a+)+$'").unwrap(), "false");
    assert_eq!(run("repeat('a', 60) LIKE concat(repeat('%a', 30), '%b')").unwrap(), "false");
}

#[test]
fn a_long_text_is_no_runaway() {
    let trimmed = r"length(regexp_replace(concat(repeat('ab ', 1500000), '\n'), '\\s+$', ''))";
    assert_eq!(run(trimmed).unwrap(), "4499999");
}

#[test]
fn huge_patterns_are_refused() {
    for pattern in [
        "concat(repeat('(', 10000), 'a', repeat(')', 10000))",
        "concat(repeat('(?=', 10000), 'a', repeat(')', 10000))",
        "concat(repeat('[', 10000), 'a', repeat(']', 10000))",
        "'((a{1000}){1000}){1000}'",
    ] {
        assert_refused(&format!("'a' RLIKE {pattern}"), "regular expression");
    }
}

#[test]
fn errors_quote_no_values() {
    for call in [
        "x RLIKE concat(x, '(')",
        "printf(concat(x, '%d'), x)",
        "encode(x, x)",
        "from_unixtime(0, x)",
    ] {
        let error = run(&format!("{call} FROM (SELECT explode(array(reverse('terces'))) AS x) t"))
            .unwrap_err();
        assert!(!error.contains("secret"), "{error}");
    }
}
