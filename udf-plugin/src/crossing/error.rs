//! Errors as C structs.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use serde::Deserialize;
use serde::de::value::{self, StrDeserializer};
use udfkit_core::{Error, ErrorKind, Result, contain};

use super::c_text;
use crate::abi::UdfkitError;

/// An error's C struct, and the texts that it points at.
#[repr(C)]
pub(crate) struct Exported {
    pub(crate) raw: UdfkitError,
    _texts: [Option<CString>; 3],
}

impl Exported {
    pub(crate) fn new(error: &Error) -> Self {
        let kind = serde_json::to_value(error.kind()).unwrap_or_default();
        let texts = [kind.as_str(), Some(&error.to_string()), error.row_values()]
            .map(|text| text.map(c_text));
        let [kind, message, row_values] =
            texts.each_ref().map(|text| text.as_deref().map_or(ptr::null(), CStr::as_ptr));
        let row = error.row().map_or(-1, |row| row as i64);
        Self { raw: UdfkitError { kind, message, row, row_values, release: None }, _texts: texts }
    }
}

/// Runs the body of a call from the other side, where no panic may go, and returns its error or NULL.
#[inline]
pub(crate) fn report(body: impl FnOnce() -> Result<()>) -> *mut UdfkitError {
    contain(body).map_or_else(give_away, |()| ptr::null_mut())
}

#[cold]
fn give_away(error: Error) -> *mut UdfkitError {
    unsafe extern "C" fn release(error: *mut UdfkitError) {
        // SAFETY: the struct is the first field of the box that is made below.
        drop(unsafe { Box::from_raw(error.cast::<Exported>()) });
    }
    let mut exported = Exported::new(&error);
    exported.raw.release = Some(release);
    Box::into_raw(Box::new(exported)).cast()
}

/// The outcome of a call to the other side, whose error this frees.
///
/// # Safety
/// `error` is NULL, or a valid error that nothing else uses from now on.
#[inline]
pub(crate) unsafe fn receive(error: *mut UdfkitError) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    unsafe {
        let copied = copy(&*error);
        if let Some(release) = (*error).release {
            release(error);
        }
        Err(copied)
    }
}

/// # Safety
/// Each of the error's texts is NULL or valid.
#[cold]
pub(crate) unsafe fn copy(error: &UdfkitError) -> Error {
    let text = |text: *const c_char| {
        // SAFETY: the caller's promise.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
    };
    // A newer plugin may know more kinds.
    let kind = text(error.kind)
        .and_then(|kind| ErrorKind::deserialize(StrDeserializer::<value::Error>::new(&kind)).ok());
    let copied = Error::new(text(error.message).unwrap_or_default())
        .with_kind(kind.unwrap_or(ErrorKind::Other));
    let copied = usize::try_from(error.row).into_iter().fold(copied, Error::with_row);
    text(error.row_values).into_iter().fold(copied, Error::with_row_values)
}
