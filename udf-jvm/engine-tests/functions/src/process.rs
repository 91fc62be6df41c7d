//! Functions that look at the executor that they run in.

use std::alloc::System;
use std::fs::File;
use std::io::Write;
use std::time::Duration;

use cap::Cap;
use udfkit::prelude::*;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

#[udf(volatile)]
fn allocated_bytes() -> i64 {
    ALLOCATOR.allocated() as i64
}

#[udf(volatile)]
fn process_id() -> i64 {
    std::process::id().into()
}

struct Ballast(Vec<u8>);

/// Returns its argument, from a kernel that holds a megabyte.
#[udf]
impl Ballast {
    fn initialize(_: &Call) -> udfkit::Result<Self> {
        Ok(Self(vec![0; 1 << 20]))
    }

    fn evaluate(&self, number: i64) -> i64 {
        number + i64::from(self.0[0])
    }
}

/// Returns `number`. The first process to reach `at` writes its id to `marker`, and waits to be killed.
#[udf]
fn stall_once(number: i64, at: i64, marker: &str) -> std::io::Result<i64> {
    if number == at
        && let Ok(mut marker) = File::create_new(marker)
    {
        marker.write_all(std::process::id().to_string().as_bytes())?;
        std::thread::sleep(Duration::from_secs(60));
    }
    Ok(number)
}

#[derive(Default, UdfType)]
struct Hoard(String);

/// The bytes that Rust has allocated, from a state that holds 256 kB.
#[udaf]
impl Hoard {
    fn iterate(&mut self, _row: i64) {
        self.0 = "x".repeat(1 << 18);
    }

    fn merge(&mut self, mut other: Self) {
        std::mem::swap(self, &mut other);
    }

    fn terminate(&self) -> i64 {
        ALLOCATOR.allocated() as i64
    }
}

/// Recurses through `kilobytes` of stack, and returns them.
#[udf]
fn use_stack(kilobytes: i64) -> i64 {
    let frame = std::hint::black_box([0_u8; 1 << 16]);
    if kilobytes <= 0 { 0 } else { use_stack(kilobytes - 64) + 64 + i64::from(frame[0]) }
}
