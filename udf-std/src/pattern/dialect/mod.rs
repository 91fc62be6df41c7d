//! Translates Java's regular expressions into the syntax of Rust's engines.
//!
//! Flags are applied here and never passed on, because few of them mean quite the same in both.

mod class;
mod escape;

use std::fmt::Write;

use udfkit::prelude::*;

pub(super) use escape::group_number;

/// What ends a line in Java, as the inside of a class.
const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
/// Anywhere but between CR and LF.
const OUTSIDE_CRLF: &str = r"(?!(?<=\r)\n)";

#[derive(Default)]
pub(super) struct Translation {
    /// The pattern for the backtracking engine.
    pub exact: String,
    /// The same with the linear engine's own anchors, which differ only around line ends.
    pub simple: String,
    /// Whether it has look-around, a back-reference or an atomic group, so that `simple` is no use.
    pub backtracks: bool,
    pub anchors: Anchors,
    /// The text that it matches, if it is nothing but plain characters.
    pub literal: Option<String>,
    /// The name of each capturing group from the first, or an empty one.
    pub groups: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Anchors {
    #[default]
    None,
    /// `$`, which also matches before a final line end.
    End,
    /// `^` or `$` under `(?m)`.
    Lines,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    unicode_case: bool,
    unicode_classes: bool,
    multiline: bool,
    dot_all: bool,
    unix_lines: bool,
    comments: bool,
}

struct Translator<'a> {
    rest: &'a str,
    flags: Flags,
    out: Translation,
    /// For each open group, where it starts and the flags outside it.
    open: Vec<(Mark, Flags)>,
    /// The start of the last atom, which a quantifier would repeat.
    atom: Option<Mark>,
    /// The highest group that a back-reference names.
    referred: usize,
}

/// A position in both spellings.
type Mark = (usize, usize);

pub(super) fn translate(pattern: &str) -> Result<Translation> {
    let pattern = escape::expand_quotes(pattern);
    let out = Translation { literal: Some(String::new()), ..Translation::default() };
    let mut translator = Translator {
        rest: &pattern,
        flags: Flags::default(),
        out,
        open: Vec::new(),
        atom: None,
        referred: 0,
    };
    translator.run().map_err(|fault| Error::new(format!("the regular expression has {fault}")))?;
    Ok(translator.out)
}

/// What is wrong with a pattern. It quotes none of it, as a pattern may be a row's value.
type Fault = &'static str;

impl Translator<'_> {
    fn run(&mut self) -> Result<(), Fault> {
        while let Some(c) = self.next_meaningful() {
            let start = self.mark();
            match c {
                '(' => self.open_group()?,
                ')' => {
                    let (start, flags) = self.open.pop().ok_or("a `)` without its `(`")?;
                    (self.atom, self.flags) = (Some(start), flags);
                    self.emit(")");
                }
                '|' => {
                    self.atom = None;
                    self.emit("|");
                }
                '*' | '+' | '?' | '{' => self.quantifier(c)?,
                _ => {
                    self.atom = Some(start);
                    self.single(c)?;
                }
            }
        }
        if !self.open.is_empty() {
            return Err("a `(` that is not closed");
        }
        // In Java, a reference to a missing group fails to match. So does one to these.
        for _ in self.out.groups.len()..self.referred {
            self.emit("(?:(?!)())?");
        }
        Ok(())
    }

    fn single(&mut self, c: char) -> Result<(), Fault> {
        match c {
            '.' if self.flags.dot_all => self.emit("(?s:.)"),
            '.' => self.emit(&format!("[^{}]", self.line_ends())),
            '^' if self.flags.multiline => {
                let exact = format!(r"(?<![^{}]){}(?!\z)", self.line_ends(), self.outside_crlf());
                self.emit_anchor(&exact, "(?mR:^)", Anchors::Lines);
            }
            '^' => self.emit(r"(?:\A)"),
            '$' if self.flags.multiline => {
                let exact = format!("(?![^{}]){}", self.line_ends(), self.outside_crlf());
                self.emit_anchor(&exact, "(?mR:$)", Anchors::Lines);
            }
            '$' => self.end_anchor(),
            '[' => self.class()?,
            '\\' => self.escape_outside_class()?,
            _ => self.character(c),
        }
        Ok(())
    }

    fn character(&mut self, c: char) {
        let literal = self.out.literal.take().filter(|_| !self.flags.ignore_case);
        let mut class = String::new();
        self.push_range(c, c, &mut class);
        self.emit_class(&format!("[{class}]"));
        self.out.literal = literal.map(|mut text| {
            text.push(c);
            text
        });
    }

    fn end_anchor(&mut self) {
        let crlf = if self.flags.unix_lines { "" } else { r"\r\n|" };
        let exact = format!(r"(?=(?:{crlf}[{}])?\z){}", self.line_ends(), self.outside_crlf());
        self.emit_anchor(&exact, r"(?:\z)", Anchors::End);
    }

    fn open_group(&mut self) -> Result<(), Fault> {
        let outside = (self.mark(), self.flags);
        self.atom = None;
        if !self.take("?") {
            self.out.groups.push(String::new());
            self.emit("(");
        } else if let Some(kind) = ["=", "!", "<=", "<!", ">"].into_iter().find(|k| self.take(k)) {
            self.out.backtracks = true;
            self.emit(&format!("(?{kind}"));
        } else if self.take("<") {
            let name =
                self.until('>').filter(|name| is_group_name(name)).ok_or("a bad group name")?;
            if self.out.groups.contains(&name) {
                return Err("two groups of one name");
            }
            self.out.groups.push(name);
            self.emit("(");
        } else if self.set_flags()? {
            self.emit("(?:");
        } else {
            return Ok(());
        }
        self.open.push(outside);
        Ok(())
    }

    /// Reads the rest of `(?i)` or `(?i:`, and says whether it opens a group.
    fn set_flags(&mut self) -> Result<bool, Fault> {
        let mut on = true;
        loop {
            match self.next() {
                Some('-') if on => on = false,
                Some('i') => self.flags.ignore_case = on,
                Some('u') => self.flags.unicode_case = on,
                Some('U') => (self.flags.unicode_classes, self.flags.unicode_case) = (on, on),
                Some('m') => self.flags.multiline = on,
                Some('s') => self.flags.dot_all = on,
                Some('d') => self.flags.unix_lines = on,
                Some('x') => self.flags.comments = on,
                Some(end @ (':' | ')')) => return Ok(end == ':'),
                _ => return Err("an unknown flag or kind of group"),
            }
        }
    }

    fn quantifier(&mut self, first: char) -> Result<(), Fault> {
        let mut text = String::from(first);
        if first == '{' {
            let counts = self.until('}').filter(|counts| are_counts(counts));
            _ = write!(text, "{}}}", counts.ok_or("a `{` that is not followed by counts")?);
        }
        let is_possessive = self.take("+");
        if !is_possessive && self.take("?") {
            text.push('?');
        }
        let Some((exact, simple)) = self.atom.take() else {
            // Java lets counts repeat nothing.
            return if first == '{' { Ok(()) } else { Err("a quantifier with nothing to repeat") };
        };
        if ["(?=", "(?!", "(?<", "(?:)"]
            .iter()
            .any(|start| self.out.exact[exact..].starts_with(start))
        {
            // The regex engine repeats such an atom only if it is inside an alternation.
            self.out.exact.insert_str(exact, "(?:");
            self.out.exact += "|(?!))";
        }
        self.emit(&text);
        if is_possessive {
            self.out.backtracks = true;
            self.out.exact.insert_str(exact, "(?>");
            self.out.simple.insert_str(simple, "(?>");
            self.emit(")");
        }
        Ok(())
    }

    fn line_ends(&self) -> &'static str {
        if self.flags.unix_lines { r"\n" } else { LINE_ENDS }
    }

    fn outside_crlf(&self) -> &'static str {
        if self.flags.unix_lines { "" } else { OUTSIDE_CRLF }
    }

    fn mark(&self) -> Mark {
        (self.out.exact.len(), self.out.simple.len())
    }

    fn emit(&mut self, text: &str) {
        self.out.exact += text;
        self.out.simple += text;
        self.out.literal = None;
    }

    fn emit_anchor(&mut self, exact: &str, simple: &str, kind: Anchors) {
        _ = write!(self.out.exact, "(?:{exact})");
        self.out.simple += simple;
        self.out.literal = None;
        self.out.anchors = self.out.anchors.max(kind);
        self.out.backtracks |= self.flags.unix_lines;
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Skips the spaces and comments that `(?x)` allows.
    fn next_meaningful(&mut self) -> Option<char> {
        loop {
            match self.next()? {
                ' ' | '\t'..='\r' if self.flags.comments => {}
                '#' if self.flags.comments => _ = self.until('\n')?,
                c => return Some(c),
            }
        }
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Option<String> {
        let text;
        (text, self.rest) = self.rest.split_once(end)?;
        Some(text.to_owned())
    }
}

fn is_group_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
}

/// Whether `text` is `n`, `n,` or `n,m`.
fn are_counts(text: &str) -> bool {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    let Ok(least) = least.parse::<u32>() else { return false };
    !text.contains('+') && (most.is_empty() || most.parse().is_ok_and(|most: u32| least <= most))
}
