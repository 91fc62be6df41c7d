//! Files that are loaded once, and shared by the calls that would load the same.

use std::any::{Any, TypeId, type_name_of_val};
use std::cell::Cell;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::Call;
use crate::encoding::encode;
use crate::panic::Guarded;
use crate::{Error, Result, SqlType};

/// How many values that no call is using are kept for later calls.
const MAX_IDLE: usize = 32;

/// From the least recently used to the most.
static ENTRIES: Mutex<Vec<Arc<Entry>>> = Mutex::new(Vec::new());

thread_local! {
    /// While `initialize` runs: how many times it has used a loader that captures.
    pub(super) static CAPTURING_LOADS: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Entry {
    source: Source,
    path: PathBuf,
    sharers: Sharers,
    /// Each entry has its own lock, so that one slow load holds up only those who wait for it.
    loaded: Mutex<Option<Loaded>>,
}

/// The name that was asked for, and the code that loads it. Two loaders may make different values of one type.
#[derive(PartialEq)]
struct Source {
    name: String,
    value: TypeId,
    loader: &'static str,
    /// Closures have no names of their own.
    place: Option<&'static Location<'static>>,
}

struct Loaded {
    /// The file's time and size when it was loaded.
    stamp: (SystemTime, u64),
    value: Guarded<Arc<dyn Any + Send + Sync>>,
}

/// The calls that may share a value.
pub(super) enum Sharers {
    All,
    WithKey(String),
    /// Captures cannot be compared, so this has all that they can have been computed from.
    Alike {
        call: CallIdentity,
        settings: Vec<(String, Option<String>)>,
    },
}

#[derive(PartialEq)]
pub(super) struct CallIdentity {
    function: String,
    given_types: Vec<SqlType>,
    constants: Vec<u8>,
    files: Vec<PathBuf>,
    /// One `initialize` may run the same closure several times, with other captures.
    turn: usize,
}

impl Sharers {
    /// For a loader that captures. Outside `initialize` it may capture a row's values, so there are none.
    pub(super) fn like(call: &Call) -> Option<Self> {
        let turn = CAPTURING_LOADS.get()?;
        CAPTURING_LOADS.set(Some(turn + 1));
        let mut constants = Vec::new();
        for constant in &call.constants {
            match constant {
                Some(value) => encode(value, 0, &mut constants),
                None => constants.push(u8::MAX),
            }
        }
        let with_value = |key: String| {
            let value = call.context.config.get(&key).cloned();
            (key, value)
        };
        Some(Self::Alike {
            settings: call.settings_read().into_iter().map(with_value).collect(),
            call: CallIdentity {
                function: call.name.clone(),
                given_types: call.given_types.clone(),
                files: call.context.files.clone(),
                constants,
                turn,
            },
        })
    }

    fn include(&self, asking: &Self, asker: &Call) -> bool {
        match (self, asking) {
            (Self::All, Self::All) => true,
            (Self::WithKey(own), Self::WithKey(other)) => own == other,
            (Self::Alike { call, settings }, Self::Alike { call: other, .. }) => {
                call == other
                    && settings
                        .iter()
                        .all(|(key, value)| asker.context.config.get(key) == value.as_ref())
            }
            _ => false,
        }
    }
}

#[track_caller]
pub(super) fn load_once<T: Send + Sync + 'static>(
    call: &Call,
    name: &str,
    sharers: Option<Sharers>,
    load: impl FnOnce(&Path) -> Result<T>,
) -> Result<Arc<T>> {
    let path = find(&call.context.files, name)?;
    let loader = type_name_of_val(&load);
    let place = loader.contains("{{closure}}").then_some(Location::caller());
    let load = || load(&path).map(Arc::new).map_err(|error| error.context(path.display()));
    let Some(sharers) = sharers else { return load() };
    let source = Source { name: name.to_owned(), value: TypeId::of::<T>(), loader, place };
    let entry = entry_for(call, source, path.canonicalize()?, sharers);
    let mut loaded = lock(&entry.loaded);
    let metadata = path.metadata()?;
    let stamp = (metadata.modified()?, metadata.len());
    let loaded = match &mut *loaded {
        Some(current) if current.stamp == stamp => current,
        outdated => outdated.insert(Loaded { stamp, value: Guarded(Some(load()?)) }),
    };
    let value = loaded.value.0.clone().and_then(|value| value.downcast().ok());
    Ok(value.expect("an entry's source has the type of its value"))
}

/// Finds or makes the entry. Making one lets go of idle values that are unlikely to be asked for again.
fn entry_for(call: &Call, source: Source, path: PathBuf, sharers: Sharers) -> Arc<Entry> {
    // Declared first, so that the authors' destructors run after the lock is released.
    let mut released = Vec::new();
    let mut entries = lock(&ENTRIES);
    let found = entries.iter().position(|entry| {
        entry.source == source && entry.path == path && entry.sharers.include(&sharers, call)
    });
    let entry = found.map(|at| entries.remove(at)).unwrap_or_else(|| {
        let mut idle = entries.iter().filter(|entry| is_idle(entry)).count();
        released.extend(entries.extract_if(.., |entry| {
            // Each session of a server has its own copy of the files that it adds.
            let is_superseded = entry.source == source && entry.path != path;
            let goes =
                is_idle(entry) && (idle >= MAX_IDLE || is_superseded || !entry.path.exists());
            idle = idle.saturating_sub(goes.into());
            goes
        }));
        Arc::new(Entry { source, path, sharers, loaded: Mutex::default() })
    });
    entries.push(entry.clone());
    entry
}

/// Whether nobody is loading the entry's value or holds it.
fn is_idle(entry: &Arc<Entry>) -> bool {
    let holders = |loaded: &Loaded| loaded.value.0.as_ref().map_or(0, Arc::strong_count);
    Arc::strong_count(entry) == 1 && lock(&entry.loaded).as_ref().map_or(0, holders) <= 1
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where several of the host's files have the name, the last one is found.
fn find(files: &[PathBuf], name: &str) -> Result<PathBuf> {
    let short = name.strip_prefix("./").unwrap_or(name);
    let added = files
        .iter()
        .rev()
        .flat_map(|file| [file.ends_with(short).then(|| file.clone()), Some(file.join(short))]);
    added.flatten().chain([name.into()]).find(|path| path.exists()).ok_or_else(|| {
        Error::new(format_args!("the file `{name}` was not found: add it by ADD FILE, or put it in the crate's `resources` folder"))
    })
}
