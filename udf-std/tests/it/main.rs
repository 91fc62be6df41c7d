//! Runs the built-ins' doc examples. As unit tests they would register every function twice.

mod aggregates;
mod in_file;
mod xpath;

udfkit_eval::test_examples!(udfkit_std);

#[test]
fn a_type_that_cannot_be_compared_is_named() {
    udfkit_eval::assert_sql!("SELECT array(1) = array(1)", "error: does not take array<int>");
}

#[test]
fn a_fraction_is_not_rounded_away_beside_a_decimal_of_38_digits() {
    let query = |y| {
        format!(
            "SELECT x <=> {y}, nullif(x, {y}), array_contains(array(x), {y}) FROM (SELECT CAST(1 AS decimal(38,0)) AS x) t"
        )
    };
    udfkit_eval::assert_sql!(&query("1.4"), "false  1  false");
    udfkit_eval::assert_sql!(&query("1.0"), "true  NULL  true");
}

#[test]
fn an_empty_array_has_no_extreme_and_no_joined_text() {
    udfkit_eval::assert_sql!(
        "SELECT array_max(a), array_join(a, '-') FROM (SELECT array_remove(array(1), 1) AS a) t",
        "NULL  NULL"
    );
}

#[test]
fn a_mask_covers_the_padding_of_a_char() {
    udfkit_eval::assert_sql!(
        "SELECT string(mask(CAST('aB3' AS char(5)), 'X', 'x', 'n', '*')) = 'xXn**'",
        "true"
    );
}

#[test]
fn a_constant_is_found_in_its_own_rows_arrays() {
    let arrays =
        "array('a', 'b', 'b'), array_remove(array('b'), 'b'), NULL, array(NULL, 'a'), array('b')";
    udfkit_eval::assert_sql!(
        &format!(
            "SELECT collect_list(array_contains(a, 'b')), collect_set(array_contains(a, string(NULL)))
             FROM (SELECT explode(array({arrays})) AS a) t"
        ),
        "[true,false,false,false,true]  [false]"
    );
}
