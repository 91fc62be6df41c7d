//! Ownership of DuckDB's objects, and of ours that DuckDB holds.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use libduckdb_sys as ffi;
use udfkit_core::{Result, contain};

/// One of DuckDB's objects, and the function that destroys it.
pub struct Owned<T>(pub T, unsafe fn(*mut T));

impl<T> Owned<T> {
    /// # Safety
    /// `destroy` is the object's own destructor, and nothing else calls it.
    pub unsafe fn new(object: T, destroy: unsafe fn(*mut T)) -> Self {
        Self(object, destroy)
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the promise of `new`.
        unsafe { (self.1)(&mut self.0) }
    }
}

/// Gives DuckDB a value, which [`release`] drops.
pub fn give<T: Send>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

pub unsafe extern "C" fn release<T>(value: *mut c_void) {
    // SAFETY: DuckDB gives back, once, what `give` made.
    let value = unsafe { Box::from_raw(value.cast::<T>()) };
    if let Err(error) = contain(|| {
        drop(value);
        Ok(())
    }) {
        log::error!("a destructor {error}");
    }
}

/// Runs the body of a callback, and hands its error or panic to DuckDB.
pub unsafe fn report<Info>(
    info: Info,
    set_error: unsafe fn(Info, *const c_char),
    body: impl FnOnce() -> Result<()>,
) {
    if let Err(error) = contain(body) {
        // SAFETY: the caller's promise.
        unsafe { set_error(info, c_text(&error.to_string()).as_ptr()) };
    }
}

pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).expect("no NUL is left")
}

/// Copies and frees a text that DuckDB has allocated.
pub unsafe fn take_text(text: *mut c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
        ffi::duckdb_free(text.cast());
        copy
    }
}

pub fn succeeded(state: ffi::duckdb_state, action: &str) -> Result<()> {
    if state == ffi::DuckDBSuccess {
        Ok(())
    } else {
        Err(format!("DuckDB could not {action}").into())
    }
}

/// A panic under the lock has failed its own query, and leaves the value fit for others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
