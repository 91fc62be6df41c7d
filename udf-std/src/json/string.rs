//! What JSON's strings say.

use std::fmt::{self, Write};

/// The characters that have a short escape, and the letters that stand for them.
const ESCAPED: &[u8] = b"\"\\\x08\x0c\n\r\t";
const ESCAPES: &[u8] = b"\"\\bfnrt";

/// A well-formed string.
#[derive(Clone, Copy)]
pub(super) struct Quoted<'a> {
    /// The bytes between the string's quotes.
    pub inside: &'a [u8],
    pub has_escapes: bool,
}

impl Quoted<'_> {
    #[inline(always)]
    pub fn says(self, text: &str) -> bool {
        if self.has_escapes {
            says_unescaped(self.inside, text)
        } else {
            // Keys are too short for a call of `memcmp` to pay.
            self.inside.len() == text.len() && text.bytes().zip(self.inside).all(|(a, &b)| a == b)
        }
    }
}

#[cold]
fn says_unescaped(inside: &[u8], text: &str) -> bool {
    let mut rest = Some(text);
    let read = unescape(&String::from_utf8_lossy(inside), |piece| {
        rest = rest.zip(piece).and_then(|(rest, piece)| rest.strip_prefix(piece));
        Ok(())
    });
    read.is_ok() && rest == Some("")
}

/// Hands over a well-formed string's text in pieces, with `None` for half a surrogate pair.
pub(super) fn unescape(
    mut inside: &str,
    mut write: impl FnMut(Option<&str>) -> fmt::Result,
) -> fmt::Result {
    let mut buffer = [0; 4];
    while let Some(at) = memchr::memchr(b'\\', inside.as_bytes()) {
        write(Some(&inside[..at]))?;
        inside = &inside[at..];
        let letter = inside[1..].chars().next().ok_or(fmt::Error)?;
        if letter == 'u' {
            let units = std::iter::from_fn(|| {
                let code;
                (code, inside) = inside.strip_prefix("\\u")?.split_at(4);
                u16::from_str_radix(code, 16).ok()
            });
            for character in char::decode_utf16(units) {
                write(character.ok().map(|c| &*c.encode_utf8(&mut buffer)))?;
            }
        } else {
            let place = ESCAPES.iter().position(|&escape| char::from(escape) == letter);
            let character = place.map_or(letter, |place| ESCAPED[place].into());
            write(Some(character.encode_utf8(&mut buffer)))?;
            inside = &inside[1 + letter.len_utf8()..];
        }
    }
    write(Some(inside))
}

/// Writes text with the escapes that Hive prints.
pub(super) fn escape(text: &str, out: &mut impl Write) -> fmt::Result {
    text.chars().try_for_each(|c| match ESCAPED.iter().position(|&byte| char::from(byte) == c) {
        Some(place) => write!(out, "\\{}", char::from(ESCAPES[place])),
        None if c < ' ' => write!(out, "\\u{:04X}", u32::from(c)),
        None => out.write_char(c),
    })
}
