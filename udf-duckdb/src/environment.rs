//! What the functions get from outside DuckDB: settings, files, a logger, and the calls that the user names.
//!
//! DuckDB shows an aggregate no session, so settings belong to the process, where every kind sees them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::{env, fs};

use tempfile::TempDir;
use udfkit_core::{Context, Result};

use crate::handle::lock;

const RESOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/resources.rs"));
pub const ZONE_KEY: &str = "hive.local.time.zone";

/// A host that shares this library with DuckDB, as Python does. Without one, environment variables stand in.
pub struct Embedder {
    /// The current settings and files. It gives the same `Arc` while they stay the same.
    pub context: fn() -> Arc<Context>,
    /// The calls that the user names for the database that is loading the library, parted by `;`.
    pub calls: fn() -> String,
    /// Runs on the user's thread as a query is planned.
    pub on_plan: fn(),
}

static EMBEDDER: OnceLock<Embedder> = OnceLock::new();

/// Makes `embedder` the source of settings for every database that loads the library from now on.
pub fn embed(embedder: Embedder) {
    EMBEDDER.get_or_init(|| embedder);
}

/// One for each database that has loaded the library.
pub struct Environment {
    pub library: &'static str,
    own_context: Arc<Context>,
    /// The context of each connection's running query, by the connection's id.
    queries: Mutex<HashMap<u64, Weak<Context>>>,
    _resources: Option<TempDir>,
}

impl Environment {
    pub fn new(library: &'static str) -> Result<Arc<Self>> {
        let (mut context, resources) = (Context::default(), unpack_resources()?);
        if EMBEDDER.get().is_none() {
            let name = variable(library, "SETTINGS");
            for setting in env::var(&name).unwrap_or_default().split_terminator(';') {
                let (key, value) = (setting.split_once('='))
                    .ok_or_else(|| format!("{name} must hold `key=value` pairs, parted by `;`"))?;
                context.config.insert(key.trim().to_owned(), value.to_owned());
            }
            context.files.extend(resources.as_ref().map(|folder| folder.path().to_owned()));
            if log::set_logger(&Warnings).is_ok() {
                log::set_max_level(log::LevelFilter::Warn);
            }
        }
        let (own_context, queries) = (context.into(), Mutex::default());
        Ok(Arc::new(Self { library, own_context, queries, _resources: resources }))
    }

    pub fn context(&self) -> Arc<Context> {
        EMBEDDER.get().map_or_else(|| self.own_context.clone(), |embedder| (embedder.context)())
    }

    /// The context of the query that a connection is running, whose session has the time zone `zone`.
    /// DuckDB gives a query no id, so one lasts while any of its calls holds this.
    pub fn query_context(&self, connection: u64, zone: Option<String>) -> Arc<Context> {
        let mut queries = lock(&self.queries);
        queries.retain(|_, context| context.strong_count() > 0);
        queries.get(&connection).and_then(Weak::upgrade).unwrap_or_else(|| {
            let mut context = Context::clone(&self.context());
            if let Some(zone) = zone.filter(|zone| zone != "Etc/UTC") {
                context.config.entry(ZONE_KEY.to_owned()).or_insert(zone);
            }
            context.start_query();
            let context = Arc::new(context);
            queries.insert(connection, Arc::downgrade(&context));
            context
        })
    }

    pub fn calls(&self) -> String {
        let from_variable = || env::var(variable(self.library, "CALLS")).unwrap_or_default();
        EMBEDDER.get().map_or_else(from_variable, |embedder| (embedder.calls)())
    }

    pub fn note_planning(&self) {
        EMBEDDER.get().inspect(|embedder| (embedder.on_plan)());
    }

    /// Tells the user how to name `call`.
    pub fn how_to_request(&self, call: &str) -> String {
        match EMBEDDER.get() {
            Some(_) => {
                format!("connect anew, and call {}.duckdb.register(con, \"{call}\")", self.library)
            }
            None => format!("start DuckDB with {}=\"{call}\"", variable(self.library, "CALLS")),
        }
    }
}

fn variable(library: &str, suffix: &str) -> String {
    format!("{}_{suffix}", library.to_uppercase())
}

fn unpack_resources() -> Result<Option<TempDir>> {
    if RESOURCES.is_empty() {
        return Ok(None);
    }
    let folder = tempfile::Builder::new().prefix("udfkit-").tempdir()?;
    for (name, bytes) in RESOURCES {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        fs::write(path, bytes)?;
    }
    Ok(Some(folder))
}

/// Prints warnings and errors to standard error.
struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &log::Record<'_>) {
        eprintln!("{} {}: {}", record.level(), record.target(), record.args());
    }

    fn flush(&self) {}
}
