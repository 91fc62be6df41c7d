//! Quoted CSV. Arrow's reader unquotes the fields; it takes any quoting without complaint and
//! counts no lines, so the quotes are located here first.

use std::ops::Range;

use memchr::{memchr, memchr2};

use super::lines::{LineEnds, is_line_end};

#[derive(Clone, Copy)]
pub(super) struct Quoting {
    pub separator: u8,
    pub quote: u8,
    pub escape: Option<u8>,
}

impl Quoting {
    /// Each quoted field, with its quotes. One that is never closed ends at `usize::MAX`.
    pub fn regions(self, bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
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

    fn close(self, bytes: &[u8], mut from: usize) -> Option<usize> {
        loop {
            let at =
                from + memchr2(self.quote, self.escape.unwrap_or(self.quote), bytes.get(from..)?)?;
            if bytes[at] == self.quote && bytes.get(at + 1) != Some(&self.quote) {
                return Some(at + 1);
            }
            from = at + 2;
        }
    }

    pub fn ends_field(self, byte: u8) -> bool {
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

    /// Unquotes one column.
    #[cfg(feature = "formats")]
    pub fn unquote<'a>(
        self,
        fields: impl ExactSizeIterator<Item = &'a str>,
    ) -> udfkit_core::Result<arrow_array::StringArray> {
        use arrow_array::cast::AsArray;
        use arrow_schema::{DataType, Field, Schema};

        // Each record gets an empty first field, as the reader skips a BOM and empty lines.
        let (mut records, rows) = (Vec::new(), fields.len());
        for field in fields {
            records.push(self.separator);
            records.extend_from_slice(field.as_bytes());
            records.push(b'\n');
        }
        let schema = Schema::new(vec![Field::new("", DataType::Utf8, true); 2]);
        let mut reader = arrow_csv::ReaderBuilder::new(schema.into())
            .with_delimiter(self.separator)
            .with_quote(self.quote)
            .with_projection(vec![1])
            .with_batch_size(rows);
        if let Some(escape) = self.escape {
            reader = reader.with_escape(escape);
        }
        let batch = reader.build_buffered(&records[..])?.next().ok_or("no CSV record")??;
        Ok(batch.column(0).as_string().clone())
    }
}
