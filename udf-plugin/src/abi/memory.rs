//! Borrowed and owned memory in C's layout, behind safe signatures.

use std::any::Any;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::slice;

use udfkit_core::{Error, Result, contain};

use super::Status;

/// A `&[T]`. The pointer is never null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    start: NonNull<T>,
    len: usize,
    borrowed: PhantomData<&'a [T]>,
}

impl<'a, T> Slice<'a, T> {
    /// The items.
    pub fn get(self) -> &'a [T] {
        // SAFETY: the parts are those of a `&'a [T]`.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    fn from(items: &'a [T]) -> Self {
        Self { start: NonNull::from(items).cast(), len: items.len(), borrowed: PhantomData }
    }
}

type Boxed = Box<dyn Any + Send>;
type Release = unsafe extern "C" fn(*mut c_void);

/// Each side has its own, so its address says which side made a handle.
static RELEASE: Release = release;

/// # Safety
/// `value` came from this side's `Handle::new`, and is not used again.
unsafe extern "C" fn release(value: *mut c_void) {
    // SAFETY: the caller's promise.
    let value = unsafe { Box::from_raw(value.cast::<Boxed>()) };
    let dropped = contain(move || {
        drop(value);
        Ok(())
    });
    if let Err(error) = dropped {
        log::error!("a destructor {error}");
    }
}

/// A value that only the side that made it can read, and that either side can drop. Both fields
/// are null if there is none.
#[repr(C)]
#[derive(Default)]
pub struct Handle {
    value: *mut c_void,
    release: Option<&'static Release>,
}

// SAFETY: `new` takes only values that are `Send`.
unsafe impl Send for Handle {}
// SAFETY: a shared handle lends only values that are `Sync`.
unsafe impl Sync for Handle {}

impl Handle {
    pub(crate) fn new(value: impl Any + Send) -> Self {
        Self {
            value: Box::into_raw(Box::<Boxed>::new(Box::new(value))).cast(),
            release: Some(&RELEASE),
        }
    }

    pub(crate) fn get<T: Any + Sync>(&self) -> Result<&T> {
        // SAFETY: this side's `new` made the box, which lives as long as the handle.
        unsafe { &*self.own()? }.downcast_ref().ok_or_else(wrong_handle)
    }

    pub(crate) fn get_mut<T: Any>(&mut self) -> Result<&mut T> {
        // SAFETY: as in `get`, and the handle is borrowed mutably.
        unsafe { &mut *self.own()? }.downcast_mut().ok_or_else(wrong_handle)
    }

    fn own(&self) -> Result<*mut Boxed> {
        self.release
            .filter(|&release| ptr::eq(release, &RELEASE))
            .map(|_| self.value.cast())
            .ok_or_else(wrong_handle)
    }
}

#[cold]
fn wrong_handle() -> Error {
    Error::new("the plugin was called with another kind of handle than the call takes")
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the side that made the value gave this function with it, and is never unloaded.
            unsafe { release(self.value) };
        }
    }
}

/// A `Vec<T>`, which the side that made it frees. The pointer is never null.
#[repr(C)]
pub struct Owned<T> {
    start: NonNull<T>,
    len: usize,
    owner: Handle,
}

impl<T> Default for Owned<T> {
    fn default() -> Self {
        Self { start: NonNull::dangling(), len: 0, owner: Handle::default() }
    }
}

impl<T: Send + 'static> From<Vec<T>> for Owned<T> {
    fn from(mut items: Vec<T>) -> Self {
        match NonNull::new(items.as_mut_ptr()) {
            Some(start) if !items.is_empty() => {
                Self { start, len: items.len(), owner: Handle::new(items) }
            }
            _ => Self::default(),
        }
    }
}

impl<T> Deref for Owned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: `owner` keeps the items alive, and touches them only to drop them.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// A borrowed closure of the host's, which reads and fills an `A`.
#[repr(C)]
pub struct Callback<'a, A> {
    closure: *const c_void,
    call: unsafe extern "C" fn(*const c_void, &mut A) -> Status,
    borrowed: PhantomData<&'a ()>,
}

impl<'a, A> Callback<'a, A> {
    /// A callback that reports `closure`'s error or panic to its caller.
    pub fn new<F: Fn(&mut A) -> Result<()>>(closure: &'a F) -> Self {
        unsafe extern "C" fn call<A, F: Fn(&mut A) -> Result<()>>(
            closure: *const c_void,
            argument: &mut A,
        ) -> Status {
            // SAFETY: `new` pairs this function with a `&F`.
            let closure = unsafe { &*closure.cast::<F>() };
            Status::of(|| closure(argument))
        }
        Self { closure: ptr::from_ref(closure).cast(), call: call::<A, F>, borrowed: PhantomData }
    }

    pub(crate) fn call(&self, argument: &mut A) -> Result<()> {
        // SAFETY: the closure is the one that `call` was made for, and is still borrowed.
        unsafe { (self.call)(self.closure, argument) }.into_result()
    }
}
