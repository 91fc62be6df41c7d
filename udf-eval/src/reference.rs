//! A reference page for a set of functions.

use udfkit_core::{FunctionInfo, Kind};

const SECTIONS: [(Kind, &str); 3] = [
    (Kind::Scalar, "Scalar functions"),
    (Kind::Aggregate, "Aggregates"),
    (Kind::Table, "Table functions"),
];

/// A Markdown page with each function's names, signatures and documentation, in order of name.
///
/// Of a doc comment's Markdown, code, emphasis and lists keep their meaning. HTML, links and
/// headings are shown as they are written.
///
/// ```
/// let registry = udfkit_core::Registry::linked()?;
/// let page = udfkit_eval::function_reference("Strings", [registry.get("trim")?.info()]);
/// assert!(page.contains("trim(text string) -> string"));
/// # Ok::<(), udfkit_core::Error>(())
/// ```
pub fn function_reference<'a>(
    title: &str,
    functions: impl IntoIterator<Item = &'a FunctionInfo>,
) -> String {
    let mut functions: Vec<_> = functions.into_iter().collect();
    functions.sort_by_key(|info| &info.name);
    functions.dedup();
    let mut blocks = vec![format!("# {}", escaped(title))];
    for (kind, heading) in SECTIONS {
        let section: Vec<_> = functions.iter().filter(|info| info.kind == kind).collect();
        if !section.is_empty() {
            blocks.push(format!("## {heading}"));
            blocks.extend(section.into_iter().flat_map(|info| entry(info)));
        }
    }
    blocks.join("\n\n") + "\n"
}

fn entry(info: &FunctionInfo) -> Vec<String> {
    let names: Vec<_> = info.names().map(code_span).collect();
    let signatures = info.signatures.iter().map(|signature| format!("{}{signature}", info.name));
    let mut blocks = vec![
        format!("### {}", names.join(", ")),
        code_block("text", &signatures.collect::<Vec<_>>().join("\n")),
    ];
    let mut lines = info.doc.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(language) = fence(line) {
            let code: Vec<_> = lines.by_ref().take_while(|line| fence(line).is_none()).collect();
            blocks.push(code_block(language, &code.join("\n")));
        } else if !line.trim().is_empty() {
            let goes_on = |line: &&str| fence(line).is_none() && !line.trim().is_empty();
            let others = std::iter::from_fn(|| lines.next_if(goes_on));
            blocks.push([line].into_iter().chain(others).map(prose).collect::<Vec<_>>().join("\n"));
        }
    }
    blocks.extend(info.class.iter().map(|class| format!("Class: {}", code_span(class))));
    blocks
}

/// The language that a fence names, if the line is one.
fn fence(line: &str) -> Option<&str> {
    line.trim().strip_prefix("```")?.split(|c: char| !c.is_ascii_alphanumeric()).next()
}

fn prose(line: &str) -> String {
    let line = line.trim();
    if line.chars().all(|c| matches!(c, '-' | '=')) {
        // Unescaped, Markdown would take this line for the underline of a heading.
        return format!("\\{line}");
    }
    if line.matches('`').count() % 2 == 1 || line.contains("``") {
        return escaped(line);
    }
    let part = |(place, text)| if place % 2 == 1 { code_span(text) } else { escaped(text) };
    line.split('`').enumerate().map(part).collect()
}

fn escaped(text: &str) -> String {
    let escape = |c| r"\`<>[]&#~".contains(c).then_some('\\').into_iter().chain([c]);
    one_line(text).chars().flat_map(escape).collect()
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}

fn code_span(text: &str) -> String {
    let (ticks, gap) = (ticks_beyond(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{gap}{}{gap}{ticks}", one_line(text))
}

fn code_block(language: &str, text: &str) -> String {
    let ticks = ticks_beyond(text, 3);
    format!("{ticks}{language}\n{text}\n{ticks}")
}

/// More backticks in a row than `text` has, so that it cannot close its own quotation.
fn ticks_beyond(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
