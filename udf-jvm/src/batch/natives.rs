//! The native methods of `Batch.java`.

use jni_sys::{jbyteArray, jclass, jint, jlong, jobject};
use udfkit_core::Result;

use super::{Request, Slots, misuse};
use crate::jni::{Env, drop_quietly, native};

pub fn register(env: &Env, package: &str) -> Result<()> {
    let natives = [
        native(c"create", c"()J", create as _),
        native(c"destroy", c"(J)V", destroy as _),
        native(c"answer", c"(JIIJ[B)J", answer as _),
    ];
    // SAFETY: each function has the signature beside it.
    unsafe { env.register(&format!("{package}/runtime/batch/Batch"), &natives) }
}

extern "system" fn create(_: Env, _: jclass) -> jlong {
    Box::into_raw(Box::<Slots>::default()) as jlong
}

unsafe extern "system" fn destroy(_: Env, _: jclass, handle: jlong) {
    // SAFETY: `Reaper.java` passes each handle from `create` once, when nothing can use it.
    drop_quietly(unsafe { Box::from_raw(handle as *mut Slots) });
}

unsafe extern "system" fn answer(
    env: Env,
    _: jobject,
    handle: jlong,
    request: jint,
    slot: jint,
    number: jlong,
    details: jbyteArray,
) -> jlong {
    env.guard(|| {
        // SAFETY: the shim keeps the handle alive and to one thread, and Rust never calls back into it.
        let slots = unsafe { &mut *(handle as *mut Slots) };
        // SAFETY: Java passes a byte array or null.
        let details = if details.is_null() { Vec::new() } else { unsafe { env.bytes(details) }? };
        let request =
            Request::ALL.get(request as usize).ok_or_else(|| misuse("no such request"))?;
        slots.answer(*request, slot as usize, number, &details)
    })
}
