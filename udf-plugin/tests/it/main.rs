//! Real libraries, loaded as a host loads them.

mod c_host;
mod conformance;
mod format;
mod kernels;
mod loading;
mod misuse;
mod queries;
mod raw;
mod statements;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use udfkit_core::{Function, Result};
use udfkit_eval::Session;
use udfkit_plugin::Library;

/// Cargo builds the fixtures, which are this test's dependencies, into its own folder.
fn fixture(name: &str) -> PathBuf {
    std::env::current_exe()
        .unwrap()
        .with_file_name(format!("{DLL_PREFIX}udfkit_{name}_plugin{DLL_SUFFIX}"))
}

/// The library of fixtures/probes, or its packaged JAR where the script for other machines names that.
fn probes() -> Library {
    static LOADED: std::sync::OnceLock<Library> = std::sync::OnceLock::new();
    let path = std::env::var_os("UDFKIT_TEST_PROBES").map_or_else(|| fixture("probes"), Into::into);
    LOADED.get_or_init(|| Library::load(path).unwrap()).clone()
}

fn function(library: &Library, name: &str) -> Arc<dyn Function> {
    library.functions().iter().find(|function| function.info().name == name).unwrap().clone()
}

/// The bytes of the probes' library, with `new` in place of each `old`.
fn patched_probes(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = std::fs::read(fixture("probes")).unwrap();
    let places: Vec<_> = memchr::memmem::find_iter(&bytes, old).collect();
    assert!(!places.is_empty());
    places
        .into_iter()
        .for_each(|place| bytes[place..][..old.len()].copy_from_slice(new.as_bytes()));
    bytes
}

fn session() -> Session {
    let mut session = Session::new().unwrap();
    probes()
        .functions()
        .iter()
        .for_each(|function| session.registry_mut().insert(function.clone()));
    session
}

#[track_caller]
fn prints(session: &mut Session, sql: &str, expected: &str) {
    assert_eq!(session.sql(sql).unwrap().to_hive_text(), format!("{expected}\n"), "{sql}");
}

#[track_caller]
fn fails(outcome: Result<impl Debug>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}

/// Every `log` record of this process, from the first call on.
fn logged() -> Vec<String> {
    struct Records(Mutex<Vec<String>>);
    impl log::Log for Records {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            self.0.lock().unwrap().push(format!(
                "{} {}: {}",
                record.level(),
                record.target(),
                record.args()
            ));
        }

        fn flush(&self) {}
    }
    static RECORDS: Records = Records(Mutex::new(Vec::new()));
    log::set_logger(&RECORDS).ok();
    log::set_max_level(log::LevelFilter::Info);
    RECORDS.0.lock().unwrap().clone()
}
