//! The separators, quotes and escapes of a delimited file.

use udfkit_core::{Result, SqlType};

use super::lines::{LineEnds, is_line_end};
use super::quoted::Quoting;

/// Hive's separators, by depth: the control bytes that mean nothing else.
const DEFAULT_SEPARATORS: [u8; 26] = [
    1, 2, 3, 4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29, 30, 31,
];

#[derive(Clone, Default)]
pub(in crate::table) struct Dialect {
    /// Between fields, then between the parts of a value at each depth.
    pub separators: [u8; 26],
    pub line_ends: LineEnds,
    pub null: String,
    pub quote: Option<u8>,
    /// The escape character. In a dialect with quotes, it counts only inside them.
    pub escape: Option<u8>,
    pub last_takes_rest: bool,
    /// Whether a program wrote the lines, and no person or spreadsheet.
    pub is_pipe: bool,
    /// Whether nested values are JSON, as Hive hands them to a program.
    pub nests_as_json: bool,
}

impl Dialect {
    pub fn new<const N: usize>(declared: [Option<u8>; N], null: Option<&str>) -> Self {
        let mut separators = DEFAULT_SEPARATORS;
        for (separator, declared) in separators.iter_mut().zip(declared) {
            *separator = declared.unwrap_or(*separator);
        }
        Self { separators, null: null.unwrap_or(r"\N").to_owned(), ..Self::default() }
    }

    pub fn validate(&self, columns: &[(String, SqlType)]) -> Result<()> {
        let depth = 1 + columns.iter().map(|(_, ty)| depth(ty)).max().unwrap_or(0);
        let Some(separators) = self.separators.get(..depth) else {
            bail!(InvalidQuery, "the columns are nested deeper than text has separators for");
        };
        // Tables of raw lines are often declared FIELDS TERMINATED BY '\n'.
        let inner = separators[1..].iter().copied();
        if inner.chain(self.quote).chain(self.escape).any(is_line_end) {
            bail!(InvalidQuery, "a line end cannot be an item separator, a quote or an escape");
        }
        if self.quote.into_iter().chain(self.escape).any(|byte| separators.contains(&byte)) {
            bail!(InvalidQuery, "a separator cannot be the quote or the escape as well");
        }
        Ok(())
    }

    pub(super) fn separator(&self) -> u8 {
        self.separators[0]
    }

    pub(super) fn quoting(&self) -> Option<Quoting> {
        Some(Quoting { separator: self.separator(), quote: self.quote?, escape: self.escape })
    }

    /// The escape that protects separators, in Hive's own text.
    pub(super) fn bare_escape(&self) -> Option<u8> {
        self.escape.filter(|_| self.quote.is_none())
    }

    /// Whether a spreadsheet may have saved the file.
    pub(super) fn is_from_sheets(&self) -> bool {
        b",;\t|".contains(&self.separator())
    }
}

/// How many separators a value of this type uses.
fn depth(ty: &SqlType) -> usize {
    let own = usize::from(!ty.is_primitive()) + usize::from(matches!(ty, SqlType::Map(..)));
    own + ty.parts().into_iter().map(depth).max().unwrap_or(0)
}
