//! One text file: what kind it is, and where its rows start and end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use udfkit_core::{Error, Result};

use super::blocks::Blocks;
use super::format::TextFormat;
use super::lines::{LineEnds, line_start};
use crate::paths::cannot_read;

const BOM: &[u8] = "\u{feff}".as_bytes();
const MAX_FOOTER_BYTES: u64 = 1 << 20;

pub(super) struct TextFile {
    pub path: PathBuf,
    pub size: u64,
    pub is_gzip: bool,
    /// The rows lie between these offsets of the unpacked text.
    pub start: u64,
    pub end: u64,
    pub header: Option<String>,
}

impl TextFile {
    pub fn inspect(path: PathBuf, format: &TextFormat) -> Result<Self> {
        let size = path.metadata().map_err(|cause| cannot_read(&path, cause))?.len();
        let mut source = Self { path, size, is_gzip: false, start: 0, end: size, header: None };
        source.find_rows(format).map_err(|error| error.context(source.path.display()))?;
        Ok(source)
    }

    fn find_rows(&mut self, format: &TextFormat) -> Result<()> {
        let mut head = self.bytes_at(0, 16)?;
        if head.starts_with(b"\x1f\x8b") {
            if !cfg!(feature = "formats") {
                bail!(Unsupported, "gzip needs udfkit's cargo feature `formats`");
            }
            (self.is_gzip, self.end) = (true, u64::MAX);
            head = self.bytes_at(0, 16)?;
        }
        if let Some((kind, advice)) = other_kind(&head) {
            return Err(Error::new(format!("the file is {kind}")).with_note(advice));
        }
        if head.starts_with(BOM) {
            if format.encoding != encoding_rs::UTF_8 {
                return Err(Error::new("the file is marked as UTF-8")
                    .with_note("Remove the table's 'serialization.encoding'."));
            }
            self.start = BOM.len() as u64;
        }
        self.skip_header(format)?;
        self.skip_footer(format.footer_lines)
    }

    fn skip_header(&mut self, format: &TextFormat) -> Result<()> {
        let mut blocks = self.blocks(self.start, self.end)?;
        for _ in 0..format.header_lines {
            let Some(block) = blocks.next(blocks.offset() + 1, format.quoting())? else { break };
            let line = format.encoding.decode_without_bom_handling(block.0).0;
            self.header = Some(line.trim_end_matches(['\n', '\r']).to_owned());
        }
        self.start = blocks.offset();
        Ok(())
    }

    fn skip_footer(&mut self, lines: usize) -> Result<()> {
        if lines == 0 {
            return Ok(());
        }
        if self.is_gzip {
            bail!(Unsupported, "skip.footer.line.count needs a file that is not compressed");
        }
        let from = self.start.max(self.end.saturating_sub(MAX_FOOTER_BYTES));
        let tail = self.bytes_at(from, MAX_FOOTER_BYTES)?;
        // Blank lines below the footer are not part of its count.
        let mut kept = tail.trim_ascii_end();
        for _ in 0..lines.min(tail.len()) {
            kept = kept.strip_suffix(b"\n").unwrap_or(kept);
            kept = kept.strip_suffix(b"\r").unwrap_or(kept);
            kept = &kept[..line_start(kept, kept.len())];
        }
        if kept.is_empty() && from > self.start {
            bail!(Unsupported, "the footer is longer than the limit of 1 MiB");
        }
        self.end = from + kept.len() as u64;
        Ok(())
    }

    pub fn blocks(&self, from: u64, to: u64) -> io::Result<Blocks<impl Read + use<>>> {
        Ok(Blocks::new(self.open(from)?.take(to.saturating_sub(from)), from, LineEnds::Any))
    }

    pub fn bytes_at(&self, offset: u64, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(offset)?.take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut file = File::open(&self.path)?;
        #[cfg(feature = "formats")]
        if self.is_gzip {
            let mut text = flate2::read::MultiGzDecoder::new(file);
            io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;
            return Ok(Box::new(text));
        }
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    }

    pub fn lines_before(&self, offset: u64) -> Result<usize> {
        let mut blocks = self.blocks(0, offset)?;
        let mut lines = 0;
        while let Some((bytes, _)) = blocks.next(offset, None)? {
            lines += LineEnds::Any.count(bytes);
        }
        Ok(lines)
    }
}

/// What a file is, when its first bytes show that it is not UTF-8 text.
fn other_kind(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let unpack = "Unpack it first: of the compressed formats, only gzip is read.";
    let export = "Export it as text or as Parquet.";
    Some(match head {
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [1..=127, 0, 1..=127, 0, 1..=127, 0, 1..=127, 0, ..]
        | [0, 1..=127, 0, 1..=127, 0, 1..=127, 0, 1..=127, ..] => {
            ("UTF-16 or UTF-32 text", "Save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8.")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => ("Parquet", "Declare the table STORED AS PARQUET."),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("a zip archive or a workbook", "Unpack it, or save the sheet as CSV.")
        }
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..] => ("compressed with bzip2", unpack),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("compressed with zstd", unpack),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("compressed with xz", unpack),
        [0x04, 0x22, 0x4d, 0x18, ..] => ("compressed with lz4", unpack),
        [b'O', b'b', b'j', 1, _, _, b'a', b'v', b'r', b'o', ..] => ("Avro", export),
        [b'S', b'E', b'Q', 6, ..] => ("a SequenceFile", export),
        _ => return None,
    })
}
