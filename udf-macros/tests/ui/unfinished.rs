use udfkit::prelude::*;

// Both rustc and the macro report it, but the function is still there for the editor and its callers.
#[udf]
fn unfinished(text: &str) -> &str { text. } // error // error

fn main() {
    unfinished("");
}
