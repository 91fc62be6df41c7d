use serde_json::{from_value, json};
use udfkit_conformance::{Answer, Case};
use udfkit_core::{Error, ErrorKind};

fn answer(ty: &str, cells: &[&str]) -> Answer {
    let rows = cells.iter().map(|cell| vec![Some(cell.to_string())]).collect();
    Answer::Rows { types: vec![ty.into()], rows }
}

fn case(hive: Answer, ordered: bool) -> Case {
    Case { sql: String::new(), hive, udfkit: None, ordered: Some(ordered) }
}

#[test]
fn only_numbers_get_an_allowance() {
    for (ty, hive, ours, agree) in [
        ("decimal(4,2)", "1.5", "1.50", true),
        ("decimal(4,2)", "1.5", "1.51", false),
        ("array<decimal(4,2)>", "[1,2.5]", "[1.00,2.50]", true),
        ("array<decimal(4,2)>", "[1]", "[1,2]", false),
        ("double", "0.3", "0.30000000000000004", true),
        ("double", "0.3", "0.3000000001", false),
        ("double", "1.0E10", "10000000000.0", false),
        ("double", "0.0", "-0.0", false),
        ("double", "1.5", "1.50", false),
        ("string", "1.5", "1.50", false),
    ] {
        let mismatch = case(answer(ty, &[hive]), true).mismatch(&answer(ty, &[ours]));
        assert_eq!(mismatch.is_none(), agree, "{ty}: {hive} and {ours}");
    }
}

#[test]
fn types_order_and_counts_matter() {
    let hive = answer("int", &["1", "2"]);
    let agrees = |ordered, ours| case(hive.clone(), ordered).mismatch(&ours).is_none();
    assert!(agrees(false, answer("int", &["2", "1"])));
    assert!(!agrees(true, answer("int", &["2", "1"])));
    assert!(!agrees(false, answer("int", &["1", "1"])));
    assert!(!agrees(false, answer("int", &["1", "2", "2"])));
    assert!(!agrees(true, answer("bigint", &["1", "2"])));
    assert!(!agrees(true, Answer::failure("no".into())));
}

#[test]
fn an_error_must_be_of_the_expected_kind() {
    let agrees = |expected: &str, kind| {
        let case: Case = from_value(json!({"sql": "", "error": expected})).unwrap();
        case.mismatch(&Answer::failure(Error::new("no").with_kind(kind))).is_none()
    };
    assert!(agrees("wrong_arguments", ErrorKind::WrongArguments));
    assert!(!agrees("wrong_arguments", ErrorKind::UnknownFunction));
    assert!(!agrees("failed", ErrorKind::Panicked));
    assert!(!agrees("panicked", ErrorKind::Panicked));
    assert!(!agrees("misspelt", ErrorKind::Other));
    assert!(from_value::<Case>(json!({"sql": "", "error": true})).is_err());
}

#[test]
fn literals_become_columns_unless_they_shape_the_result() {
    let sql = "SELECT named_struct('a',cast('x,(' as char(2)),'b',md5(1))";
    let case = Case { sql: sql.into(), ..case(answer("int", &["1"]), true) };
    let rewritten = case.through_columns().unwrap();
    assert!(rewritten.sql.starts_with(
        "SELECT named_struct('a',cast( if(copy > 1, 'x,(', 'x,(') as char(2)),\
         'b',md5( if(copy > 1, 1, 1))) FROM"
    ));
    assert_eq!(rewritten.hive, answer("int", &["1"; 20]));
}
