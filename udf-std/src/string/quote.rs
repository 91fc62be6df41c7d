//! `quote`.

use udfkit::prelude::*;

use crate::coercion::all_as_text;

/// A value's text in single quotes, with a backslash before each one inside it.
///
/// As in Hive, backslashes are not doubled, so the result is not safe to paste into SQL.
///
/// ```sql
/// SELECT quote("it's");
/// -- 'it\'s'
/// ```
#[udf(argument_types = all_as_text)]
fn quote(text: Str, out: &mut Text) {
    out.push('\'');
    out.push_joined(text.split_on('\''), "\\'");
    out.push('\'');
}
