//! Makes table functions of the scalars that give their rows. DuckDB's own take only constants.
//!
//! A macro belongs to a database, and none is written to a user's file. They go into a hidden database
//! in memory, and also into the default one if that is in memory.

use std::collections::BTreeSet;

use arrow_schema::DataType;
use udfkit_core::{Kind, Result};

use crate::connection::Connection;
use crate::overloads::Entry;

const DATABASE: &str = "udfkit";

/// Also leaves the macro `<library>_loaded()`, from which Python learns the `calls` that the library
/// was loaded with, and the definitions that it repeats as temporary macros.
pub fn create(
    connection: &Connection,
    library: &str,
    calls: &str,
    entries: &[Entry],
) -> Result<()> {
    let tables = entries.iter().filter(|entry| entry.kind == Kind::Table);
    let definitions: Vec<_> = tables.flat_map(definitions).collect();
    let in_memory = "SELECT 'yes' FROM duckdb_databases() \
        WHERE database_name = current_database() AND type = 'duckdb' AND path IS NULL AND NOT readonly";
    let is_in_memory = !connection.texts(in_memory)?.is_empty();
    connection
        .query(&format!("ATTACH IF NOT EXISTS ':memory:' AS {DATABASE} (READ_WRITE, HIDDEN)"))?;
    for definition in &definitions {
        connection.query(&format!("CREATE MACRO {DATABASE}.{definition}"))?;
        if is_in_memory {
            connection.query(&format!("CREATE MACRO {definition}"))?;
        }
    }
    let missing = definitions.iter().filter(|_| !is_in_memory).map(|text| quoted(text, '\''));
    connection.query(&format!(
        "CREATE MACRO {DATABASE}.{}() AS row({}, [{}])",
        quoted(&format!("{library}_loaded"), '"'),
        quoted(calls, '\''),
        missing.collect::<Vec<_>>().join(", ")
    ))?;
    Ok(())
}

/// What follows `CREATE MACRO`: for a call in FROM, and for one in a select list.
fn definitions(entry: &Entry) -> [String; 2] {
    let counts: BTreeSet<_> =
        entry.overloads.iter().map(|overload| overload.parameters.len()).collect();
    let has_one_column = entry.overloads.iter().all(|overload| match &overload.result {
        Some(DataType::Struct(columns)) => columns.len() == 1,
        _ => true,
    });
    let define = |body: &dyn Fn(String) -> String| {
        let overload = |&count: &usize| {
            let parameters =
                (1..=count).map(|at| format!("udfkit_argument{at}")).collect::<Vec<_>>().join(", ");
            format!(
                "({parameters}) AS {}",
                body(format!("{}({parameters})", quoted(&entry.registered_name(), '"')))
            )
        };
        quoted(&entry.name, '"') + &counts.iter().map(overload).collect::<Vec<_>>().join(", ")
    };
    [
        define(&|rows| {
            format!("TABLE (SELECT udfkit_row.* FROM (SELECT unnest({rows}) AS udfkit_row))")
        }),
        define(&|rows| {
            if has_one_column {
                format!("struct_extract_at(unnest({rows}), 1)")
            } else {
                format!("unnest({rows})")
            }
        }),
    ]
}

fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace(quote, &format!("{quote}{quote}")))
}
