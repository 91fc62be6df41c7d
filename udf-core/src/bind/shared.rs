//! Files that are loaded once a process.

use std::any::{Any, TypeId, type_name_of_val};
use std::collections::HashMap;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::SystemTime;

use crate::{Error, Result};

/// A file, the type made of it, and the loader: two loaders may make different values of one type.
type Key = (PathBuf, TypeId, &'static str, Option<&'static Location<'static>>);

/// The file's time and size when it was loaded, and the value.
type Loaded = ((SystemTime, u64), Arc<dyn Any + Send + Sync>);

/// Each file has its own lock, so that one slow load holds up only those who wait for it.
type Entry = Arc<Mutex<Option<Loaded>>>;

static FILES: LazyLock<Mutex<HashMap<Key, Entry>>> = LazyLock::new(Mutex::default);

#[track_caller]
pub(super) fn load_once<T: Send + Sync + 'static>(
    files: &[PathBuf],
    name: &str,
    load: impl FnOnce(&Path) -> Result<T>,
) -> Result<Arc<T>> {
    let path = find(files, name)?;
    // Closures have no names of their own.
    let loader = type_name_of_val(&load);
    let place = loader.contains("{{closure}}").then_some(Location::caller());
    let key = (path.canonicalize()?, TypeId::of::<T>(), loader, place);
    let entry =
        FILES.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
    let mut entry = entry.lock().unwrap_or_else(PoisonError::into_inner);
    let metadata = path.metadata()?;
    let stamp = (metadata.modified()?, metadata.len());
    let value = match &*entry {
        Some((loaded, value)) if *loaded == stamp => value.clone(),
        _ => entry
            .insert((stamp, Arc::new(load(&path).map_err(|error| error.context(path.display()))?)))
            .1
            .clone(),
    };
    Ok(value.downcast().expect("the key holds the type"))
}

/// The latest of the host's files wins.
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
