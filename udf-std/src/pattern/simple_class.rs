//! The commonest regular expressions, such as `\s+` and `[^0-9]`, which need no engine.

use std::ops::Range;

use regex_syntax::hir::{Class, HirKind, Repetition};

/// One class, once or with `+`, that has either every character outside ASCII or none.
pub(super) struct SimpleClass {
    has_byte: [bool; 256],
    repeats: bool,
}

impl SimpleClass {
    pub fn new(pattern: &str) -> Option<Box<Self>> {
        let parsed = regex_syntax::parse(pattern).ok()?;
        let (class, repeats) = match parsed.kind() {
            HirKind::Repetition(Repetition { min: 1, max: None, greedy: true, sub }) => {
                (sub.kind(), true)
            }
            other => (other, false),
        };
        let HirKind::Class(Class::Unicode(class)) = class else { return None };
        let has = |c: char| class.iter().any(|range| (range.start()..=range.end()).contains(&c));
        let last = class.ranges().last()?;
        let is_uniform =
            last.end().is_ascii() || (last.start() <= '\u{80}' && last.end() == char::MAX);
        let has_byte = std::array::from_fn(|byte| has(char::from(byte as u8)));
        is_uniform.then(|| Box::new(Self { has_byte, repeats }))
    }

    #[inline]
    pub fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let has = |byte: &u8| self.has_byte[usize::from(*byte)];
        let start = from + text.as_bytes()[from..].iter().position(has)?;
        let length = match self.repeats {
            true => text.as_bytes()[start..].iter().take_while(|byte| has(byte)).count(),
            false => text[start..].chars().next()?.len_utf8(),
        };
        Some(start..start + length)
    }
}
