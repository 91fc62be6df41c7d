//! The inputs on which a call is timed.

use udfkit::Kind;

use crate::calls::SweepCall;
use crate::columns::COLUMNS;
use crate::tables::{BUCKETS, Table, named};

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub table: &'a Table,
    /// Whether an aggregate has a group for each row.
    pub is_spread: bool,
}

/// Each case that tells something new about a call.
pub fn of<'a>(call: &SweepCall, tables: &'a [Table]) -> Vec<Case<'a>> {
    let grows = |column: usize| {
        let size = |table| named(tables, table).column(column)[0].byte_size();
        size("ten_kilobytes") > 5 * size("kilobyte")
    };
    let has_text =
        |column: usize| ["string", "binary"].iter().any(|ty| COLUMNS[column].1.contains(ty));
    let is_useful = |case: &Case| match case.table.name {
        name if case.is_spread => {
            call.kind == Kind::Aggregate && ["plain", "million"].contains(&name)
        }
        "kilobyte" | "ten_kilobytes" => call.columns().any(grows),
        "unicode" => call.columns().any(has_text),
        _ => true,
    };
    let all = |is_spread| tables.iter().map(move |table| Case { table, is_spread });
    all(false).chain(all(true)).filter(is_useful).collect()
}

impl Case<'_> {
    pub fn name(self) -> &'static str {
        match (self.is_spread, self.table.name) {
            (true, "plain") => "groups",
            (true, _) => "million_groups",
            (_, name) => name,
        }
    }

    pub fn groups(self) -> usize {
        if self.is_spread { self.table.rows } else { BUCKETS }
    }

    /// A row's group. Consecutive rows belong to distant groups.
    pub fn group_of(self, row: usize) -> usize {
        row * 7919 % self.groups()
    }

    /// The column of the Parquet files that holds the group.
    pub fn key(self) -> &'static str {
        if self.is_spread { "id" } else { "bucket" }
    }
}
