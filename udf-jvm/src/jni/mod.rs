//! All that touches the JVM. This file links a loaded library to the shim's classes.

mod env;
mod logger;
mod natives;

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::{Arc, OnceLock};

use jni_sys::{JNI_ERR, JNI_OK, JNI_VERSION_1_6, JavaVM, jclass, jint, jmethodID};
use udfkit_core::{Function, Registry, Result, contain};

pub use self::env::{Env, native};

/// The version of the native methods and of what crosses them. `Library.java` has the same number.
const PROTOCOL: jint = 2;

/// Calls a function of the table behind a `JNIEnv` or a `JavaVM`.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        ((**$env).v1_4.$function)($env $(, $argument)*)
    };
}
use jni;

/// Makes the functions that the library exports.
type Functions = fn() -> Result<Vec<Arc<dyn Function>>>;

/// The crate that this library was built from: its Java package, and its functions.
static CRATE: OnceLock<(String, Functions)> = OnceLock::new();
static LINKS: OnceLock<Links> = OnceLock::new();

/// The Java methods that Rust calls.
struct Links {
    vm: *mut JavaVM,
    fetch: jmethodID,
    emit: jmethodID,
    exception_class: jclass,
    throw: jmethodID,
    logs_class: jclass,
    log: jmethodID,
}

// SAFETY: JNI makes a `JavaVM`, global references and method ids valid on every thread.
unsafe impl Send for Links {}
// SAFETY: as above, and none of them changes.
unsafe impl Sync for Links {}

/// The body of a library's `JNI_OnLoad`. It binds only `Library.link`, which binds the other native
/// methods once it knows that the shim has the same version.
///
/// # Safety
/// `vm` must be what the JVM passed to `JNI_OnLoad`, on the thread that it did so.
pub unsafe fn on_load(vm: *mut c_void, crate_name: &str, functions: Functions) -> i32 {
    let (package, _) = CRATE.get_or_init(|| (format!("udfkit/{crate_name}"), functions));
    let natives = [native(c"link", c"(I)I", link as _)];
    // SAFETY: the JVM is running, and `link` has that signature.
    let registered = unsafe {
        current_env(vm.cast())
            .map(|env| env.register(&format!("{package}/runtime/Library"), &natives))
    };
    if matches!(registered, Some(Ok(()))) { JNI_VERSION_1_6 } else { JNI_ERR }
}

/// Returns this library's protocol. A failure leaves the JVM's own exception pending.
extern "system" fn link(env: Env, _: jclass, protocol: jint) -> jint {
    if protocol == PROTOCOL {
        link_all(env).ok();
    }
    PROTOCOL
}

fn link_all(env: Env) -> Result<()> {
    let (package, _) = CRATE.get().expect("the library is loaded");
    let class = |name: &str| env.class(&format!("{package}/runtime/{name}"));
    let (kernel, exception_class, logs_class) =
        (class("Kernel")?, class("FunctionException")?, class("Logs")?);
    let method = |class: jclass, name: &CStr, signature: &CStr| {
        // SAFETY: the class is live, the strings end in NUL, and no exception is pending.
        let id = unsafe { jni!(env.0, GetMethodID, class, name.as_ptr(), signature.as_ptr()) };
        env.check().map(|()| id)
    };
    let static_method = |class: jclass, name: &CStr, signature: &CStr| {
        // SAFETY: as above.
        let id =
            unsafe { jni!(env.0, GetStaticMethodID, class, name.as_ptr(), signature.as_ptr()) };
        env.check().map(|()| id)
    };
    let mut vm = ptr::null_mut();
    // SAFETY: it only writes the pointer.
    unsafe { jni!(env.0, GetJavaVM, &raw mut vm) };
    let links = Links {
        vm,
        fetch: method(kernel, c"fetch", c"(I)[B")?,
        emit: method(kernel, c"emit", c"([B)V")?,
        throw: static_method(exception_class, c"raise", c"([B[B)V")?,
        log: static_method(logs_class, c"write", c"(I[B[B)V")?,
        exception_class,
        logs_class,
    };
    LINKS.get_or_init(|| links);
    // This fails only if the crate has set a logger of its own, which then keeps its records.
    log::set_logger(&logger::JavaLogger).ok();
    natives::register(&env, package)?;
    crate::batch::register(&env, package)
}

fn links() -> &'static Links {
    LINKS.get().expect("native methods are bound only after the links are made")
}

/// The library's functions.
pub fn registry() -> Result<&'static Registry> {
    static REGISTRY: OnceLock<Result<Registry>> = OnceLock::new();
    let registry = REGISTRY.get_or_init(|| {
        let (_, functions) = CRATE.get().expect("the library is loaded");
        let mut registry = Registry::default();
        functions()?.into_iter().for_each(|function| registry.insert(function));
        Ok(registry)
    });
    registry.as_ref().map_err(Clone::clone)
}

/// Drops what a Java object owned. A panic is only logged, as the reaper's thread has nobody to tell.
pub fn drop_quietly<T>(owned: T) {
    let dropped = contain(|| {
        drop(owned);
        Ok(())
    });
    if let Err(error) = dropped {
        log::warn!("while dropping a function: {error}");
    }
}

/// The current thread's environment, if the thread is attached to the JVM.
///
/// # Safety
/// `vm` must be a running JVM.
unsafe fn current_env(vm: *mut JavaVM) -> Option<Env> {
    let mut env = ptr::null_mut();
    // SAFETY: any thread may ask a JVM this.
    (unsafe { jni!(vm, GetEnv, &raw mut env, JNI_VERSION_1_6) } == JNI_OK)
        .then_some(Env(env.cast()))
}
