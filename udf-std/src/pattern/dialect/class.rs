//! Character classes.

use super::escape::{Escape, push_code};
use super::{Fault, Flags, Translator};

const UNCLOSED: Fault = "a `[` that is not closed";

impl Translator<'_> {
    /// Translates a class whose `[` has been read, with the classes nested in it.
    pub(super) fn class(&mut self) -> Result<(), Fault> {
        let mut out = String::new();
        let mut depth = 0;
        let mut c = '[';
        loop {
            let is_empty = out.ends_with(['[', '^']);
            match c {
                '[' => {
                    depth += 1;
                    out += if self.take("^") { "[^" } else { "[" };
                }
                ']' if !is_empty => {
                    depth -= 1;
                    out.push(']');
                    if depth == 0 {
                        self.emit_class(&out);
                        return Ok(());
                    }
                }
                '&' if self.take("&") => {
                    if !is_empty && !self.rest.starts_with(']') {
                        out += "&&";
                    }
                }
                _ => self.member(c, &mut out)?,
            }
            c = self.next_meaningful().ok_or(UNCLOSED)?;
        }
    }

    fn member(&mut self, c: char, out: &mut String) -> Result<(), Fault> {
        let first = match self.unescaped(c)? {
            Escape::Character(first) => first,
            Escape::Class(class) => {
                *out += &class;
                return Ok(());
            }
        };
        let mut last = first;
        if !self.rest.starts_with("-]") && !self.rest.starts_with("-[") && self.take("-") {
            let c = self.next_meaningful().ok_or(UNCLOSED)?;
            match self.unescaped(c)? {
                Escape::Character(c) if c >= first => last = c,
                _ => return Err("a bad range in a class"),
            }
        }
        self.push_range(first, last, out);
        Ok(())
    }

    fn unescaped(&mut self, c: char) -> Result<Escape, Fault> {
        if c != '\\' {
            return Ok(Escape::Character(c));
        }
        let c = self.next().ok_or(UNCLOSED)?;
        self.escape(c)
    }

    /// Under `(?i)` without `(?u)`, only ASCII letters match their other case.
    pub(super) fn push_range(&self, first: char, last: char, out: &mut String) {
        push_code(first, out);
        if last != first {
            out.push('-');
            push_code(last, out);
        }
        if self.flags.ignore_case {
            let letters = (first..=last.min('z')).filter(char::is_ascii_alphabetic);
            out.extend(letters.map(|letter| char::from(letter as u8 ^ 0x20)));
        }
    }

    pub(super) fn emit_class(&mut self, class: &str) {
        if self.flags.ignore_case && self.flags.unicode_case {
            self.emit(&format!("(?i:{class})"));
        } else {
            self.emit(class);
        }
    }
}

/// The members of `\p{name}`, as the inside of a class.
pub(super) fn named_class(name: &str, flags: Flags) -> Option<String> {
    let name = match name {
        "Lower" | "Upper" if flags.ignore_case => "Alpha",
        "Ll" | "Lu" | "Lt" if flags.ignore_case => "LC",
        _ => name,
    };
    if let Some((ascii, unicode)) = posix_class(name) {
        return Some(if flags.unicode_classes { unicode } else { ascii }.into());
    }
    if let Some(members) = java_class(name) {
        return Some(members.into());
    }
    let property = name.strip_prefix("Is");
    if let Some((_, unicode)) = property.and_then(posix_class) {
        return Some(unicode.into());
    }
    let property = property.or_else(|| (name.len() <= 2 || name.contains('=')).then_some(name))?;
    let members = format!(r"\p{{{property}}}");
    regex_syntax::parse(&members).is_ok().then_some(members)
}

/// The members by default, and under `(?U)`.
fn posix_class(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "Alnum" => ("0-9A-Za-z", r"\p{Alphabetic}\d"),
        "Alpha" => ("A-Za-z", r"\p{Alphabetic}"),
        "Blank" => (r"\x20\t", r"\p{Zs}\t"),
        "Cntrl" => (r"\x00-\x1f\x7f", r"\p{Cc}"),
        "Digit" => ("0-9", r"\d"),
        "Graph" => (r"\x21-\x7e", r"[^\s\p{Cc}\p{Cn}]"),
        "Lower" => ("a-z", r"\p{Lowercase}"),
        "Print" => (r"\x20-\x7e", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
        "Punct" => (r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e", r"\p{P}"),
        "Space" => (r"\x20\t-\r", r"\s"),
        "Upper" => ("A-Z", r"\p{Uppercase}"),
        "Word" => ("0-9A-Za-z_", r"\w"),
        "XDigit" => ("0-9A-Fa-f", r"\d\p{Hex_Digit}"),
        _ => return None,
    })
}

/// The classes that only Java names, and the Unicode blocks in common use.
fn java_class(name: &str) -> Option<&'static str> {
    Some(match name {
        "Horizontal" => r"\p{Zs}\t\x{180e}",
        "Vertical" => r"\n-\r\x{85}\x{2028}\x{2029}",
        "javaDigit" => r"\d",
        "javaLetter" => r"\p{L}",
        "javaLetterOrDigit" => r"\p{L}\d",
        "javaLowerCase" => r"\p{Lowercase}",
        "javaUpperCase" => r"\p{Uppercase}",
        "javaWhitespace" => r"\x1c-\x1f[\s&&[^\x{85}\x{a0}\x{2007}\x{202f}]]",
        "ASCII" | "InBasicLatin" | "InBasic_Latin" => r"\x00-\x7f",
        "InCombiningDiacriticalMarks" => r"\x{300}-\x{36f}",
        "InGreek" => r"\x{370}-\x{3ff}",
        "InCyrillic" => r"\x{400}-\x{4ff}",
        "InHebrew" => r"\x{590}-\x{5ff}",
        "InArabic" => r"\x{600}-\x{6ff}",
        "InHiragana" => r"\x{3040}-\x{309f}",
        "InKatakana" => r"\x{30a0}-\x{30ff}",
        "InCJKUnifiedIdeographs" | "InCJK_UNIFIED_IDEOGRAPHS" => r"\x{4e00}-\x{9fff}",
        _ => return None,
    })
}
