//! What the modules share.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Asserts that `body` panics with a message that has each of `parts`.
#[track_caller]
pub fn assert_fails(body: impl FnOnce(), parts: &[&str]) -> String {
    let payload = catch_unwind(AssertUnwindSafe(body)).expect_err("it should fail");
    let message = *payload.downcast::<String>().unwrap();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in:\n{message}");
    }
    message
}
