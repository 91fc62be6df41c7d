//! What the macros accept, and the names that they give.

use udfkit::assert_sql;

/// Nothing from the prelude, and the standard names shadowed.
#[allow(
    dead_code,
    non_camel_case_types,
    non_upper_case_globals,
    reason = "they only stand in the way"
)]
mod hostile {
    struct Option;
    struct Result;
    struct Ok;
    struct Some;
    struct Default;
    struct usize;
    const x: i32 = 1;
    mod core {}
    mod udfkit {}

    #[derive(::udfkit::UdfType)]
    struct Keywords {
        r#type: i32,
    }

    #[::udfkit::udf]
    fn op(
        _: i32,
        _out: i32,
        mut r#in: i32,
        (a, b): (i32, i32),
        Keywords { r#type }: Keywords,
    ) -> i32 {
        r#in += x;
        r#in + a + b + r#type
    }

    #[::udfkit::udf]
    fn r#match() -> i32 {
        x
    }
}

#[test]
fn no_spelling_of_a_parameter_or_a_neighbour_matters() {
    assert_sql!("SELECT op(0, 0, 1, struct(2, 3), named_struct('type', 4)), `match`()", "11\t1");
}

#[udfkit::udf]
fn soundex(_: &str) -> &'static str {
    "mine"
}

#[test]
fn a_users_function_shadows_a_built_in_and_stays_a_rust_function() {
    assert_sql!("SELECT SoundEx('a')", soundex(""));
}

struct HTTPStatusText;

#[udfkit::udf]
impl HTTPStatusText {
    fn evaluate(code: i32) -> &'static str {
        Self::text(code)
    }

    #[cfg(any())]
    fn evaluate(code: Missing) -> Missing {
        code
    }

    fn text(code: i32) -> &'static str {
        if code == 200 { "OK" } else { "?" }
    }
}

#[test]
fn an_impl_keeps_its_helpers_and_its_cfgs() {
    assert_sql!("SELECT http_status_text(200)", "OK");
}

#[test]
fn a_function_may_be_declared_inside_another() {
    #[udfkit::udf]
    const fn tucked_away() -> bool {
        true
    }
    assert_sql!("SELECT tucked_away()", true);
}
