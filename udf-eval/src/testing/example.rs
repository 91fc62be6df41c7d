//! SQL with the text that it should print, and how `sql` blocks spell that.

use std::collections::HashSet;
use std::path::Path;

use udfkit_core::{Error, FunctionInfo, Result};

use super::sample::in_full;
use super::sources::{Comment, doc_comments};

pub struct Example {
    pub sql: String,
    pub expected: Vec<String>,
}

/// One `sql` block. Its examples share a session.
pub struct SqlBlock {
    pub place: String,
    /// What follows the fence, such as `sql,ignore-duckdb`.
    pub tags: String,
    pub is_conditional: bool,
    pub examples: Vec<Example>,
}

/// The `sql` blocks of a crate's comments, without repeats and without those marked `ignore`.
pub fn blocks(root: Option<&Path>, functions: &[&FunctionInfo]) -> Result<Vec<SqlBlock>> {
    let mut comments = root.map(doc_comments).transpose()?.unwrap_or_default();
    // Only the functions themselves have the comments that macros put together.
    comments.extend(functions.iter().copied().map(Comment::of_function));
    let (mut blocks, mut seen) = (Vec::new(), HashSet::new());
    for comment in &comments {
        let mut lines = comment.text.lines().enumerate();
        while let Some((number, line)) = lines.next() {
            let Some(indent) = line.find("```").filter(|&at| line[..at].chars().all(is_margin))
            else {
                continue;
            };
            let tags = line[indent..].trim_start_matches('`');
            let fence = &line[indent..line.len() - tags.len()];
            let body = lines.by_ref().map(|(_, line)| without_margin(line, indent));
            let body: Vec<&str> =
                body.take_while(|line| !line.trim_start().starts_with(fence)).collect();
            let has = |tag| tags.split([' ', ',']).any(|given| given.eq_ignore_ascii_case(tag));
            let examples = examples(&body);
            if has("sql") && !has("ignore") && !examples.is_empty() && seen.insert(body) {
                let (place, is_conditional) = (comment.place(number), comment.is_conditional);
                blocks.push(SqlBlock { place, tags: tags.to_owned(), is_conditional, examples });
            }
        }
    }
    Ok(blocks)
}

/// A `/** */` comment may start its lines with a star.
fn is_margin(c: char) -> bool {
    matches!(c, ' ' | '\t' | '*')
}

fn without_margin(line: &str, indent: usize) -> &str {
    &line[line.chars().take(indent).take_while(|&c| is_margin(c)).count()..]
}

/// The `--` lines right after a statement are its result. Others are comments.
fn examples(lines: &[&str]) -> Vec<Example> {
    let is_dashed = |line: &&str| line.trim_start().starts_with("--");
    let (mut examples, mut sql) = (Vec::new(), String::new());
    let mut runs = lines.chunk_by(|a, b| is_dashed(a) == is_dashed(b)).peekable();
    while let Some(run) = runs.next() {
        let is_complete = sql.trim_end().ends_with(';') || runs.peek().is_none();
        if !is_dashed(&run[0]) {
            sql.extend(run.iter().flat_map(|line| [line, "\n"]));
        } else if is_complete && !sql.trim().is_empty() {
            let rows = run.iter().map(|line| &line.trim_start()["--".len()..]);
            let expected =
                rows.map(|row| row.strip_prefix(' ').unwrap_or(row).to_owned()).collect();
            examples.push(Example { sql: std::mem::take(&mut sql), expected });
        }
    }
    examples.extend((!sql.trim().is_empty()).then(|| Example::new(&sql, "")));
    examples
}

impl Example {
    pub fn new(sql: &str, expected: &str) -> Self {
        Self { sql: sql.to_owned(), expected: expected.lines().map(str::to_owned).collect() }
    }

    pub fn statements(&self) -> Vec<String> {
        crate::sql::split(&self.sql).map(|statement| statement.text().to_owned()).collect()
    }

    /// Fails unless the outcome is the expected one.
    pub fn judge(&self, outcome: Result<String>) -> Result<()> {
        let got = match outcome {
            Ok(printed) if self.expects(&printed) => return Ok(()),
            Err(error) if self.expects_error(&error.to_string()) => return Ok(()),
            Ok(printed) => shown(printed.lines()) + self.hint(&printed),
            Err(error) => format!("\n  error: {}", in_full(&error)),
        };
        Err(Error::new(format_args!("expected:{}\nbut got:{got}", shown(self.lines()))))
    }

    /// Explains a difference that is hard to see in the two texts.
    fn hint(&self, printed: &str) -> &'static str {
        if self.expected.is_empty() {
            "\nThe rows that a statement gives go on `--` lines below its `;`."
        } else if printed.split_whitespace().eq(self.lines().flat_map(str::split_whitespace)) {
            "\nOnly the spacing differs. A tab or at least two spaces part the cells of a row."
        } else {
            ""
        }
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.expected.iter().map(String::as_str)
    }

    fn expects(&self, printed: &str) -> bool {
        printed.lines().count() == self.expected.len()
            && printed.lines().zip(self.lines()).all(|(row, expected)| is_row(row, expected))
    }

    fn expects_error(&self, message: &str) -> bool {
        let text = self.expected.join("\n");
        text.strip_prefix("error:").is_some_and(|part| message.contains(part.trim()))
    }
}

/// Whether a printed row matches the expected one. Clippy objects to tabs in doc comments, so
/// spaces may stand for a tab. Trailing ones may be missing, as editors drop them.
fn is_row(row: &str, expected: &str) -> bool {
    let Some((cell, later)) = row.split_once('\t') else { return row == expected };
    let Some(rest) = expected.strip_prefix(cell) else { return false };
    let spaces = rest.len() - rest.trim_start_matches(' ').len();
    match rest.strip_prefix('\t') {
        Some(rest) => is_row(later, rest),
        None if rest.is_empty() => is_row(later, rest),
        None => (2..=spaces).rev().any(|gap| is_row(later, &rest[gap..])),
    }
}

fn shown<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text: String = lines.flat_map(|line| ["\n  -- ", line]).collect();
    if text.is_empty() { " no rows".to_owned() } else { text }
}
