//! Any text, as a script: it is parsed, planned and run, or refused.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use udfkit_fuzz::{run, session};

const TABLE: &str = "CREATE TABLE t (i INT, s STRING, d DECIMAL(5,2), a ARRAY<INT>, \
                     m MAP<STRING,INT>, r STRUCT<x:INT,y:DATE>)";

fuzz_target!(|script: &str| -> Corpus {
    // The fuzzer is to read nothing of the machine that it runs on.
    let lower = script.to_lowercase();
    if ["inpath", "location", "env:", "add"].iter().any(|word| lower.contains(word)) {
        return Corpus::Reject;
    }
    let mut session = session();
    run(&mut session, TABLE).unwrap();
    run(&mut session, script).ok();
    Corpus::Keep
});
