//! Finds the quotes of CSV. `csv_core`, which takes them out, accepts any quoting without complaint.

use std::ops::Range;

use memchr::{memchr, memchr2};
use udfkit_core::Error;

use super::advice;
use super::lines::{LineEnds, Lines, Misread, is_line_end};

#[derive(Clone, Copy)]
pub(super) struct Quoting {
    pub separator: u8,
    pub quote: u8,
    pub escape: Option<u8>,
}

impl Quoting {
    /// Each quoted field, with its quotes. One that is never closed ends at `usize::MAX`.
    fn regions(self, bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let open = from + memchr(self.quote, bytes.get(from..)?)?;
                from = open + 1;
                // A quote inside a bare field, as in `5" disk`, is text.
                if open == 0 || self.ends_field(bytes[open - 1]) {
                    from = self.close(bytes, from).unwrap_or(usize::MAX);
                    return Some(open..from);
                }
            }
        })
    }

    /// Just past the quote that closes the text at `from`.
    pub fn close(self, bytes: &[u8], mut from: usize) -> Option<usize> {
        loop {
            let at =
                from + memchr2(self.quote, self.escape.unwrap_or(self.quote), bytes.get(from..)?)?;
            if bytes[at] == self.quote && bytes.get(at + 1) != Some(&self.quote) {
                return Some(at + 1);
            }
            from = at + 2;
        }
    }

    fn ends_field(self, byte: u8) -> bool {
        byte == self.separator || is_line_end(byte)
    }

    /// Just past the first line end outside quotes at or after `from`; failing that, a position
    /// in the record that has no end.
    pub fn record_end(self, bytes: &[u8], from: usize) -> Result<usize, usize> {
        let mut end = LineEnds::Any.after(bytes, from).ok_or(from)?;
        for region in self.regions(bytes) {
            if region.start >= end {
                break;
            }
            if region.end >= end {
                end = LineEnds::Any.after(bytes, region.end).ok_or(region.start)?;
            }
        }
        Ok(end)
    }

    /// A quote that is not closed would swallow the rows after it, so even a lenient read stops.
    pub fn check(self, lines: &Lines, lenient: bool) -> Result<(), Misread> {
        let bytes = lines.text.as_bytes();
        for region in self.regions(bytes) {
            let spans_lines = || bytes[region.clone()].iter().copied().any(is_line_end);
            let what = match bytes.get(region.end) {
                None if region.end == usize::MAX => "a quote is never closed",
                Some(&next) if !self.ends_field(next) && (!lenient || spans_lines()) => {
                    "text follows a field's closing quote"
                }
                _ => continue,
            };
            let advice = match bytes.get(region.end) {
                Some(&next) if b",;\t|".contains(&next) => advice::separator(next, true),
                _ => advice::INNER_QUOTE.to_owned(),
            };
            return Err(lines.misread(region.start, None, Error::new(what).with_note(advice)));
        }
        Ok(())
    }
}
