//! A plugin whose function uses the standard streams.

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

udfkit::export_plugin!();
