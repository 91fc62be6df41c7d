//! Runs udfkit functions in DuckDB, as an extension on its stable C API.
//!
//! That API fixes a result's type when a function is registered, so `overloads` works out what can
//! be registered beforehand. A call is bound when its first rows arrive. Each `unsafe` function here
//! needs live DuckDB objects of the kinds that its parameters name.

mod aggregate;
mod call;
mod connection;
mod environment;
mod handle;
mod macros;
mod overloads;
mod read;
mod requests;
mod scalar;
mod types;
mod write;

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::sync::Arc;

use libduckdb_sys as ffi;
use udfkit_core::{Function, Kind, Result, contain};

use self::connection::Connection;
use self::environment::Environment;
pub use self::environment::{Embedder, embed};
use self::handle::c_text;
use self::overloads::Entry;

/// The version of the C API that the extension uses. `udfkit package` writes it into the file's footer.
const API_VERSION: &str = "v1.5.6";

/// The body of the entry that DuckDB calls as it loads the library of the crate `library`.
///
/// # Safety
/// `info` and `access` are the entry's arguments.
pub unsafe fn load(
    info: *mut c_void,
    access: *const c_void,
    library: &'static str,
    functions: impl FnOnce() -> Result<Vec<Arc<dyn Function>>>,
) -> bool {
    // SAFETY: the caller's promise.
    let (info, access) = (info.cast(), unsafe { &*access.cast::<ffi::duckdb_extension_access>() });
    // SAFETY: as above. The database stays open while DuckDB waits for this function.
    let outcome = contain(|| unsafe {
        if !ffi::duckdb_rs_extension_api_init(info, access, API_VERSION)? {
            return Ok(false);
        }
        require_version(&CStr::from_ptr(ffi::duckdb_library_version()).to_string_lossy())?;
        let database = access.get_database.and_then(|get| get(info).as_ref());
        // The connection ends here: one that was kept would keep the database's file locked.
        let connection = Connection::open(*database.ok_or("DuckDB gave no database")?)?;
        register(&connection, &Environment::new(library)?, &functions()?).map(|()| true)
    });
    outcome.unwrap_or_else(|error| {
        let message = c_text(&error.context(library).to_string());
        // SAFETY: as above.
        access.set_error.inspect(|set| unsafe { set(info, message.as_ptr()) });
        false
    })
}

fn require_version(version: &str) -> Result<()> {
    let major = version.trim_start_matches('v').split('.').next();
    if major.and_then(|major| major.parse::<u32>().ok()).is_some_and(|major| major >= 2) {
        return Ok(());
    }
    Err(format!("it needs DuckDB 2.0 or later, as {version} crashes on aggregates in a window")
        .into())
}

fn register(
    connection: &Connection,
    environment: &Arc<Environment>,
    functions: &[Arc<dyn Function>],
) -> Result<()> {
    let calls = environment.calls();
    let requests = requests::parse(&calls, connection)?;
    let entries = overloads::entries(functions, requests, environment)?;
    refuse_taken_names(connection, environment, &entries)?;
    for entry in &entries {
        match entry.kind {
            Kind::Aggregate => aggregate::register(connection, entry),
            Kind::Scalar | Kind::Table => scalar::register(connection, entry),
        }
        .map_err(|error| error.context(&entry.name))?;
    }
    macros::create(connection, environment.library, &calls, &entries)
}

/// DuckDB would merge our overloads into a function of the same name, and so change what it does.
fn refuse_taken_names(
    connection: &Connection,
    environment: &Environment,
    entries: &[Entry],
) -> Result<()> {
    // DuckDB's parser turns a call of some words into an operator, and never looks for a function.
    let existing = connection.texts(
        "SELECT lower(function_name) FROM duckdb_functions() UNION SELECT unnest(['if', 'ifnull']) \
        UNION SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category = 'column_name'",
    )?;
    let mut names: BTreeSet<String> = existing.into_iter().collect();
    let mut taken = Vec::new();
    for entry in entries {
        let needed = BTreeSet::from([entry.name.clone(), entry.registered_name()]);
        if needed.into_iter().any(|name| !names.insert(name)) {
            taken.push(format!("`{}`", entry.name));
        }
    }
    let Some(first) = taken.first().map(|name| name.trim_matches('`')) else { return Ok(()) };
    let remedy = environment.how_to_request(&format!("{first} AS my_{first}"));
    Err(format!("DuckDB already has {}. Rename each: {remedy}", taken.join(", ")).into())
}
