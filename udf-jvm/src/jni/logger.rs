//! Sends the `log` crate's records to `Logs.java`.

use std::ptr;

use jni_sys::{JNI_OK, jint, jvalue};
use udfkit_core::Result;

use super::{Env, current_env, jni, links};

pub struct JavaLogger;

impl log::Log for JavaLogger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    /// A record that Java fails to take is dropped: there is nowhere to report that.
    fn log(&self, record: &log::Record) {
        let (vm, mut env) = (links().vm, ptr::null_mut());
        // SAFETY: the JVM is running. A thread that the function started is attached just for this.
        unsafe {
            if let Some(env) = current_env(vm) {
                send(env, record).ok();
            } else if jni!(vm, AttachCurrentThreadAsDaemon, &raw mut env, ptr::null_mut()) == JNI_OK
            {
                send(Env(env.cast()), record).ok();
                jni!(vm, DetachCurrentThread);
            }
        }
    }

    fn flush(&self) {}
}

fn send(env: Env, record: &log::Record) -> Result<()> {
    let target = env.local_bytes(record.target().as_bytes())?;
    let text = env.local_bytes(record.args().to_string().as_bytes())?;
    let arguments = [jvalue { i: record.level() as jint }, target.value(), text.value()];
    // SAFETY: the method is static, and takes an int and two byte arrays.
    unsafe { env.call_static(links().logs_class, links().log, &arguments) }
}
