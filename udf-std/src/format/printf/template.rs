//! The format strings of `java.util.Formatter`.

use std::str::FromStr;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use udfkit::prelude::*;

use crate::datetime::DatePattern;

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%(?:([0-9]+)\$)?([-#+ 0,(<]*)([0-9]+)?(?:\.([0-9]+))?([tT]?[a-zA-Z%])?")
        .expect("a valid pattern")
});

/// Each specifier with the text before it, and the text after the last.
pub(super) struct Template {
    pub specifiers: Vec<(String, Specifier)>,
    pub tail: String,
}

pub(super) struct Specifier {
    /// From 0. `None` for `%%` and `%n`.
    pub argument: Option<usize>,
    flags: String,
    pub width: usize,
    pub precision: Option<usize>,
    /// In lower case.
    pub conversion: u8,
    pub upper_case: bool,
    pub time: Option<Time>,
}

pub(super) enum Time {
    Pattern(DatePattern),
    /// The time since 1970, in units of which a second has this many.
    Epoch(i64),
}

impl Specifier {
    #[inline]
    pub fn has(&self, flag: u8) -> bool {
        self.flags.bytes().any(|given| given == flag)
    }

    fn check(&self) -> Result<()> {
        let (flags, takes_precision) = match self.conversion {
            b's' | b'b' => ("-<", true),
            b'c' | b't' | b'%' => ("-<", false),
            b'n' => ("", false),
            b'd' => ("-<+ 0,(", false),
            b'x' | b'o' => ("-<#0", false),
            b'e' => ("-<#+ 0(", true),
            b'g' => ("-<+ 0,(", true),
            b'f' => ("-<#+ 0,(", true),
            _ => return Err(unknown_conversion()),
        };
        if self.upper_case && b"dofn".contains(&self.conversion) {
            return Err(unknown_conversion());
        }
        let [left, zeros, plus, space] = b"-0+ ".map(|flag| self.has(flag));
        let is_repeated = |(place, flag)| self.flags[..place].contains(flag);
        let is_sound = self.flags.chars().all(|flag| flags.contains(flag))
            && !self.flags.char_indices().any(is_repeated)
            && (takes_precision || self.precision.is_none())
            && (self.width > 0 || !(left || zeros))
            && !(left && zeros)
            && !(plus && space);
        if !is_sound {
            let conversion = char::from(self.conversion);
            return Err(Error::new(format!(
                "the flags, width or precision do not suit %{conversion}"
            )));
        }
        Ok(())
    }
}

fn unknown_conversion() -> Error {
    Error::new("a `%` in the format has no conversion that we know: for a plain one, write `%%`")
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(format: &str) -> Result<Self> {
        let mut specifiers = Vec::new();
        let (mut copied, mut unnumbered, mut previous) = (0, 0.., None);
        for found in SPECIFIER.captures_iter(format) {
            let part = |group| found.get_group(group).map(|span| &format[span]);
            let number = |group| part(group).map(str::parse::<i32>).transpose();
            let letters = part(5).ok_or_else(unknown_conversion)?.as_bytes();
            let flags = part(2).unwrap_or("");
            let conversion = letters[0].to_ascii_lowercase();
            let argument = match number(1)? {
                _ if b"%n".contains(&conversion) => None,
                _ if flags.contains('<') => Some(previous.ok_or("`%<` has no argument to repeat")?),
                Some(0) => return Err(Error::new("arguments count from `1$`")),
                Some(position) => Some(position as usize - 1),
                None => unnumbered.next(),
            };
            previous = argument.or(previous);
            let time =
                (conversion == b't').then(|| time(letters.get(1)).ok_or_else(unknown_conversion));
            let specifier = Specifier {
                argument,
                flags: flags.into(),
                width: number(3)?.unwrap_or(0) as usize,
                precision: number(4)?.map(|precision| precision as usize),
                conversion,
                upper_case: letters[0].is_ascii_uppercase(),
                time: time.transpose()?,
            };
            specifier.check()?;
            let span = found.get_group(0).ok_or_else(unknown_conversion)?;
            specifiers.push((format[copied..span.start].into(), specifier));
            copied = span.end;
        }
        Ok(Self { specifiers, tail: format[copied..].into() })
    }
}

fn time(letter: Option<&u8>) -> Option<Time> {
    Some(Time::Pattern(DatePattern::fixed(match letter? {
        b's' => return Some(Time::Epoch(1)),
        b'Q' => return Some(Time::Epoch(1000)),
        b'Y' => "yyyy",
        b'y' => "yy",
        b'm' => "MM",
        b'B' => "MMMM",
        b'b' | b'h' => "MMM",
        b'd' => "dd",
        b'e' => "d",
        b'j' => "DDD",
        b'A' => "EEEE",
        b'a' => "EEE",
        b'H' => "HH",
        b'k' => "H",
        b'I' => "hh",
        b'l' => "h",
        b'M' => "mm",
        b'S' => "ss",
        b'L' => "SSS",
        b'z' => "Z",
        b'Z' => "z",
        b'R' => "HH:mm",
        b'T' => "HH:mm:ss",
        b'r' => "hh:mm:ss a",
        b'D' => "MM/dd/yy",
        b'F' => "yyyy-MM-dd",
        b'c' => "EEE MMM dd HH:mm:ss z yyyy",
        _ => return None,
    })))
}
