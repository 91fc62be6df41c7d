//! `printf` and `format_number`.

mod digits;
mod java;
mod number;
mod printf;

pub(crate) use java::push_java_text;
