//! The macros' features, from SQL, through a loaded library.

use udfkit_core::ErrorKind;

use crate::{fails, logged, prints, session};

const WORDS: &str = "(SELECT explode(array('ab', NULL, 'cde')) AS word) t";

#[test]
fn every_type_crosses_as_a_constant_and_as_a_column() {
    let mut session = session();
    for value in [
        "NULL",
        "true",
        "1Y",
        "2S",
        "3",
        "4L",
        "cast(0.5 AS float)",
        "1e300",
        "12345678901234567890.123456789BD",
        "'é🚀'",
        "cast('ab' AS char(4))",
        "cast('ab' AS varchar(4))",
        "cast('ab' AS binary)",
        "DATE '0001-01-01'",
        "TIMESTAMP '9999-12-31 23:59:59.123456789'",
        "array(array(1, NULL), NULL, array(2))",
        "map('k', named_struct('a b', 1, 'c:`<d>,', array('x')))",
        "create_union(1, 7, 'x')",
    ] {
        let expected = session.sql(&format!("SELECT {value}, {value}")).unwrap().to_hive_text();
        let sql =
            format!("SELECT echo({value}), same(v) FROM (SELECT explode(array({value})) AS v) t");
        assert_eq!(session.sql(&sql).unwrap().to_hive_text(), expected, "{value}");
    }
}

#[test]
fn both_passes_of_a_repeated_hour_cross_apart() {
    let mut session = session();
    session.sql("SET hive.local.time.zone=America/New_York").unwrap();
    let sql = "SELECT clock(time), epoch_seconds(echo(time)), epoch_seconds(echo(array(time))[0])
               FROM (SELECT at_epoch_seconds(1730611800 + 3600 * n) AS time FROM (SELECT below(2)) n) t";
    prints(&mut session, sql, "01:30:00\t1730611800\t1730611800\n01:30:00\t1730615400\t1730615400");
}

#[test]
fn an_error_keeps_its_kind() {
    let kind = |sql| session().sql(sql).unwrap_err().kind();
    assert_eq!(kind("SELECT half(array(1))"), ErrorKind::WrongArguments);
    assert_eq!(
        kind("SELECT greet('a', word) FROM (SELECT explode(array('b')) AS word) t"),
        ErrorKind::NeedsConstant
    );
    assert_eq!(kind("SELECT half(3)"), ErrorKind::Failed);
    assert_eq!(kind("SELECT half(0)"), ErrorKind::Panicked);
}

#[test]
fn constants_settings_and_files_reach_initialize() {
    let (mut session, folder) = (session(), tempfile::tempdir().unwrap());
    let sql = format!("SELECT greet(word, 'ending.txt') FROM {WORDS}");
    fails(session.sql(&sql), &["ending.txt"]);
    std::fs::write(folder.path().join("ending.txt"), "!").unwrap();
    session
        .sql(&format!("SET greeting=Hi; ADD FILE {}/ending.txt", folder.path().display()))
        .unwrap();
    prints(&mut session, &sql, "Hi ab!\nNULL\nHi cde!");
    assert!(
        session.sql(&format!("EXPLAIN {sql}")).unwrap().to_hive_text().contains("greeting of word")
    );
}

#[test]
fn a_lazy_argument_is_computed_only_where_it_is_asked_for() {
    let sql =
        |n| format!("SELECT or_else(word, string(half(nvl(length(word), {n})))) FROM {WORDS}");
    prints(&mut session(), &sql(8), "ab\n4\ncde");
    fails(session().sql(&sql(9)), &["half", "an odd number"]);
}

#[test]
fn a_table_function_closes() {
    prints(&mut session(), &format!("SELECT tally(word) FROM {WORDS}"), "ab\t2\ncde\t3\ntotal\t5");
}

#[test]
fn an_aggregate_groups_many_batches() {
    let sql = "SELECT n % 2 AS odd, unique(n % 1001) FROM (SELECT below(30000)) t GROUP BY n % 2 ORDER BY odd";
    prints(&mut session(), sql, "0\t1001\n1\t1001");
}

#[test]
fn a_call_that_does_not_bind_shows_the_choices() {
    fails(session().sql("SELECT half(array(1))"), &["half", "array<int>", "number int"]);
}

#[test]
fn the_host_survives_a_panic_in_a_call_or_a_destructor() {
    let mut session = session();
    logged();
    fails(session.sql("SELECT half(0)"), &["half", "panicked at", "zero"]);
    prints(&mut session, &format!("SELECT brittle() FROM {WORDS}"), "1\n2\n3");
    assert!(logged().iter().any(|record| record.contains("brittle broke")));
    prints(&mut session, "SELECT half(2), try(half(0))", "1\tNULL");
}

#[test]
fn records_reach_the_hosts_log_at_its_level() {
    logged();
    prints(&mut session(), "SELECT logged('café')", "true");
    let records: Vec<_> = logged().into_iter().filter(|record| record.contains("café")).collect();
    assert_eq!(records, ["WARN probes: café"]);
}
