//! The host's end of the interface, which shows a plugin's functions as core's own `Function`s.

mod aggregate;
mod function;
mod inspect;
mod jar;
mod kernel;
mod outgoing;
mod scalar;
mod table;

use std::collections::BTreeMap;
use std::error::Error as _;
use std::ffi::{CStr, c_char};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use log::Level;
use udfkit_core::{Error, Function, Result, contain};

use self::function::LoadedFunction;
use self::inspect::ENTRY_PREFIX;
use crate::abi::{UDFKIT_INTERFACE_VERSION, UdfkitEntry, UdfkitPlugin};
use crate::crossing::error::receive;
use crate::{Library, Manifest};

/// Every library that this process has loaded, by its size and a hash of its bytes.
static LOADED: Mutex<BTreeMap<(usize, u64), Library>> = Mutex::new(BTreeMap::new());

impl Library {
    /// Loads a plugin, or a JAR from `udfkit package`. That runs its code with all the rights of this
    /// process: load only what you trust.
    ///
    /// A library is never unloaded, as threads and buffers may still point into it. Loading the same
    /// bytes again costs no more memory, and a rebuilt file is a new library.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let loaded = read(path).and_then(|bytes| {
            if jar::is_jar(&bytes) { jar::load(&bytes) } else { Self::load_bytes(&bytes) }
        });
        loaded.map_err(|error| error.context(format_args!("cannot load {}", path.display())))
    }

    /// As [`load`](Self::load), from the bytes of a native library.
    pub fn load_bytes(bytes: &[u8]) -> Result<Self> {
        // SipHash: a library may hold a faster hash's own constants, which wipe its state.
        let key = (bytes.len(), BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes));
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(library) = loaded.get(&key) {
            return Ok(library.clone());
        }
        inspect::check(bytes)?;
        let library = open(map(bytes)?)?;
        loaded.insert(key, library.clone());
        Ok(library)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    // A device or a pipe may never end.
    if !fs::metadata(path)?.is_file() {
        return Err("it is not a file".into());
    }
    Ok(fs::read(path)?)
}

/// Maps a private copy: the system's loader would answer a path that it has seen with the old code,
/// and a build that overwrote a mapped file would crash this process.
fn map(bytes: &[u8]) -> Result<&'static UdfkitPlugin> {
    let copy = || {
        let mut file = tempfile::Builder::new()
            .prefix("udfkit-")
            .rand_bytes(16)
            .suffix(std::env::consts::DLL_SUFFIX)
            .tempfile()?;
        file.write_all(bytes).map(|()| file.into_temp_path())
    };
    let copy = copy().map_err(|error| {
        Error::new(error).context("cannot copy it to the temporary folder, TMPDIR")
    })?;
    // SAFETY: the caller trusts the library, which `inspect` found to be a plugin.
    let library = unsafe { libloading::Library::new(copy.as_os_str()) }.map_err(loader_error)?;
    let library = ManuallyDrop::new(library);
    let name = format!("{ENTRY_PREFIX}{UDFKIT_INTERFACE_VERSION}");
    // SAFETY: the version in the function's name fixes its type, and the library is never unloaded.
    unsafe { Ok(&*library.get::<UdfkitEntry>(name.as_str()).map_err(loader_error)?()) }
}

fn loader_error(error: libloading::Error) -> Error {
    Error::new(error.source().unwrap_or(&error))
        .context("the system's loader refused its copy in the temporary folder, TMPDIR")
}

fn open(plugin: &'static UdfkitPlugin) -> Result<Library> {
    let mut manifest = std::ptr::null();
    // SAFETY: any thread may call `log_record`, and on success the plugin points at a text.
    let manifest = unsafe {
        receive((plugin.open)(Some(log_record), &mut manifest))?;
        CStr::from_ptr(manifest)
    };
    let manifest: Manifest = serde_json::from_slice(manifest.to_bytes())?;
    let functions = (manifest.functions.iter().cloned())
        .map(|info| Arc::new(LoadedFunction { plugin, info }) as Arc<dyn Function>)
        .collect();
    Ok(Library { manifest, functions, activity: plugin.activity })
}

/// # Safety
/// Both texts are valid.
unsafe extern "C" fn log_record(level: u32, target: *const c_char, message: *const c_char) {
    let level = Level::iter().find(|&known| known as u32 == level).unwrap_or(Level::Trace);
    // SAFETY: the caller's promise.
    let [target, message] =
        [target, message].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    // A logger that panics leaves nowhere to report it.
    let _ = contain(|| {
        log::log!(target: &target, level, "{message}");
        Ok(())
    });
}
