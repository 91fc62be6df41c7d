//! Which calls share what `call.shared` has loaded, and when it is let go.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use udfkit::prelude::*;

use crate::support::printed;

fn field(path: &Path, index: i32) -> Result<String> {
    Ok(fs::read_to_string(path)?.split(',').nth(index as usize).ok_or("no such field")?.to_owned())
}

/// Runs `script` in a session that has added a new copy of `fields.txt`.
fn with_file(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fields.txt");
    fs::write(&path, "a,b,c").unwrap();
    printed(&format!("ADD FILE {}; {script}", path.display()))
}

struct FileFields(Vec<Arc<String>>);

/// The field that the argument or else the setting `field` names, and the next.
#[udf]
impl FileFields {
    fn initialize(call: &Call) -> Result<Self> {
        let first: i32 = match call.constant::<Option<i32>>(0)? {
            Some(index) => index,
            None => call.config("field").ok_or("SET field")?.parse()?,
        };
        let load = |index| call.shared("fields.txt", |path| field(path, index));
        (first..first + 2).map(load).collect::<Result<_>>().map(Self)
    }

    fn evaluate(&self, _index: Option<i32>) -> String {
        self.0.iter().map(|field| field.as_str()).collect()
    }
}

#[test]
fn a_loader_that_captures_gives_each_call_its_own_value() {
    assert_eq!(with_file("SELECT file_fields(0), file_fields(1)"), "ab\tbc\n");
    let by_setting = "SET field=0; SELECT file_fields(NULL); SET field=1; SELECT file_fields(NULL)";
    assert!(with_file(by_setting).ends_with("bc\n"));
}

static KEYED_LOADS: AtomicUsize = AtomicUsize::new(0);

struct KeyedField(Arc<String>);

#[udf]
impl KeyedField {
    fn initialize(call: &Call) -> Result<Self> {
        let index = call.constant(0)?;
        let load = |path: &Path| {
            KEYED_LOADS.fetch_add(1, Relaxed);
            field(path, index)
        };
        call.shared_by_key("fields.txt", index, load).map(Self)
    }

    fn evaluate(&self, _index: i32, suffix: &str) -> String {
        format!("{}{suffix}", self.0)
    }
}

#[test]
fn a_key_shares_a_value_among_calls_with_other_constants() {
    let calls = "SELECT keyed_field(0, '!'), keyed_field(0, '?'), keyed_field(2, '!')";
    assert_eq!(with_file(calls), "a!\ta?\tc!\n");
    assert_eq!(KEYED_LOADS.load(Relaxed), 2);
}

static COPIES: AtomicUsize = AtomicUsize::new(0);

struct Counted;

impl Drop for Counted {
    fn drop(&mut self) {
        COPIES.fetch_sub(1, Relaxed);
    }
}

struct HoldsCopy(#[expect(dead_code)] Arc<Counted>);

#[udf]
impl HoldsCopy {
    fn initialize(call: &Call) -> Result<Self> {
        let load = |_: &Path| {
            COPIES.fetch_add(1, Relaxed);
            Ok(Counted)
        };
        call.shared("fields.txt", load).map(Self)
    }

    fn evaluate(&self) -> i32 {
        1
    }
}

#[test]
fn past_sessions_copies_are_let_go() {
    for _ in 0..10 {
        assert_eq!(with_file("SELECT holds_copy()"), "1\n");
        assert!(COPIES.load(Relaxed) <= 1);
    }
}
