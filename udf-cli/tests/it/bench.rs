//! `udfkit bench`. Only its counts are checked, and none of its times.

use crate::plugin::{library, tutorial};
use crate::{Outcome, folder, udfkit};

/// The name would end a SQL string, and holds a variable.
const FILE: &str = "it's ${env:HOME}.csv";

fn bench(library: &str, calls: &[&str]) -> Outcome {
    let rows: String = (0..3000).map(|n| format!("{n},word {n}\n")).collect();
    let folder = folder(&[(FILE, &format!("n,text\n{rows}"))]);
    let flags = ["bench", "--load", library, "--input", FILE, "--rows", "2000"];
    udfkit(folder.path(), &[&flags, calls].concat(), "")
}

/// Each line's cells, without the time.
fn cells(outcome: &Outcome) -> Vec<Vec<&str>> {
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
    let cells = |line| str::split(line, "  ").map(str::trim).filter(|cell| !cell.is_empty());
    let untimed = |line| cells(line).zip(0..).filter(|(_, at)| *at != 2).map(|(cell, _)| cell);
    outcome.stdout.lines().skip(1).map(|line| untimed(line).collect()).collect()
}

#[test]
fn it_counts_allocations_and_names_the_path_and_the_rule() {
    let outcome = bench(&library("udfkit_noisy_plugin"), &["upper(shout(text))", "twice(n)"]);
    let lines = cells(&outcome);
    let allocations = |line: &[&str]| line[2].parse::<f64>().unwrap().round();
    assert_eq!(lines[0][..2], ["shout(text string) -> string", "2000"]);
    assert_eq!((allocations(&lines[0]), lines[0][3]), (1.0, "row by row"));
    assert!(lines[1][0].contains("`out: &mut Text`"), "{lines:?}");
    assert_eq!((allocations(&lines[2]), lines[2][3]), (0.0, "vectorised"));
}

#[test]
fn it_gives_no_rule_for_a_few_rows() {
    let outcome = bench(&library("udfkit_noisy_plugin"), &["shout(text) WHERE n < 5"]);
    assert!(cells(&outcome)[1][0].contains("1,000 rows or more"), "{}", outcome.stdout);
}

#[test]
fn it_measures_each_kind_in_a_library_with_another_allocator() {
    let outcome = bench(&tutorial(), &["mean(n) GROUP BY n % 3", "words(text)"]);
    let lines = cells(&outcome);
    assert_eq!(lines[0][1..], ["2000", "?", "aggregate"]);
    assert!(lines[1][0].contains("feature `allocator`"), "{lines:?}");
    assert_eq!(lines[2][1..], ["2000", "?", "table function"]);
}

#[test]
fn it_says_why_there_is_nothing_to_measure() {
    bench(&tutorial(), &["upper(text)"]).fails(1, &["gives no row to a function of yours"]);
    bench(&tutorial(), &["mean(m)"]).fails(1, &["unknown column `m`"]);
    let without_input = ["bench", "--load", &tutorial(), "mean(n)"];
    udfkit(folder(&[]).path(), &without_input, "").fails(1, &["--input FILE"]);
}
