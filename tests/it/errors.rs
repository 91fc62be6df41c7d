//! Errors and panics in users' functions.

use udfkit::assert_sql;
use udfkit::prelude::*;

use crate::support::rows;

#[udf]
fn port(text: &str) -> Result<i32, std::num::ParseIntError> {
    text.parse()
}

#[udf]
fn tenth(x: i32) -> i32 {
    10 / x
}

#[test]
fn a_failure_names_the_function_and_the_cause_but_not_the_data() {
    let mut session = Session::new().unwrap();
    session
        .sql("SET hivevar:rows=(SELECT explode(array('1', concat('sec', 'ret'))) AS x) t")
        .unwrap();
    let error = session.sql("SELECT port(x) FROM\n${rows}").unwrap_err();
    assert!(error.to_string().contains("port: invalid digit"), "{error}");
    assert!(!format!("{error:?}").contains("secret"));
    assert_eq!(error.row_values(), Some("\"secret\""));
}

#[test]
fn the_session_outlives_a_panic() {
    let mut session = Session::new().unwrap();
    assert_sql!(session, "SELECT tenth(0)", "error: tenth: panicked at tests/it/errors.rs");
    assert_sql!(session, "SELECT tenth(5)", 2);
}

#[test]
fn a_constant_fails_only_when_a_row_needs_it() {
    assert_sql!(format!("SELECT if(x > 0, x, tenth(0)) FROM {}", rows("1, 2")), "1\n2");
}

#[udf]
fn echo_until(text: &str, out: &mut Text) -> Result<Option<()>, &'static str> {
    for character in text.chars() {
        match character {
            '!' => return Err("too loud"),
            '?' => return Ok(None),
            _ => out.push(character),
        }
    }
    Ok(Some(()))
}

#[udf]
fn ports(text: &str) -> ListOf<impl Iterator<Item = (&str, Result<i32, std::num::ParseIntError>)>> {
    ListOf(text.split(',').map(|part| (part, port(part))))
}

#[test]
fn half_written_output_is_dropped() {
    assert_sql!(
        format!("SELECT try(echo_until(x)) FROM {}", rows("'ab!', 'c', 'de?', 'f'")),
        "NULL\nc\nNULL\nf"
    );
    assert_sql!(
        format!("SELECT try(ports(x)) FROM {}", rows("'1,x', '2'")),
        "NULL\n[{\"col1\":\"2\",\"col2\":2}]"
    );
}

#[test]
fn try_spares_the_neighbours_in_a_vectorised_loop() {
    let query = format!(
        "SELECT count(try(tenth(x))), sum(try(tenth(x))) FROM {}",
        rows(&["1, 0, 5"; 10].join(","))
    );
    assert_sql!(query, "20\t120");
}

#[udf]
fn too_long(out: &mut Text) -> Result<()> {
    out.reserve(1100 << 20)
}

#[test]
fn a_result_past_the_size_limit_is_an_error() {
    assert_sql!(format!("SELECT too_long() FROM {}", rows("1, 2")), "error: too_long: ");
}
