//! From the clauses of CREATE TABLE to a file format.

use udfkit_core::{Error, Result};

use super::text::{Dialect, TextFormat};
use crate::settings::{LENIENT, VERBATIM, flag};
use crate::sql::ast::{Definition, RowFormat};

#[derive(Clone)]
pub(super) enum Format {
    Text(TextFormat),
    #[cfg(feature = "formats")]
    Parquet,
}

#[derive(Clone, Copy, PartialEq)]
enum Serde {
    Delimited,
    Csv,
    Json,
    Parquet,
}

const SERDES: [(&str, Serde); 4] = [
    ("LazySimpleSerDe", Serde::Delimited),
    ("OpenCSVSerde", Serde::Csv),
    ("JsonSerDe", Serde::Json),
    ("ParquetHiveSerDe", Serde::Parquet),
];
const LINE_PROPERTIES: &[&str] =
    &["skip.header.line.count", "skip.footer.line.count", "serialization.encoding"];
const DELIMITED_PROPERTIES: &[&str] = &[
    "field.delim",
    "collection.delim",
    "colelction.delim", // Hive's own spelling, until version 3.
    "mapkey.delim",
    "line.delim",
    "escape.delim",
    "serialization.escape.crlf",
    "serialization.null.format",
    "serialization.last.column.takes.rest",
];
const CSV_PROPERTIES: &[&str] =
    &["separatorChar", "quoteChar", "escapeChar", "serialization.null.format"];
/// Table properties are free-form notes, but for those that would change how Hive reads.
const READER_PREFIXES: &[&str] =
    &["skip", "serialization.", "udfkit.", "timestamp.formats", "hive.lazysimple.", "mapping."];

impl Definition {
    pub(super) fn format(&self) -> Result<Format> {
        let serde = self.serde()?;
        self.refuse_unknown_properties(serde)?;
        let null = self.property("serialization.null.format");
        let dialect = match serde {
            Serde::Delimited => Some(self.delimited(null)?),
            Serde::Csv => Some(self.csv(null)?),
            Serde::Json => None,
            #[cfg(feature = "formats")]
            Serde::Parquet => return Ok(Format::Parquet),
            #[cfg(not(feature = "formats"))]
            Serde::Parquet => bail!(Unsupported, "Parquet needs udfkit's cargo feature `formats`"),
        };
        dialect.iter().try_for_each(|dialect| dialect.validate(&self.columns))?;
        Ok(Format::Text(TextFormat {
            dialect,
            header_lines: self.count("skip.header.line.count")?,
            footer_lines: self.count("skip.footer.line.count")?,
            encoding: self.encoding()?,
        }))
    }

    fn serde(&self) -> Result<Serde> {
        let stored = match self.stored_as.as_deref() {
            None | Some("TEXTFILE") => None,
            Some("JSONFILE") => Some(Serde::Json),
            Some("PARQUET" | "PARQUETFILE") => Some(Serde::Parquet),
            Some(other) => bail!(
                Unsupported,
                "STORED AS {other} is not supported: use TEXTFILE, JSONFILE or PARQUET"
            ),
        };
        let Some(RowFormat { class, .. }) = &self.row_format else {
            return Ok(stored.unwrap_or(Serde::Delimited));
        };
        let found = SERDES.into_iter().find(|(name, _)| class.rsplit('.').next() == Some(name));
        let Some((_, named)) = found else {
            let known = SERDES.map(|(name, _)| name).join(", ");
            bail!(Unsupported, "the SerDe {class} is not supported: use one of {known}");
        };
        if stored.is_some_and(|stored| stored != named) {
            bail!(InvalidQuery, "ROW FORMAT and STORED AS name different formats: drop one");
        }
        Ok(named)
    }

    fn refuse_unknown_properties(&self, serde: Serde) -> Result<()> {
        let known = match serde {
            Serde::Delimited => [LINE_PROPERTIES, DELIMITED_PROPERTIES].concat(),
            Serde::Csv => [LINE_PROPERTIES, CSV_PROPERTIES].concat(),
            Serde::Json => LINE_PROPERTIES.to_vec(),
            Serde::Parquet => Vec::new(),
        };
        let for_reader = |key: &str| READER_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        let of_table = self.properties.iter().filter(|(key, _)| for_reader(&key.to_lowercase()));
        let known = [&known[..], &["serialization.format", LENIENT, VERBATIM]].concat();
        let mut given = self.serde_properties().iter().chain(of_table);
        match given.find(|(key, _)| !known.contains(&&**key)) {
            Some((key, _)) => Err(Error::new(format!("the property '{key}' is not supported"))
                .with_note(format!("This format takes: {}.", known.join(", ")))),
            None => Ok(()),
        }
    }

    fn delimited(&self, null: Option<&str>) -> Result<Dialect> {
        let setting =
            |keys: &[&str]| keys.iter().find_map(|key| self.property(key)).map(byte).transpose();
        if !matches!(self.property("line.delim"), None | Some("\n" | "\r\n" | "10")) {
            bail!(Unsupported, r"LINES TERMINATED BY takes only '\n', as in Hive");
        }
        let separators = [
            setting(&["field.delim", "serialization.format"])?,
            setting(&["collection.delim", "colelction.delim"])?,
            setting(&["mapkey.delim"])?,
        ];
        let key = "serialization.last.column.takes.rest";
        let last_takes_rest = self.property(key).map_or(Ok(false), |value| flag(key, value))?;
        let escape = setting(&["escape.delim"])?;
        Ok(Dialect { escape, last_takes_rest, ..Dialect::new(separators, null) })
    }

    fn csv(&self, null: Option<&str>) -> Result<Dialect> {
        let setting = |key| self.property(key).map(byte).transpose();
        let separator = setting("separatorChar")?.unwrap_or(b',');
        let quote = setting("quoteChar")?.unwrap_or(b'"');
        let escape = setting("escapeChar")?.filter(|&escape| escape != quote);
        Ok(Dialect { quote: Some(quote), escape, ..Dialect::new([Some(separator)], null) })
    }

    fn encoding(&self) -> Result<&'static encoding_rs::Encoding> {
        let label = self.property("serialization.encoding").unwrap_or("UTF-8");
        // Lines are found before they are decoded, so a line feed must be its ASCII byte.
        let encoding = encoding_rs::Encoding::for_label(label.as_bytes());
        encoding.filter(|encoding| encoding.is_ascii_compatible()).ok_or_else(|| {
            Error::new(format!("the encoding {label} is not supported: save the file as UTF-8"))
        })
    }

    fn count(&self, key: &str) -> Result<usize> {
        let value = self.property(key).unwrap_or("0");
        let parsed = value.trim().parse();
        parsed.map_err(|_| Error::new(format!("{key} must be a number of lines, not `{value}`")))
    }

    /// As in Hive, a table property and a SerDe property mean the same, and the table's wins.
    pub(super) fn property(&self, key: &str) -> Option<&str> {
        let mut all = self.serde_properties().iter().chain(&self.properties);
        all.rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    fn serde_properties(&self) -> &[(String, String)] {
        self.row_format.as_ref().map_or(&[], |format| &format.properties)
    }
}

/// A separator is one character, or its code in decimal.
fn byte(text: &str) -> Result<u8> {
    match (text.parse::<u8>(), text.as_bytes()) {
        (Ok(code @ 0..128), _) | (Err(_), &[code]) => Ok(code),
        _ => bail!(
            Unsupported,
            "a separator, quote or escape must be one ASCII character, not '{}'",
            text.escape_debug()
        ),
    }
}
