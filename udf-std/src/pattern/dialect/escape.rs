//! What follows a backslash.

use std::fmt::Write;

use super::class::named_class;
use super::{Fault, Translator};

pub(super) enum Escape {
    Character(char),
    /// A class, in brackets.
    Class(String),
}

/// Replaces each `\Q…\E` with its characters, escaped one by one.
pub(super) fn expand_quotes(pattern: &str) -> String {
    let mut out = String::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('\\') {
        out += before;
        if let Some(after) = after.strip_prefix('Q') {
            let quoted;
            (quoted, rest) = after.split_once(r"\E").unwrap_or((after, ""));
            quoted.chars().for_each(|c| push_code(c, &mut out));
        } else {
            let mut chars = after.chars();
            out.push('\\');
            out.extend(chars.next());
            rest = chars.as_str();
        }
    }
    out + rest
}

/// Writes a character in the spelling that means just that character everywhere.
pub(super) fn push_code(c: char, out: &mut String) {
    _ = write!(out, r"\x{{{:x}}}", u32::from(c));
}

impl Translator<'_> {
    pub(super) fn escape_outside_class(&mut self) -> Result<(), Fault> {
        match self.next().ok_or("a `\\` at its end")? {
            c @ ('A' | 'z' | 'b' | 'B') => self.emit(&format!(r"(?:\{c})")),
            'Z' => self.end_anchor(),
            'G' => {
                self.out.backtracks = true;
                self.emit(r"(?:\G)");
            }
            'R' => self.emit(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])"),
            digit @ '1'..='9' => {
                let group;
                (group, self.rest) = group_number(digit, self.rest, self.out.groups.len());
                self.refer_to(group);
            }
            'k' => {
                let name = self.take("<").then(|| self.until('>')).flatten();
                let place = self.out.groups.iter().position(|group| Some(group) == name.as_ref());
                self.refer_to(place.ok_or("a reference to a name that no group has")? + 1);
            }
            c => match self.escape(c)? {
                Escape::Character(c) => self.character(c),
                Escape::Class(class) => self.emit(&class),
            },
        }
        Ok(())
    }

    fn refer_to(&mut self, group: usize) {
        self.out.backtracks = true;
        self.referred = self.referred.max(group);
        self.emit(&format!(r"(?{}:\{group})", if self.flags.ignore_case { "i" } else { "" }));
    }

    /// The escapes that mean the same inside a class and outside.
    pub(super) fn escape(&mut self, c: char) -> Result<Escape, Fault> {
        let code = match c {
            'a' => Some(0x07),
            'e' => Some(0x1b),
            'f' => Some(0x0c),
            'n' => Some(0x0a),
            'r' => Some(0x0d),
            't' => Some(0x09),
            'c' => self.next().map(|c| u32::from(c) ^ 0x40),
            '0' => self.octal(),
            'x' if self.take("{") => self.until('}').and_then(|digits| number(&digits, 16)),
            'x' => self.digits(2, 16),
            'u' => self.utf16(),
            'p' | 'P' => {
                let name =
                    if self.take("{") { self.until('}') } else { self.next().map(String::from) };
                return self.class_escape(&name.ok_or("a `\\p` without a name")?, c == 'P');
            }
            'd' | 'D' => return self.class_escape("Digit", c == 'D'),
            's' | 'S' => return self.class_escape("Space", c == 'S'),
            'w' | 'W' => return self.class_escape("Word", c == 'W'),
            'h' | 'H' => return self.class_escape("Horizontal", c == 'H'),
            'v' | 'V' => return self.class_escape("Vertical", c == 'V'),
            _ => (!c.is_ascii_alphanumeric()).then_some(c.into()),
        };
        code.and_then(char::from_u32).map(Escape::Character).ok_or("an unknown or bad `\\` escape")
    }

    fn class_escape(&self, name: &str, negated: bool) -> Result<Escape, Fault> {
        let members = named_class(name, self.flags).ok_or("an unknown `\\p` property")?;
        Ok(Escape::Class(format!("[{}{members}]", if negated { "^" } else { "" })))
    }

    fn octal(&mut self) -> Option<u32> {
        let longest = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
        (1..=longest).rev().find_map(|count| self.digits(count, 8))
    }

    fn utf16(&mut self) -> Option<u32> {
        let first = self.digits(4, 16)? as u16;
        let is_pair = (0xd800..0xdc00).contains(&first) && self.take(r"\u");
        let second = if is_pair { self.digits(4, 16)? as u16 } else { 0 };
        char::decode_utf16([first, second]).next()?.ok().map(u32::from)
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        number(digits, radix).inspect(|_| self.rest = rest)
    }
}

fn number(digits: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// Reads the number of a group. Digits after the first count only while there is such a group.
pub(in crate::pattern) fn group_number(
    first: char,
    mut rest: &str,
    groups: usize,
) -> (usize, &str) {
    let mut group = first as usize - '0' as usize;
    while let Some(digit @ b'0'..=b'9') = rest.bytes().next()
        && let longer = group * 10 + usize::from(digit - b'0')
        && longer <= groups
    {
        (group, rest) = (longer, &rest[1..]);
    }
    (group, rest)
}
