//! A statement's text and its place in the script, for errors that point at it.

use sqlparser::parser::ParserError;
pub(crate) use sqlparser::tokenizer::Location;
use udfkit_core::{Error, ErrorKind};
use unicode_width::UnicodeWidthStr;

/// How deep an expression may be. Each operator of `a + b + c` is a level, but AND and OR are flat.
pub(super) const MAX_EXPRESSION_DEPTH: usize = 1000;

/// In a parser's error, which is only text, these words mark valid HiveQL that is refused.
pub(super) const UNSUPPORTED: &str = "not supported by the udfkit evaluator";

/// How many characters of a long line are shown on each side of the caret.
const EXCERPT: usize = 60;

#[derive(Clone)]
pub(crate) struct Source {
    pub(super) text: String,
    /// Where the text starts in the script.
    pub(super) start: Location,
}

impl Source {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Adds the script's line and column to `error`, and the line with a caret under it.
    /// `at` counts from the start of the statement.
    pub fn blame(&self, at: Location, error: Error) -> Error {
        let at = if at.line == 0 { location_after(&self.text) } else { at };
        let line = self.start.line + at.line - 1;
        let column = at.column + if at.line == 1 { self.start.column - 1 } else { 0 };

        let text = self.text.lines().nth(at.line as usize - 1).unwrap_or_default();
        let caret = at.column as usize - 1;
        let skipped = caret.saturating_sub(EXCERPT);
        let mut rest = text.chars().skip(skipped).map(|c| if c.is_control() { ' ' } else { c });
        let mut before = String::from(if skipped > 0 { "..." } else { "" });
        before.extend(rest.by_ref().take(caret - skipped));
        let mut after: String = rest.by_ref().take(EXCERPT).collect();
        after.extend(rest.next().map(|_| "..."));
        let indent = " ".repeat(before.width());
        error.with_note(format!("at line {line}, column {column}:\n  {before}{after}\n  {indent}^"))
    }

    /// Points at the start of the statement.
    pub fn blame_statement(&self, error: Error) -> Error {
        self.blame(Location::new(1, 1), error)
    }

    pub(super) fn syntax_error(&self, error: ParserError) -> Error {
        let (ParserError::TokenizerError(message) | ParserError::ParserError(message)) = error
        else {
            return self.blame_statement(Error::new(too_deep()).with_kind(ErrorKind::Syntax));
        };
        // `sqlparser` gives the place only in its text, and none for the end of the input.
        let placed = message.rsplit_once(" at Line: ").and_then(|(message, place)| {
            let (line, column) = place.split_once(", Column: ")?;
            Some((message, Location::new(line.parse().ok()?, column.parse().ok()?)))
        });
        let (message, at) = placed.unwrap_or((&message, Location::empty()));
        let message = match message.strip_prefix("Expected: ") {
            Some(rest) => {
                let rest = rest.replacen(", found: EOF", ", found: the end of the statement", 1);
                format!("syntax error: expected {}", rest.replacen(", found: ", ", found ", 1))
            }
            None => message.to_owned(),
        };
        let is_unsupported = message.contains(UNSUPPORTED);
        let kind = if is_unsupported { ErrorKind::Unsupported } else { ErrorKind::Syntax };
        self.blame(at, Error::new(message).with_kind(kind))
    }
}

pub(super) fn too_deep() -> String {
    format!("an expression is nested more than {MAX_EXPRESSION_DEPTH} deep")
}

/// The place of whatever follows `text`.
pub(super) fn location_after(text: &str) -> Location {
    advance(Location::new(1, 1), text)
}

pub(super) fn advance(from: Location, text: &str) -> Location {
    text.chars().fold(from, |at, c| match c {
        '\n' => Location::new(at.line + 1, 1),
        _ => Location::new(at.line, at.column + 1),
    })
}
