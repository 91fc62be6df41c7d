use udfkit_conformance::{Answer, Case, cases, mismatches};
use udfkit_eval::Session;

fn check(cases: &[Case]) {
    assert!(cases.len() > 1000, "only {} cases", cases.len());
    let mut session = Session::new().unwrap();
    let wrong = mismatches(cases, |case| Answer::from_session(&mut session, &case.sql));
    assert!(wrong.is_empty(), "{}\n{} of {} wrong", wrong.join("\n"), wrong.len(), cases.len());
}

#[test]
fn answers_as_hive_through_constants() {
    check(&cases());
}

#[test]
fn answers_as_hive_through_columns() {
    check(&cases().iter().filter_map(Case::through_columns).collect::<Vec<_>>());
}

#[test]
fn each_stated_difference_is_one() {
    for case in cases().iter().filter(|case| case.udfkit.is_some()) {
        assert!(case.mismatch(&case.hive).is_some(), "Hive gives the same for {}", case.sql);
    }
}
