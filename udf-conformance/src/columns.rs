//! Rewrites a statement so that its functions see columns where they saw constants.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{Answer, Case};

/// Enough rows for the drivers to take their vectorised loops.
const COPIES: usize = 20;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?isx)
        (?<literal> (?:\b(?:date|timestamp))? (?:\s*(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"))+
                  | \b(?:true|false)\b
                  | (?:\b\d+\.?\d*|\B\.\d+) (?:e[-+]?\d+)? (?:bd|[ysld])? )
        | (?<call> \w*) \( | [),] | \w+"#,
    )
    .unwrap()
});

impl Case {
    /// The same case over a table of like rows, with each literal turned into a column, except
    /// where a constant decides the type. `None` if the statement reads a table already.
    pub fn through_columns(&self) -> Option<Case> {
        let mut words = TOKEN.find_iter(&self.sql);
        if words.any(|word| word.as_str().eq_ignore_ascii_case("from")) {
            return None;
        }
        let mut expected = self.expected().clone();
        let mut gives_decimal = false;
        if let Answer::Rows { types, rows } = &mut expected {
            gives_decimal = types.iter().any(|ty| ty.contains("decimal"));
            *rows = vec![rows.clone(); COPIES].concat();
        }
        let mut open_calls: Vec<(String, usize)> = Vec::new();
        let select = TOKEN.replace_all(&self.sql, |token: &Captures| {
            let text = &token[0];
            if let Some(name) = token.name("call") {
                open_calls.push((name.as_str().to_lowercase(), 0));
            } else if text == ")" {
                open_calls.pop();
            } else if let (",", Some((_, argument))) = (text, open_calls.last_mut()) {
                *argument += 1;
            } else if token.name("literal").is_some() {
                // Beside a decimal, a whole constant counts for its own digits, not its type's.
                let is_whole = text.trim_end_matches(['Y', 'S', 'L']).parse::<u64>().is_ok();
                let decides_type = (gives_decimal && is_whole)
                    || open_calls.iter().any(|(name, argument)| shapes_result(name, *argument));
                if !decides_type {
                    // With both branches in use, the result is a full column.
                    return format!(" if(copy > 1, {text}, {text})");
                }
            }
            text.to_owned()
        });
        let copies: Vec<_> = (1..=COPIES).map(|copy| copy.to_string()).collect();
        let sql = format!("{select} FROM (SELECT explode(array({})) AS copy) t", copies.join(","));
        Some(Case { sql, hive: expected, udfkit: None, ordered: self.ordered })
    }
}

fn shapes_result(function: &str, argument: usize) -> bool {
    match function {
        "char" | "varchar" | "decimal" => true,
        "named_struct" => argument.is_multiple_of(2),
        "round" | "bround" => argument == 1,
        "stack" => argument == 0,
        _ => false,
    }
}
