//! An enum as a uniontype, both as a result and as an argument.

use udfkit::prelude::*;

#[derive(UdfType)]
enum Setting<'a> {
    Count(i64),
    Range { low: i64, high: i64 },
    Word(&'a str),
}

/// Reads a setting as `uniontype<bigint,struct<low:bigint,high:bigint>,string>`.
///
/// ```sql
/// SELECT parse_setting('8'), parse_setting('2..5'), parse_setting('auto');
/// -- {0:8}  {1:{"low":2,"high":5}}  {2:"auto"}
/// ```
#[udf]
fn parse_setting(text: &str) -> Setting {
    let range = || {
        let (low, high) = text.split_once("..")?;
        Some(Setting::Range { low: low.parse().ok()?, high: high.parse().ok()? })
    };
    text.parse().ok().map(Setting::Count).or_else(range).unwrap_or(Setting::Word(text))
}

/// The most that a setting allows, or NULL if it is a word.
///
/// ```sql
/// SELECT upper_limit(parse_setting(s)) FROM (SELECT explode(array('8', '2..5', 'auto')) AS s) t;
/// -- 8
/// -- 5
/// -- NULL
/// ```
#[udf]
fn upper_limit(setting: Setting) -> Option<i64> {
    match setting {
        Setting::Count(high) | Setting::Range { high, .. } => Some(high),
        Setting::Word(_) => None,
    }
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT parse_setting('2..5'), upper_limit(parse_setting('2..5'))";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
