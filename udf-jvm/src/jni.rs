//! All that touches the JVM: the native methods of `Site.java`, and the calls back into it.

use std::ffi::{CStr, CString, c_void};
use std::sync::{Arc, OnceLock};
use std::{ptr, slice};

use jni_sys::{
    JNI_ERR, JNI_OK, JNI_VERSION_1_6, JNIEnv, JNINativeMethod, JavaVM, jbyteArray, jclass, jint,
    jlong, jmethodID, jobject, jvalue,
};
use udfkit_core::{Error, Function, Registry, Result, contain};

use crate::site::{Host, Site};
use crate::wire;

/// Calls a function of the table behind a `JNIEnv` or a `JavaVM`.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        ((**$env).v1_4.$function)($env $(, $argument)*)
    };
}

/// Makes the functions that the library exports.
type Functions = fn() -> Result<Vec<Arc<dyn Function>>>;

struct Jvm {
    vm: *mut JavaVM,
    /// A global reference, so the class and with it this library are never unloaded.
    site_class: jclass,
    fetch: jmethodID,
    emit: jmethodID,
    log: jmethodID,
    functions: Functions,
    registry: OnceLock<Registry>,
}

// SAFETY: JNI makes a `JavaVM`, global references and method ids valid on every thread.
unsafe impl Send for Jvm {}
// SAFETY: as above, and none of them changes.
unsafe impl Sync for Jvm {}

static JVM: OnceLock<Jvm> = OnceLock::new();

/// The body of a library's `JNI_OnLoad`: gives the shim in `crate_name`'s package its natives.
///
/// # Safety
/// `vm` must be what the JVM passed to `JNI_OnLoad`, on the thread that it did so.
pub unsafe fn on_load(vm: *mut c_void, crate_name: &str, functions: Functions) -> i32 {
    let vm = vm.cast::<JavaVM>();
    let Ok(class_name) = CString::new(format!("udfkit/{crate_name}/runtime/Kernel")) else {
        return JNI_ERR;
    };
    let native = |name: &CStr, signature: &CStr, function: *const ()| JNINativeMethod {
        name: name.as_ptr().cast_mut(),
        signature: signature.as_ptr().cast_mut(),
        fnPtr: function.cast_mut().cast(),
    };
    let natives = [
        native(c"protocol", c"()I", protocol as _),
        native(c"address", c"(Ljava/nio/ByteBuffer;)J", address as _),
        native(c"create", c"()J", create as _),
        native(c"destroy", c"(J)V", destroy as _),
        native(c"run", c"(JIJII)I", run as _),
    ];
    // SAFETY: the thread is attached, the strings end in NUL, each native has the signature that it
    // is registered under, and no call follows one that threw: the JVM rethrows that from `load`.
    let link = || unsafe {
        let found = |pointer: jmethodID| (!pointer.is_null()).then_some(pointer);
        let env = current_env(vm)?;
        let class = jni!(env, FindClass, class_name.as_ptr());
        if class.is_null()
            || jni!(env, RegisterNatives, class, natives.as_ptr(), natives.len() as jint) != JNI_OK
        {
            return None;
        }
        Some(Jvm {
            vm,
            fetch: found(jni!(env, GetMethodID, class, c"fetch".as_ptr(), c"(I)[B".as_ptr()))?,
            emit: found(jni!(env, GetMethodID, class, c"emit".as_ptr(), c"([B)V".as_ptr()))?,
            log: found(jni!(env, GetStaticMethodID, class, c"log".as_ptr(), c"(I[B[B)V".as_ptr()))?,
            site_class: jni!(env, NewGlobalRef, class),
            functions,
            registry: OnceLock::new(),
        })
    };
    let Some(jvm) = link() else { return JNI_ERR };
    // This fails only if the crate has set a logger of its own, which then keeps its records.
    log::set_logger(JVM.get_or_init(|| jvm)).ok();
    JNI_VERSION_1_6
}

/// # Safety
/// `vm` must be a running JVM.
unsafe fn current_env(vm: *mut JavaVM) -> Option<*mut JNIEnv> {
    let mut env = ptr::null_mut();
    // SAFETY: any thread may ask a JVM this.
    (unsafe { jni!(vm, GetEnv, &raw mut env, JNI_VERSION_1_6) } == JNI_OK).then_some(env.cast())
}

extern "system" fn protocol(_: *mut JNIEnv, _: jclass) -> jint {
    wire::PROTOCOL
}

unsafe extern "system" fn address(env: *mut JNIEnv, _: jclass, buffer: jobject) -> jlong {
    // SAFETY: the shim passes a direct buffer.
    unsafe { jni!(env, GetDirectBufferAddress, buffer) as jlong }
}

extern "system" fn create(_: *mut JNIEnv, _: jclass) -> jlong {
    Box::into_raw(Box::<Site>::default()) as jlong
}

unsafe extern "system" fn destroy(_: *mut JNIEnv, _: jclass, handle: jlong) {
    // SAFETY: `Reaper.java` passes each handle from `create` once, when nothing can use it.
    let site = unsafe { Box::from_raw(handle as *mut Site) };
    let dropped = contain(|| {
        drop(site);
        Ok(())
    });
    if let Err(error) = dropped {
        log::warn!("while dropping a function: {error}");
    }
}

/// Answers the request in the buffer. Returns the reply's length, complemented for an error; the
/// reply replaces the request if it fits.
unsafe extern "system" fn run(
    env: *mut JNIEnv,
    this: jobject,
    handle: jlong,
    request: jint,
    buffer: jlong,
    length: jint,
    capacity: jint,
) -> jint {
    // SAFETY: the shim keeps the handle alive and to one thread, and never re-enters a site. It
    // owns the buffer, all of which is initialised, and leaves it alone until we return.
    let (site, buffer) = unsafe {
        (&mut *(handle as *mut Site), slice::from_raw_parts_mut(buffer as _, capacity as usize))
    };
    match site.answer(request, buffer, length as usize, &Caller { env, site: this }) {
        Ok(reply) => reply as jint,
        Err(message) => !(message as jint),
    }
}

/// The Java `Site` whose `run` is on this thread's stack.
struct Caller {
    env: *mut JNIEnv,
    site: jobject,
}

impl Host for Caller {
    fn registry(&self) -> Result<&Registry> {
        let jvm = jvm();
        if let Some(registry) = jvm.registry.get() {
            return Ok(registry);
        }
        let mut registry = Registry::default();
        (jvm.functions)()?.into_iter().for_each(|function| registry.insert(function));
        Ok(jvm.registry.get_or_init(|| registry))
    }

    fn fetch(&self, argument: usize) -> Result<Vec<u8>> {
        let env = self.env;
        // SAFETY: `env` and `site` are this thread's, nothing is called after an exception, and the
        // method takes an int and returns a byte array, which is copied into as many bytes.
        unsafe {
            not_thrown(env)?;
            let argument = jvalue { i: argument as jint };
            let array = jni!(env, CallObjectMethodA, self.site, jvm().fetch, &raw const argument);
            not_thrown(env)?;
            let length = jni!(env, GetArrayLength, array);
            let mut bytes = vec![0; length as usize];
            jni!(env, GetByteArrayRegion, array, 0, length, bytes.as_mut_ptr().cast());
            jni!(env, DeleteLocalRef, array);
            Ok(bytes)
        }
    }

    fn emit(&self, rows: &[u8]) -> Result<()> {
        // SAFETY: `env` and `site` are this thread's, and the method takes a byte array.
        unsafe {
            let rows = Bytes::new(self.env, rows)?;
            jni!(self.env, CallVoidMethodA, self.site, jvm().emit, &jvalue { l: rows.array });
            not_thrown(self.env)
        }
    }
}

fn jvm() -> &'static Jvm {
    JVM.get().expect("natives are called only after the library is loaded")
}

/// An exception stays pending, and Java throws it when the native method returns.
///
/// # Safety
/// `env` must be this thread's.
unsafe fn not_thrown(env: *mut JNIEnv) -> Result<()> {
    // SAFETY: JNI allows this call whether or not an exception is pending.
    if unsafe { jni!(env, ExceptionCheck) } { Err(Error::new("the host failed")) } else { Ok(()) }
}

/// A local reference to a Java copy of some bytes.
struct Bytes {
    env: *mut JNIEnv,
    array: jbyteArray,
}

impl Bytes {
    /// # Safety
    /// `env` must be this thread's, for as long as the result lives.
    unsafe fn new(env: *mut JNIEnv, bytes: &[u8]) -> Result<Self> {
        let length = jint::try_from(bytes.len())?;
        // SAFETY: nothing is called after an exception, and the array is as long as `bytes`.
        unsafe {
            not_thrown(env)?;
            let array = jni!(env, NewByteArray, length);
            not_thrown(env)?;
            jni!(env, SetByteArrayRegion, array, 0, length, bytes.as_ptr().cast());
            Ok(Self { env, array })
        }
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and JNI allows this call even after an exception.
        unsafe { jni!(self.env, DeleteLocalRef, self.array) }
    }
}

impl Jvm {
    /// # Safety
    /// `env` must be this thread's.
    unsafe fn send_record(&self, env: *mut JNIEnv, record: &log::Record) -> Result<()> {
        // SAFETY: the method is static, and takes an int and two byte arrays.
        unsafe {
            let target = Bytes::new(env, record.target().as_bytes())?;
            let text = Bytes::new(env, record.args().to_string().as_bytes())?;
            let level = jvalue { i: record.level() as jint };
            let arguments = [level, jvalue { l: target.array }, jvalue { l: text.array }];
            jni!(env, CallStaticVoidMethodA, self.site_class, self.log, arguments.as_ptr());
            not_thrown(env)
        }
    }
}

impl log::Log for Jvm {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    /// A record that Java fails to take is dropped: there is nowhere to report that.
    fn log(&self, record: &log::Record) {
        // SAFETY: `env` is this thread's. A thread of the function's own is attached just for this.
        unsafe {
            let mut env = ptr::null_mut();
            if let Some(env) = current_env(self.vm) {
                self.send_record(env, record).ok();
            } else if jni!(self.vm, AttachCurrentThreadAsDaemon, &raw mut env, ptr::null_mut())
                == JNI_OK
            {
                self.send_record(env.cast(), record).ok();
                jni!(self.vm, DetachCurrentThread);
            }
        }
    }

    fn flush(&self) {}
}
