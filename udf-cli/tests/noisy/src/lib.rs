//! A plugin with a function that uses the standard streams, and two for `udfkit bench` to measure.

use std::process::Command;

use udfkit::prelude::*;

/// Prints `n` and returns it. For 0, it also starts a program that copies its input to its output.
#[udf]
fn noisy(n: i32) -> Result<i32> {
    println!("saw {n}");
    if n == 0 {
        Command::new("cat").status()?;
    }
    Ok(n)
}

#[udf]
fn shout(text: &str) -> String {
    text.to_uppercase()
}

#[udf]
fn twice(n: i64) -> i64 {
    n.wrapping_mul(2)
}

#[global_allocator]
static ALLOCATOR: udfkit::Allocator = udfkit::Allocator;

udfkit::export_plugin!();
