//! Runs the sample.

use std::process::Command;

#[test]
fn prints_a_table() {
    let output = Command::new(env!("CARGO_BIN_EXE_sample")).output().unwrap();
    let table = "+-----+\n| _c0 |\n+-----+\n|   2 |\n+-----+\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), table);
}
