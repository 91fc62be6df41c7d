//! Runs the program. `tests/lto` runs this test on an optimised build.

use std::process::Command;

#[test]
fn finds_the_functions_of_another_crate() {
    let output = Command::new(env!("CARGO_BIN_EXE_linked")).output().unwrap();
    let functions =
        "halve(x double) -> double\ntally() -> bigint\nup_to(n int) -> table(col int)\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), functions);
}
