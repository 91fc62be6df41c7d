//! Hive's built-ins give Hive's answers from a plugin too.

use udfkit_conformance::{Answer, Case, cases, mismatches};
use udfkit_eval::Session;
use udfkit_plugin::Library;

fn check(cases: &[Case]) {
    let library = Library::load(crate::fixture("builtins")).unwrap();
    let mut session = Session::new().unwrap();
    let names: Vec<String> = session.registry().names().map(Into::into).collect();
    for name in names {
        let exported = format!("rs_{name}");
        let function = library
            .functions()
            .iter()
            .find(|function| function.info().names().any(|name| name == exported));
        session.registry_mut().insert_as(&name, function.expect(&exported).clone());
    }
    let wrong = mismatches(cases, |case| Answer::from_session(&mut session, &case.sql));
    assert!(
        cases.len() > 1000 && wrong.is_empty(),
        "{}\n{} of {} wrong",
        wrong.join("\n"),
        wrong.len(),
        cases.len()
    );
}

#[test]
fn through_constants() {
    check(&cases());
}

#[test]
fn through_columns() {
    check(&cases().iter().filter_map(Case::through_columns).collect::<Vec<_>>());
}
