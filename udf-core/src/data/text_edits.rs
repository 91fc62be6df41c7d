//! What string functions most often write: each is quick on ASCII, and allocates nothing.

use std::fmt::Write;

use crate::column::{mask_of, padded};
use crate::{Result, Str, Text};

/// ASCII text is handled this many bytes at a time, so that a short string takes one step.
const BLOCK: usize = 32;

/// Each block of an ASCII string, and how many of its bytes belong to the string.
#[inline(always)]
fn blocks(text: Str<'_>) -> impl Iterator<Item = ([u8; BLOCK], usize)> {
    (0..text.len().div_ceil(BLOCK)).map(move |block| {
        (padded(&text.with_room()[block * BLOCK..]), (text.len() - block * BLOCK).min(BLOCK))
    })
}

#[inline(always)]
fn ascii_char(byte: u8) -> char {
    char::from(byte & 0x7f)
}

impl Text {
    /// Appends the text as `str::to_lowercase` gives it.
    ///
    /// ```
    /// use udfkit::prelude::*;
    /// # use udfkit_eval::assert_sql;
    ///
    /// #[udf]
    /// fn clean_email(email: Str, out: &mut Text) {
    ///     out.push_lowercase(email.trimmed())
    /// }
    ///
    /// assert_sql!("SELECT clean_email(' Éva@Example.COM ')", "éva@example.com");
    /// ```
    #[inline(always)]
    pub fn push_lowercase<'a>(&mut self, text: impl Into<Str<'a>>) {
        let text = text.into();
        if text.is_ascii() {
            self.push_mapped_ascii(text, |byte| byte.to_ascii_lowercase());
        } else {
            self.push_other_lowercase(&text);
        }
    }

    #[inline(never)]
    fn push_other_lowercase(&mut self, text: &str) {
        // Only a sigma's lower case depends on its neighbours.
        if text.contains('Σ') {
            return self.push_str(&text.to_lowercase());
        }
        self.push_expanded(text, |c| c.to_ascii_lowercase(), char::to_lowercase);
    }

    /// Appends the text as `str::to_uppercase` gives it.
    #[inline(always)]
    pub fn push_uppercase<'a>(&mut self, text: impl Into<Str<'a>>) {
        let text = text.into();
        if text.is_ascii() {
            self.push_mapped_ascii(text, |byte| byte.to_ascii_uppercase());
        } else {
            self.push_expanded(&text, |c| c.to_ascii_uppercase(), char::to_uppercase);
        }
    }

    /// Appends `convert` of each character. `convert` may also be tried on characters that the text lacks.
    #[inline(always)]
    pub fn push_mapped<'a>(&mut self, text: impl Into<Str<'a>>, convert: impl Fn(char) -> char) {
        let text = text.into();
        let stays_ascii = |(block, len): ([u8; BLOCK], usize)| {
            mask_of(&block, |byte| !convert(ascii_char(byte)).is_ascii()).trailing_zeros() as usize
                >= len
        };
        if text.is_ascii() && blocks(text).all(stays_ascii) {
            self.push_mapped_ascii(text, |byte| convert(ascii_char(byte)) as u8);
        } else {
            self.extend(text.chars().map(convert));
        }
    }

    /// Appends the characters that pass `keep`, which may also be tried on characters that the text lacks.
    ///
    /// ```
    /// let mut digits = udfkit::Text::new();
    /// digits.push_filtered("(555) 010-9", |c| c.is_ascii_digit());
    /// assert_eq!(digits.as_str(), "5550109");
    /// ```
    #[inline(always)]
    pub fn push_filtered<'a>(&mut self, text: impl Into<Str<'a>>, keep: impl Fn(char) -> bool) {
        let text = text.into();
        if !text.is_ascii() {
            return self.extend(text.chars().filter(|&c| keep(c)));
        }
        for (block, len) in blocks(text) {
            let mut kept = mask_of(&block, |byte| keep(ascii_char(byte))) & ((1 << len) - 1);
            let (mut packed, mut count) = ([0; BLOCK], 0);
            while kept != 0 {
                packed[count % BLOCK] = block[kept.trailing_zeros() as usize % BLOCK];
                (kept, count) = (kept & (kept - 1), count + 1);
            }
            self.push_ascii_prefix(&packed, count);
        }
    }

    /// Appends the parts, with `separator` between them.
    #[inline(always)]
    pub fn push_joined<'a>(
        &mut self,
        parts: impl IntoIterator<Item = impl Into<Str<'a>>>,
        separator: &str,
    ) {
        for (place, part) in parts.into_iter().enumerate() {
            if place > 0 {
                self.push_str(separator);
            }
            self.push_text(part.into());
        }
    }

    /// Appends the text so many times, or refuses a value past [`MAX_VALUE_BYTES`](crate::MAX_VALUE_BYTES).
    #[inline(always)]
    pub fn push_repeated(&mut self, text: &str, times: usize) -> Result<()> {
        self.reserve(text.len().saturating_mul(times))?;
        match *text.as_bytes() {
            [] => {}
            [byte] => {
                (0..times / BLOCK).for_each(|_| self.push_ascii(&[byte; BLOCK]));
                self.push_ascii_prefix(&[byte; BLOCK], times % BLOCK);
            }
            _ => (0..times).for_each(|_| self.push_str(text)),
        }
        Ok(())
    }

    /// Appends the text after as many of `fill` as make `width` characters in all.
    #[inline(always)]
    pub fn push_padded_start<'a>(
        &mut self,
        text: impl Into<Str<'a>>,
        width: usize,
        fill: char,
    ) -> Result<()> {
        let text = text.into();
        self.push_repeated(fill.encode_utf8(&mut [0; 4]), width.saturating_sub(text.char_count()))?;
        self.push_text(text);
        Ok(())
    }

    /// Appends the text, and then as many of `fill` as make `width` characters in all.
    #[inline(always)]
    pub fn push_padded_end<'a>(
        &mut self,
        text: impl Into<Str<'a>>,
        width: usize,
        fill: char,
    ) -> Result<()> {
        let text = text.into();
        self.push_text(text);
        self.push_repeated(fill.encode_utf8(&mut [0; 4]), width.saturating_sub(text.char_count()))
    }

    /// Appends a whole number as `{}` writes it.
    #[inline]
    pub fn push_integer(&mut self, number: impl Into<i64>) {
        self.push_str(itoa::Buffer::new().format(number.into()));
    }

    /// Appends a number as `{:.places$}` writes it.
    ///
    /// ```
    /// let mut price = udfkit::Text::new();
    /// price.push_fixed(-1234.567, 2);
    /// assert_eq!(price.as_str(), "-1234.57");
    /// ```
    #[inline]
    pub fn push_fixed(&mut self, number: f64, places: u8) {
        let Some(scaled) = scaled_exactly(number, places) else {
            return write!(self, "{number:.*}", places.into())
                .expect("writing to a Text cannot fail");
        };
        let unit = 10_u64.pow(places.into());
        self.push_ascii_prefix(b"-", number.is_sign_negative().into());
        self.push_str(itoa::Buffer::new().format(scaled / unit));
        if places > 0 {
            self.push('.');
            // The leading 1 keeps the fraction's zeros.
            self.push_str(&itoa::Buffer::new().format(unit + scaled % unit)[1..]);
        }
    }

    /// Appends the first `len` bytes of an ASCII block, without a branch on `len`.
    #[inline(always)]
    pub fn push_ascii_prefix(&mut self, block: &[u8], len: usize) {
        self.0.append_ascii_prefix(block.iter().copied(), len);
    }

    #[inline(always)]
    fn push_mapped_ascii(&mut self, text: Str<'_>, convert: impl Fn(u8) -> u8) {
        blocks(text).for_each(|(block, len)| {
            self.0.append_ascii_prefix(block.iter().map(|&byte| convert(byte)), len)
        });
    }

    #[inline(never)]
    fn push_expanded<I: Iterator<Item = char>>(
        &mut self,
        text: &str,
        ascii: impl Fn(char) -> char,
        other: impl Fn(char) -> I,
    ) {
        for c in text.chars() {
            if c.is_ascii() { self.push(ascii(c)) } else { self.extend(other(c)) }
        }
    }
}

/// The size of `number` times ten to the `places`, rounded half to even, if 128 bits can compute it.
#[inline]
fn scaled_exactly(number: f64, places: u8) -> Option<u64> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = number.abs().to_bits();
    let mantissa = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    // The number is `mantissa` halved so many times. One that is halved more rounds to 0 as well.
    let halvings = 1075_u64.checked_sub(bits >> FRACTION_BITS).filter(|&count| count > 0)?.min(127);
    let product = u128::from(mantissa)
        * u128::from(10_u64.checked_pow(places.into()).filter(|_| places < 19)?);
    let is_odd = product >> halvings & 1;
    u64::try_from((product + (1 << (halvings - 1)) - 1 + is_odd) >> halvings).ok()
}
