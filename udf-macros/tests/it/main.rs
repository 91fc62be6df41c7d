//! Every diagnostic of the macros and of core's traits.

use std::fs;

#[test]
fn the_messages_are_as_recorded() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// So that recording the messages anew cannot bless an error that is missing, doubled or misplaced.
#[test]
fn each_marked_line_has_one_error_and_no_other_line_has_any() {
    let files = fs::read_dir("tests/ui").unwrap().map(|entry| entry.unwrap().path());
    for case in files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let source = fs::read_to_string(&case).unwrap();
        let marked = (1..)
            .zip(source.lines())
            .flat_map(|(number, line)| line.matches("// error").map(move |_| Some(number)));
        let output = fs::read_to_string(case.with_extension("stderr")).unwrap();
        let line = |message: &str| message.split_once(".rs:")?.1.split(':').next()?.parse().ok();
        let mut reported: Vec<Option<u32>> = output.trim().split("\n\n").map(line).collect();
        reported.sort();
        assert_eq!(reported, marked.collect::<Vec<_>>(), "in {}", case.display());
    }
}
