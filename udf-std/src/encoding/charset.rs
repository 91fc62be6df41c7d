//! The six character sets that Hive documents.

use std::str::FromStr;

use udfkit::prelude::*;

#[derive(Clone, Copy)]
enum Charset {
    Utf8,
    /// One byte for each character, whose code is at most this number.
    SingleByte(u8),
    Utf16BigEndian,
    Utf16LittleEndian,
    /// With a byte order mark.
    Utf16,
}

impl FromStr for Charset {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match name.to_ascii_uppercase().replace(['-', '_'], "").as_str() {
            "UTF8" => Self::Utf8,
            "USASCII" | "ASCII" => Self::SingleByte(0x7f),
            "ISO88591" | "LATIN1" => Self::SingleByte(0xff),
            "UTF16BE" => Self::Utf16BigEndian,
            "UTF16LE" => Self::Utf16LittleEndian,
            "UTF16" => Self::Utf16,
            _ => {
                return Err(
                    "the character set is not US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE or UTF-16LE",
                );
            }
        })
    }
}

/// A string's bytes in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE or UTF-16LE.
///
/// ```sql
/// SELECT hex(encode('é', 'UTF-16LE'));
/// -- E900
/// ```
#[udf]
fn encode(text: &str, charset: Parsed<Charset>, out: &mut Bytes) -> Result<()> {
    match *charset {
        Charset::Utf8 => out.extend_from_slice(text.as_bytes()),
        Charset::SingleByte(last) => {
            for c in text.chars() {
                let byte = u8::try_from(c).ok().filter(|&byte| byte <= last);
                out.push(byte.ok_or("the string has a character that the character set lacks")?);
            }
        }
        Charset::Utf16LittleEndian => {
            text.encode_utf16().for_each(|unit| out.extend_from_slice(&unit.to_le_bytes()));
        }
        Charset::Utf16BigEndian | Charset::Utf16 => {
            let mark = (matches!(*charset, Charset::Utf16) && !text.is_empty()).then_some(0xfeff);
            let units = mark.into_iter().chain(text.encode_utf16());
            units.for_each(|unit| out.extend_from_slice(&unit.to_be_bytes()));
        }
    }
    Ok(())
}

/// The string that bytes spell in a character set, named as for `encode`.
///
/// ```sql
/// SELECT decode(unhex('E9'), 'ISO-8859-1');
/// -- é
/// ```
#[udf]
fn decode(bytes: &[u8], charset: Parsed<Charset>, out: &mut Text) -> Result<(), &'static str> {
    let written = match (*charset, bytes) {
        (Charset::Utf8, _) => simdutf8::basic::from_utf8(bytes).ok().map(|text| out.push_str(text)),
        (Charset::SingleByte(last), _) => {
            bytes.iter().try_for_each(|&byte| (byte <= last).then(|| out.push(byte.into())))
        }
        (Charset::Utf16, [0xff, 0xfe, rest @ ..]) | (Charset::Utf16LittleEndian, rest) => {
            push_utf16(rest, u16::from_le_bytes, out)
        }
        (Charset::Utf16, [0xfe, 0xff, rest @ ..]) | (_, rest) => {
            push_utf16(rest, u16::from_be_bytes, out)
        }
    };
    written.ok_or("the bytes are not text in that character set")
}

fn push_utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16, out: &mut Text) -> Option<()> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .try_for_each(|c| c.ok().map(|c| out.push(c)))
}
