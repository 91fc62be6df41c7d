//! The native methods of `Kernel.java`, one for each operation.
//!
//! Those that take a handle or an address are unsafe for one reason: the shim must keep the handle
//! alive and to one thread, and never re-enter a kernel. It owns the buffer, all of which is
//! initialised, and leaves it alone until the method returns.

use std::slice;

use jni_sys::{jboolean, jbyteArray, jclass, jint, jlong, jobject, jvalue};
use udfkit_core::Result;

use super::env::LocalBytes;
use super::{Env, drop_quietly, jni, links, native, registry};
use crate::call::CallSpec;
use crate::describe;
use crate::kernel::{Callbacks, Kernel};

pub fn register(env: &Env, package: &str) -> Result<()> {
    let natives = [
        native(c"address", c"(Ljava/nio/ByteBuffer;)J", address as _),
        native(c"functions", c"()[B", functions as _),
        native(c"plan", c"([B)[B", plan as _),
        native(c"open", c"([BZ)J", open as _),
        native(c"destroy", c"(J)V", destroy as _),
        native(c"evaluate", c"(JJI)I", evaluate as _),
        native(c"process", c"(JJI)I", process as _),
        native(c"endInput", c"(JJI)I", end_input as _),
        native(c"startRow", c"(JJI)V", start_row as _),
        native(c"startClose", c"(J)V", start_close as _),
        native(c"nextRows", c"(JJI)I", next_rows as _),
        native(c"copyReply", c"(JJI)V", copy_reply as _),
        native(c"update", c"(JJI)V", update as _),
        native(c"merge", c"(JI[B)V", merge as _),
        native(c"store", c"(JI)[B", store as _),
        native(c"finish", c"(JIJI)I", finish as _),
        native(c"reset", c"(JI)V", reset as _),
        native(c"size", c"(J)J", size as _),
    ];
    // SAFETY: each function below has the signature that it is listed with.
    unsafe { env.register(&format!("{package}/runtime/Kernel"), &natives) }
}

/// A pointer to a [`Kernel`], as the `long` that Java keeps.
#[repr(transparent)]
struct Handle(jlong);

impl Handle {
    /// # Safety
    /// See the module's comment.
    #[inline(always)]
    unsafe fn kernel<'a>(self) -> &'a mut Kernel {
        // SAFETY: `open` made the pointer, and nothing else uses it now.
        unsafe { &mut *(self.0 as *mut Kernel) }
    }
}

/// # Safety
/// See the module's comment.
#[inline(always)]
unsafe fn buffer<'a>(address: jlong, length: jint) -> &'a mut [u8] {
    // SAFETY: these are bytes of a wire's direct buffer.
    unsafe { slice::from_raw_parts_mut(address as *mut u8, length as usize) }
}

unsafe extern "system" fn address(env: Env, _: jclass, buffer: jobject) -> jlong {
    // SAFETY: the shim passes a direct buffer.
    unsafe { jni!(env.0, GetDirectBufferAddress, buffer) as jlong }
}

extern "system" fn functions(env: Env, _: jclass) -> jbyteArray {
    env.guard(|| env.new_bytes(&describe::functions(registry()?)?))
}

unsafe extern "system" fn plan(env: Env, _: jclass, call: jbyteArray) -> jbyteArray {
    env.guard(|| {
        // SAFETY: the JVM passed the array.
        let call = CallSpec::read(&unsafe { env.bytes(call) }?)?;
        env.new_bytes(&describe::plan(&call, registry()?)?)
    })
}

unsafe extern "system" fn open(env: Env, _: jclass, call: jbyteArray, lazily: jboolean) -> jlong {
    env.guard(|| {
        // SAFETY: the JVM passed the array.
        let call = CallSpec::read(&unsafe { env.bytes(call) }?)?;
        Ok(Box::into_raw(Box::new(Kernel::open(&call, lazily, registry()?)?)) as jlong)
    })
}

unsafe extern "system" fn destroy(_: Env, _: jclass, handle: Handle) {
    // SAFETY: `Reaper.java` passes each handle from `open` once, when nothing can use it.
    drop_quietly(unsafe { Box::from_raw(handle.0 as *mut Kernel) });
}

unsafe extern "system" fn evaluate(
    env: Env,
    this: jobject,
    handle: Handle,
    address: jlong,
    capacity: jint,
) -> jint {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(
        #[inline(always)]
        || kernel.evaluate(wire, &JavaKernel { env, this }),
    ) as jint
}

unsafe extern "system" fn process(
    env: Env,
    this: jobject,
    handle: Handle,
    address: jlong,
    capacity: jint,
) -> jint {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(|| kernel.process(wire, &JavaKernel { env, this })) as jint
}

unsafe extern "system" fn end_input(
    env: Env,
    this: jobject,
    handle: Handle,
    address: jlong,
    capacity: jint,
) -> jint {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(|| kernel.end_input(wire, &JavaKernel { env, this })) as jint
}

unsafe extern "system" fn start_row(
    env: Env,
    _: jobject,
    handle: Handle,
    address: jlong,
    capacity: jint,
) {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(|| kernel.start_row(wire));
}

unsafe extern "system" fn start_close(env: Env, _: jobject, handle: Handle) {
    // SAFETY: see the module's comment.
    let kernel = unsafe { handle.kernel() };
    env.guard(|| kernel.start_close());
}

unsafe extern "system" fn next_rows(
    env: Env,
    _: jobject,
    handle: Handle,
    address: jlong,
    capacity: jint,
) -> jint {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(|| kernel.next_rows(wire)) as jint
}

unsafe extern "system" fn copy_reply(
    env: Env,
    _: jobject,
    handle: Handle,
    address: jlong,
    capacity: jint,
) {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(|| kernel.copy_reply(wire).map(drop));
}

unsafe extern "system" fn update(
    env: Env,
    _: jobject,
    handle: Handle,
    address: jlong,
    length: jint,
) {
    // SAFETY: see the module's comment.
    let (kernel, rows) = unsafe { (handle.kernel(), buffer(address, length)) };
    env.guard(|| kernel.aggregate()?.update(rows));
}

unsafe extern "system" fn merge(
    env: Env,
    _: jobject,
    handle: Handle,
    slot: jint,
    stored: jbyteArray,
) {
    // SAFETY: see the module's comment. The JVM passed the array.
    env.guard(|| unsafe { handle.kernel().aggregate()?.merge(slot as usize, &env.bytes(stored)?) });
}

unsafe extern "system" fn store(env: Env, _: jobject, handle: Handle, slot: jint) -> jbyteArray {
    // SAFETY: see the module's comment.
    let kernel = unsafe { handle.kernel() };
    env.guard(|| env.new_bytes(kernel.aggregate()?.store(slot as usize)?))
}

unsafe extern "system" fn finish(
    env: Env,
    _: jobject,
    handle: Handle,
    slot: jint,
    address: jlong,
    capacity: jint,
) -> jint {
    // SAFETY: see the module's comment.
    let (kernel, wire) = unsafe { (handle.kernel(), buffer(address, capacity)) };
    env.guard(|| kernel.finish(slot as usize, wire)) as jint
}

unsafe extern "system" fn reset(env: Env, _: jobject, handle: Handle, slot: jint) {
    // SAFETY: see the module's comment.
    let kernel = unsafe { handle.kernel() };
    env.guard(|| kernel.aggregate()?.reset(slot as usize));
}

unsafe extern "system" fn size(env: Env, _: jobject, handle: Handle) -> jlong {
    // SAFETY: see the module's comment.
    let kernel = unsafe { handle.kernel() };
    env.guard(|| Ok(kernel.aggregate()?.size())) as jlong
}

/// The Java `Kernel` whose native method is running on this thread.
struct JavaKernel {
    env: Env,
    this: jobject,
}

impl Callbacks for JavaKernel {
    fn fetch(&self, argument: usize) -> Result<Vec<u8>> {
        let (env, argument) = (self.env, jvalue { i: argument as jint });
        env.check()?;
        // SAFETY: the method is the object's, takes an int and returns a byte array.
        unsafe {
            let array =
                jni!(env.0, CallObjectMethodA, self.this, links().fetch, &raw const argument);
            let value = LocalBytes { env, array };
            env.bytes(value.array)
        }
    }

    fn emit(&self, rows: &[u8]) -> Result<()> {
        let rows = self.env.local_bytes(rows)?;
        // SAFETY: the method is the object's, and takes a byte array.
        unsafe { jni!(self.env.0, CallVoidMethodA, self.this, links().emit, &rows.value()) };
        self.env.check()
    }
}
