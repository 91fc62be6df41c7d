//! The call to compare, such as `slugify(title, '-')`.

use udfkit_core::{Error, Result};

use crate::tokens::{self, Node};

/// The words that are whole expressions, and not columns.
const CONSTANTS: [&str; 5] = ["null", "true", "false", "current_date", "current_timestamp"];

#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    /// The SQL between the parentheses.
    pub arguments: String,
    /// For each argument, its name if it is a bare column.
    pub columns: Vec<Option<String>>,
}

impl Call {
    pub fn parse(text: &str) -> Result<Self> {
        let nodes = tokens::parse(text)?;
        let parts: Vec<_> = nodes.iter().filter(|node| !node.is_space()).collect();
        let (name, arguments) = match parts[..] {
            [name, Node::Parentheses(arguments)] if let Some(name) = name.name() => {
                (name, arguments)
            }
            _ => {
                return Err(Error::new(
                    "expected one call of one function, such as slugify(title)",
                ));
            }
        };
        let column = |argument: &[Node]| match argument {
            [word] if !CONSTANTS.iter().any(|constant| word.is(constant)) => word.name(),
            _ => None,
        };
        let columns = tokens::items(arguments).into_iter().map(column).collect();
        Ok(Self { name, arguments: tokens::text(arguments), columns })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_keep_their_text_and_bare_names_are_columns() {
        let arguments =
            r#"Title, `a ``b`, 'it\'s, )', "''\"", null, f(x, m['k']), 1L, 1.5e3BD, x -> x"#;
        let call = Call::parse(&format!(" Slugify ({arguments}) ")).unwrap();
        assert_eq!((&*call.name, &*call.arguments), ("slugify", arguments));
        let columns: Vec<_> =
            call.columns.iter().map(|name| name.as_deref().unwrap_or("-")).collect();
        assert_eq!(columns, ["title", "a `b", "-", "-", "-", "-", "-", "-", "-"]);
    }

    #[test]
    fn anything_but_one_call_is_refused() {
        for text in ["f", "f(x) + 1", "f(x), g(x)", "f(x", "f(x)) FROM t --(", "f('x)", ""] {
            assert!(Call::parse(text).is_err(), "{text}");
        }
    }
}
