//! The names that things have in Python.

use udfkit_core::Result;

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield";

/// What the package itself has, beside its functions.
const MEMBERS: &str =
    "duckdb polars settings spark _calls _expressions _library _native _numpy _pandas _values";

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

pub fn package(name: &str) -> Result<&str> {
    if is_among(KEYWORDS, name) || name.starts_with('_') {
        return Err(format!(
            "`{name}` is no name for a Python package: give the library another `name` under [lib]"
        )
        .into());
    }
    Ok(name)
}

/// A name that Python or the package uses gets an underscore after it, and more while another function has that.
pub fn function(sql_name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = sql_name.to_owned();
    let is_special =
        |name: &str| name.starts_with("__") && name.ends_with("__") && !name.ends_with("___");
    while is_among(KEYWORDS, &name)
        || is_among(MEMBERS, &name)
        || is_special(&name)
        || (name != sql_name && is_taken(&name))
    {
        name.push('_');
    }
    name
}

pub fn parameter(name: &str) -> String {
    if is_among(KEYWORDS, name) { format!("{name}_") } else { name.to_owned() }
}

/// Others, such as an operator's, are reached by `getattr`, and have no stub.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_function_hides_a_keyword_a_member_or_another_function() {
        let name = |name| super::function(name, |name| name == "if_");
        assert_eq!(
            ["shout", "if", "spark", "__all__"].map(name),
            ["shout", "if__", "spark_", "__all___"]
        );
    }
}
