//! What a statement gave, in the form in which Hive's answers are stored.

use std::fmt;
use std::sync::LazyLock;

use arrow_array::RecordBatch;
use regex::Regex;
use serde::Deserialize;
use udfkit_core::{
    AnyType, Column, Context, Decimal, Error, ErrorKind, Result, SqlType, View, text,
};
use udfkit_eval::Session;

/// The result of a statement.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(untagged)]
pub enum Answer {
    /// It gave rows.
    Rows {
        /// The type of each column, in Hive's spelling.
        types: Vec<String>,
        /// Hive's text of each cell, except that NULL is `None` and a binary is hexadecimal.
        rows: Vec<Vec<Option<String>>>,
    },
    /// It failed, while planning or while running.
    Error {
        /// The kind of error, which is what cases compare.
        error: ErrorKind,
        /// The host's message. A stored case has none.
        #[serde(default)]
        message: String,
    },
}

impl Answer {
    /// Runs a statement in the evaluator.
    pub fn from_session(session: &mut Session, sql: &str) -> Self {
        let rows = match session.sql(sql) {
            Ok(rows) => rows,
            Err(error) => return Self::failure(error),
        };
        let types: Vec<_> = rows.columns().iter().map(|(_, ty)| ty.clone()).collect();
        Self::from_rows(&types, rows.iter())
    }

    /// Reads a host's batches as columns of the given types.
    pub fn from_batches(types: &[SqlType], batches: &[RecordBatch]) -> Result<Self> {
        let mut tables = Vec::new();
        for batch in batches {
            let columns = (batch.columns().iter().zip(types))
                .map(|(array, ty)| Column::from_arrow(array, ty, &Context::default()))
                .collect::<Result<Vec<_>>>()?;
            tables.push((batch.num_rows(), columns));
        }
        let rows = tables.iter().flat_map(|(count, columns)| {
            (0..*count).map(|row| columns.iter().map(|column| column.get(row)).collect())
        });
        Ok(Self::from_rows(types, rows))
    }

    fn from_rows<'a>(
        types: &[SqlType],
        rows: impl Iterator<Item = Vec<Option<AnyType<'a>>>>,
    ) -> Self {
        let cells = |row: Vec<Option<_>>| {
            row.into_iter().zip(types).map(|(value, ty)| Some(cell(value?, ty))).collect()
        };
        Self::Rows {
            types: types.iter().map(SqlType::to_string).collect(),
            rows: rows.map(cells).collect(),
        }
    }

    /// A statement that failed. A host must keep the kind that the error was given.
    pub fn failure(error: Error) -> Self {
        Self::Error { error: error.kind(), message: error.to_string() }
    }

    pub(crate) fn agrees_with(&self, expected: &Self, ordered: bool) -> bool {
        match (self, expected) {
            // A panic is never the right error. A misspelt kind in a case reads as `Other`.
            (Self::Error { error: ErrorKind::Panicked | ErrorKind::Other, .. }, _) => false,
            (Self::Error { error, .. }, Self::Error { error: wanted, .. }) => error == wanted,
            (Self::Rows { types, rows }, Self::Rows { types: wanted_types, rows: wanted }) => {
                let mut unmatched: Vec<_> = rows.iter().collect();
                let mut take = |wanted: &Vec<_>| {
                    let found = unmatched.iter().position(|row| same_row(types, row, wanted));
                    found.filter(|&at| at == 0 || !ordered).map(|at| unmatched.remove(at)).is_some()
                };
                types == wanted_types && rows.len() == wanted.len() && wanted.iter().all(&mut take)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows { types, rows } => {
                write!(f, "{} {}", types.join(", "), serde_json::json!(rows))
            }
            Self::Error { error, message } => write!(f, "an error of the kind {error:?} {message}"),
        }
    }
}

fn cell(value: AnyType, ty: &SqlType) -> String {
    if let View::Binary(bytes) = value.view() {
        return bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    }
    let mut out = String::new();
    text::write_value(Some(value), ty, &mut out);
    out
}

fn same_row(types: &[String], ours: &[Option<String>], wanted: &[Option<String>]) -> bool {
    types.iter().zip(ours.iter().zip(wanted)).all(|(ty, cells)| match cells {
        (Some(ours), Some(wanted)) => ours == wanted || same_but_for_rounding(ty, ours, wanted),
        (ours, wanted) => ours == wanted,
    })
}

/// Compares two cells number by number, so that nested numbers get the same allowance.
fn same_but_for_rounding(ty: &str, ours: &str, wanted: &str) -> bool {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-?\d+(\.\d+)?(E-?\d+)?").unwrap());
    let is_floating = ty.contains("double") || ty.contains("float");
    let same_number = |ours: &str, wanted: &str| {
        ours == wanted
            || (is_floating && nearly_equal(ours, wanted))
            || (ty.contains("decimal")
                && ours.parse::<Decimal>().is_ok_and(|ours| wanted.parse().ok() == Some(ours)))
    };
    NUMBER.split(ours).eq(NUMBER.split(wanted))
        && (NUMBER.find_iter(ours).zip(NUMBER.find_iter(wanted)))
            .all(|(ours, wanted)| same_number(ours.as_str(), wanted.as_str()))
}

fn nearly_equal(ours: &str, wanted: &str) -> bool {
    let (Ok(value), Ok(target)) = (ours.parse::<f64>(), wanted.parse::<f64>()) else {
        return false;
    };
    let digits = ours.split('E').next().unwrap_or(ours);
    let has_javas_spelling = (digits.ends_with(".0")
        || (digits.contains('.') && !digits.ends_with('0')))
        && ours.contains('E') == (value != 0.0 && !(1e-3..1e7).contains(&value.abs()));
    has_javas_spelling && (value - target).abs() < 1e-12 * target.abs()
}
