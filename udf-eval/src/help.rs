//! What SHOW and DESCRIBE print.

use std::collections::BTreeSet;
use std::sync::Arc;

use glob::Pattern;
use udfkit_core::{Registry, Result, Signature, SqlType};

use crate::Rows;

/// Help for the forms that the evaluator runs itself, and the registry does not list.
const FORMS: [(&str, &str); 3] = [
    ("case", "CASE a WHEN b THEN c ... [ELSE d] END - c where a = b, and else d or NULL"),
    ("when", "CASE WHEN a THEN b ... [ELSE c] END - b where a is true, and else c or NULL"),
    ("try", "try(expr) - The value of expr, or NULL for a row on which it fails"),
];

pub(crate) fn lines(column: &str, lines: impl IntoIterator<Item = String>) -> Result<Rows> {
    Rows::of_text([column], lines.into_iter().map(|line| [line]))
}

pub(crate) fn columns(columns: &[(String, SqlType)]) -> Result<Rows> {
    let rows = columns.iter().map(|(name, ty)| [name.clone(), ty.to_string()]);
    Rows::of_text(["col_name", "data_type"], rows)
}

pub(crate) fn functions(registry: &Registry, pattern: Option<&str>) -> Result<Rows> {
    let all =
        registry.names().map(|name| name.to_string()).chain(FORMS.map(|(name, _)| name.to_owned()));
    names(all.collect::<BTreeSet<_>>().iter(), pattern)
}

/// The names that match any alternative of `pattern`.
pub(crate) fn names<'a>(
    all: impl Iterator<Item = &'a String>,
    pattern: Option<&str>,
) -> Result<Rows> {
    // Hive 2's wildcard, a regex's and SQL's all mean the same here, and nothing else is special.
    let pattern = pattern.unwrap_or("*").to_lowercase().replace(".*", "*").replace('%', "*");
    let mut characters: Vec<char> = pattern.chars().collect();
    characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let pattern = Pattern::escape(&String::from_iter(characters)).replace("[*]", "*");
    let choices = pattern.split('|').map(|choice| Pattern::new(choice.trim()));
    let choices = choices.collect::<Result<Vec<_>, _>>()?;
    lines("tab_name", all.filter(|name| choices.iter().any(|choice| choice.matches(name))).cloned())
}

pub(crate) fn function(registry: &Registry, name: &str, extended: bool) -> Result<Rows> {
    let wanted = name.to_lowercase();
    let Some(function) = registry.find(&wanted) else {
        let form = FORMS.iter().find(|(form, _)| *form == wanted).map(|(_, text)| text.to_string());
        return lines("tab_name", [form.unwrap_or(format!("Function '{name}' does not exist."))]);
    };
    let info = function.info();
    let summary = info.summary();
    let mut text = vec![match &*summary {
        "" => format!("There is no documentation for function '{name}'"),
        _ => format!("{} - {summary}", usage(name, &info.signatures)),
    }];
    if extended {
        let same = registry.iter().filter(|(_, other)| Arc::ptr_eq(other, function));
        let synonyms: Vec<_> =
            same.map(|(other, _)| other).filter(|other| *other != wanted).collect();
        if !synonyms.is_empty() {
            text.push(format!("Synonyms: {}", synonyms.join(", ")));
        }
        text.extend(details(&info.doc));
        text.push("Signatures:".to_owned());
        text.extend(info.signatures.iter().map(|signature| format!("  {name}{signature}")));
        text.push(format!("Function class:{}", info.class.as_ref().unwrap_or(&info.origin)));
        text.push(format!("Function type:{}", if info.builtin { "BUILTIN" } else { "TEMPORARY" }));
    }
    lines("tab_name", text)
}

/// A call with the parameters of the longest overload.
fn usage(name: &str, signatures: &[Signature]) -> String {
    let longest = signatures.iter().rev().max_by_key(|signature| signature.parameters.len());
    let Some(longest) = longest else { return name.to_owned() };
    let names: Vec<_> =
        longest.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    match names[..] {
        [left, right] if !name.contains(char::is_alphanumeric) => format!("{left} {name} {right}"),
        _ => format!(
            "{name}({}{})",
            names.join(", "),
            if longest.is_variadic() { "..." } else { "" }
        ),
    }
}

/// What follows a doc comment's summary, as Hive lays it out: examples go under a heading.
fn details(markdown: &str) -> Vec<String> {
    let rest =
        markdown.lines().skip_while(|line| !line.trim().is_empty() && !line.starts_with("```"));
    let (mut lines, mut fenced, mut starts_statement) = (Vec::new(), false, true);
    for line in rest.filter(|line| !line.trim().is_empty()) {
        if line.starts_with("```") {
            (fenced, starts_statement) = (!fenced, true);
            lines.extend(fenced.then(|| "Example:".to_owned()));
        } else if !fenced {
            lines.push(line.to_owned());
        } else if let Some(result) = line.strip_prefix("--") {
            lines.push(format!("  {}", result.strip_prefix(' ').unwrap_or(result)));
            starts_statement = true;
        } else {
            lines.push(format!("  {} {line}", if starts_statement { '>' } else { ' ' }));
            starts_statement = line.trim_end().ends_with(';');
        }
    }
    lines
}
