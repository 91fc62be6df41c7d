//! A safe face for the few JNI functions that this crate calls.

use std::ffi::{CStr, CString};

use jni_sys::{
    JNI_OK, JNIEnv, JNINativeMethod, jbyteArray, jclass, jint, jmethodID, jobject, jvalue,
};
use udfkit_core::{Error, Result, contain};

use super::{jni, links};

/// The JVM as the current thread sees it: the first parameter of each native method.
///
/// A Java exception stays pending until the native method returns. Meanwhile every method here
/// fails without calling the JVM.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(pub(super) *mut JNIEnv);

/// A native method, for [`Env::register`].
pub fn native(
    name: &'static CStr,
    signature: &'static CStr,
    function: *const (),
) -> JNINativeMethod {
    JNINativeMethod {
        name: name.as_ptr().cast_mut(),
        signature: signature.as_ptr().cast_mut(),
        fnPtr: function.cast_mut().cast(),
    }
}

impl Env {
    /// Runs the body of a native method. An error or a panic is thrown as a `FunctionException`.
    #[inline(always)]
    pub fn guard<T: Default>(self, body: impl FnOnce() -> Result<T>) -> T {
        contain(body).unwrap_or_else(|error| {
            // This always fails, as the point of it is a pending exception.
            self.throw(&error).ok();
            T::default()
        })
    }

    #[cold]
    fn throw(self, error: &Error) -> Result<()> {
        let kind = serde_json::to_value(error.kind())?;
        let kind = kind.as_str().unwrap_or_default();
        let texts =
            [self.local_bytes(kind.as_bytes())?, self.local_bytes(error.to_string().as_bytes())?];
        let links = links();
        // SAFETY: the method is static, and takes two byte arrays.
        unsafe {
            self.call_static(
                links.exception_class,
                links.throw,
                &texts.each_ref().map(LocalBytes::value),
            )
        }
    }

    /// Binds the native methods of a class, whose name has slashes. It runs the class's initialiser.
    ///
    /// # Safety
    /// Each function must have the signature that it is registered under.
    pub unsafe fn register(self, class: &str, natives: &[JNINativeMethod]) -> Result<()> {
        let class = self.class(class)?;
        // SAFETY: `native` made the names from C strings, and the caller vouches for the functions.
        let status = unsafe {
            jni!(self.0, RegisterNatives, class, natives.as_ptr(), natives.len() as jint)
        };
        if status == JNI_OK { Ok(()) } else { Err(java_failed()) }
    }

    /// A global reference, so the class and with it this library are never unloaded.
    pub(super) fn class(self, name: &str) -> Result<jclass> {
        let name = CString::new(name)?;
        self.check()?;
        // SAFETY: the name ends in NUL, and no call follows one that threw.
        unsafe {
            let class = jni!(self.0, FindClass, name.as_ptr());
            self.check()?;
            Ok(jni!(self.0, NewGlobalRef, class))
        }
    }

    /// Copies a Java byte array.
    ///
    /// # Safety
    /// `array` must be a live reference to one.
    pub unsafe fn bytes(self, array: jbyteArray) -> Result<Vec<u8>> {
        self.check()?;
        // SAFETY: the array is copied into as many bytes as it has.
        unsafe {
            let length = jni!(self.0, GetArrayLength, array);
            let mut bytes = vec![0; length as usize];
            jni!(self.0, GetByteArrayRegion, array, 0, length, bytes.as_mut_ptr().cast());
            Ok(bytes)
        }
    }

    /// A Java copy of some bytes, for a native method to return.
    pub fn new_bytes(self, bytes: &[u8]) -> Result<jbyteArray> {
        let length = jint::try_from(bytes.len()).map_err(|_| crate::wire::too_large())?;
        self.check()?;
        // SAFETY: no call follows one that threw, and the array is as long as `bytes`.
        unsafe {
            let array = jni!(self.0, NewByteArray, length);
            self.check()?;
            jni!(self.0, SetByteArrayRegion, array, 0, length, bytes.as_ptr().cast());
            Ok(array)
        }
    }

    pub(super) fn local_bytes(self, bytes: &[u8]) -> Result<LocalBytes> {
        Ok(LocalBytes { env: self, array: self.new_bytes(bytes)? })
    }

    /// # Safety
    /// The method must be the class's, be static, take such arguments and return nothing.
    pub(super) unsafe fn call_static(
        self,
        class: jclass,
        method: jmethodID,
        arguments: &[jvalue],
    ) -> Result<()> {
        self.check()?;
        // SAFETY: the caller vouches for the method.
        unsafe { jni!(self.0, CallStaticVoidMethodA, class, method, arguments.as_ptr()) };
        self.check()
    }

    /// Fails if a Java exception is pending.
    pub(super) fn check(self) -> Result<()> {
        // SAFETY: JNI allows this call whether or not an exception is pending.
        if unsafe { jni!(self.0, ExceptionCheck) } { Err(java_failed()) } else { Ok(()) }
    }
}

/// Users never see this: Java throws the pending exception instead.
fn java_failed() -> Error {
    Error::new("the host failed")
}

/// A local reference to a byte array, which is released when dropped.
pub(super) struct LocalBytes {
    pub env: Env,
    pub array: jobject,
}

impl LocalBytes {
    pub fn value(&self) -> jvalue {
        jvalue { l: self.array }
    }
}

impl Drop for LocalBytes {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and JNI allows this call even after an exception.
        unsafe { jni!(self.env.0, DeleteLocalRef, self.array) }
    }
}
